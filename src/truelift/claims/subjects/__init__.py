"""Which metric, arm and segment a statement is about."""
