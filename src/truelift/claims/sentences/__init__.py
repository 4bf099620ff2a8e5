"""A passage -> words -> tokens with tags -> clauses."""
