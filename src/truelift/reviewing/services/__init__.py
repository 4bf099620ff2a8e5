"""Notion, Statsig and Metabase."""
