"""Real tables, read and described with no row given away. `portrait` puts the parts together."""
