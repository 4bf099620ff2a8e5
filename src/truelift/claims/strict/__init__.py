"""The strict check, for text that truelift or a model wrote about its own results."""
