"""spec -> queries -> moments -> comparisons -> checks -> decision."""
