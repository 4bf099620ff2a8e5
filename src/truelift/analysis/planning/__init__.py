"""Before an experiment: power, and A/A splits of the user's own data."""
