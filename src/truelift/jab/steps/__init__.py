"""A crash test one step at a time: by hand, in blind rounds, or as a sweep."""
