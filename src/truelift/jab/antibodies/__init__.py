"""Antibodies: what was learned from a silent failure, kept as a checker, a heads-up and a mitigation."""
