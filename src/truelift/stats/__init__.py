"""Pure, vectorised functions on moments. What cannot be computed is NaN."""
