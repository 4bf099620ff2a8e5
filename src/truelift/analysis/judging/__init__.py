"""From estimates to verdicts and a decision. Nothing here reads data."""
