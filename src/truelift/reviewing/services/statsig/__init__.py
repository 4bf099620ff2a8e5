"""An experiment as Statsig has it. The replies are plain JSON, so they can be fetched, saved or read from files."""

from truelift.reviewing.services.statsig.api import fetch
from truelift.reviewing.services.statsig.links import find_experiment
from truelift.reviewing.services.statsig.saved import read_replies
from truelift.reviewing.services.statsig.view import platform_view

__all__ = ["fetch", "find_experiment", "platform_view", "read_replies"]
