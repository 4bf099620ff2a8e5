"""A miniature's tables, in memory and in each format on disk."""
