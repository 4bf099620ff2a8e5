"""A review as a page, in a terminal and in a comment."""
