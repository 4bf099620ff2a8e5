"""An experiment as Statsig has it. The replies are plain JSON, so they can be fetched, saved or read from files."""

from truelift.review.services.statsig.api import fetch
from truelift.review.services.statsig.links import find_experiment
from truelift.review.services.statsig.saved import read_replies
from truelift.review.services.statsig.view import platform_view

__all__ = ["fetch", "find_experiment", "platform_view", "read_replies"]
