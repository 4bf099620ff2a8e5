"""truelift stops wrong numbers that look right."""

from truelift.errors import TrueliftError
from truelift.version import __version__

__all__ = ["TrueliftError", "__version__"]
