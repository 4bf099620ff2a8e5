"""Miniatures that look like real tables.

`real` describes the tables, `model` draws new ones from that description, and `estimates` finds out what the pipeline
reports on them. `build` joins the three into a spec.
"""
