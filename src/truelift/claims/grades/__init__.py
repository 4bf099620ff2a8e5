"""A statement held against the results, and how much a mismatch proves."""
