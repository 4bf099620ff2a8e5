"""Warehouses that run the queries themselves: one file a driver."""
