"""Files, data frames and DuckDB databases, read by embedded DuckDB."""
