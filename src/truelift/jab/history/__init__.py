"""Every crash test, sweep and round so far, with its numbers, and what they add up to."""
