"""Experiments with a known effect, for the demo, the calibration tests and the benchmarks."""
