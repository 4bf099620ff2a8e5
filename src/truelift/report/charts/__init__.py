"""The charts of a readout, for the report and the notebook alike. Each is None where there is nothing to draw."""

from truelift.report.charts.curves import over_time, posterior
from truelift.report.charts.forest import effects, segments

__all__ = ["effects", "over_time", "posterior", "segments"]
