"""Where the data work happens: the engine, the SQL templates, and reading files."""
