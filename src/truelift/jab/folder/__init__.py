"""The skill folder: what is stored in it, and whether that makes the pipeline jabbed."""
