"""A first look at the tables: their columns, arms and days."""
