"""Verdicts from replicated runs. Pure functions of what was observed, and loops that ask for more."""
