"""Crash tests for analysis pipelines: plant a truth, throw stones, and grade what comes out."""

# The command line shows these defaults, and must not import the engine to do so.
BUDGET = 300.0
IMPROVE_BUDGET = 3 * BUDGET
REPLICATES = 128
SWEEP_LEVELS, SWEEP_SEED = 5, 11
