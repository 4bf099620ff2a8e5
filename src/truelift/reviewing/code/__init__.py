"""Find where checkouts read a flag. Files are only read: nothing in a checkout is run, and neither is git."""

from truelift.reviewing.code.checkouts import Checkouts
from truelift.reviewing.code.scanning import scan

__all__ = ["Checkouts", "scan"]
