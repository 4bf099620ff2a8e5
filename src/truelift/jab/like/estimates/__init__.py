"""A pipeline's estimates: what their names say, which quantity each is, and what to plant so that they show."""
