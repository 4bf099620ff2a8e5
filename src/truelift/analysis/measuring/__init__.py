"""Plan the queries, run them, and turn their moments into estimates."""
