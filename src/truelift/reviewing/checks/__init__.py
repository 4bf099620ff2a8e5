"""The checks of a review, one a file."""
