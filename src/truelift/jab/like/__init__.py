"""Miniatures that look like real tables: describing the tables, drawing new rows, and planting a truth in them."""
