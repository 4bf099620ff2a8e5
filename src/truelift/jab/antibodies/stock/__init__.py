"""truelift's stock checkers. This package is copied into a skill folder, so it imports nothing from truelift.

Each rule is a module with a function `find(sample, known)`, which says what is wrong, if anything. But for `drift`,
a rule judges shapes and relations only: real data is larger, more skewed and on other scales than a miniature.
"""
