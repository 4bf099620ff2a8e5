"""Revenue projections in prose, and the inputs that the document gives for them."""
