"""Filling the bundle: all that reads a file, a service, a checkout or a warehouse starts here."""
