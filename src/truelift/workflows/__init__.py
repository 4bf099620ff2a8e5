"""Whole jobs: compute, render, write."""
