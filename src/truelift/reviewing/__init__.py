"""Peer review of a write-up: one bundle of evidence, and three reviewers."""
