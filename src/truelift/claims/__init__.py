"""Find the claims in prose, and hold them against results."""
