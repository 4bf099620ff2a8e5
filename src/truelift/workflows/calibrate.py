"""A/A splits of the user's own data."""

from truelift.analysis.planning.calibration import Calibration, refuse_totals, run_calibration
from truelift.analysis.planning.history import open_history
from truelift.documents import validated_part
from truelift.spec.load import HistoryOptions
from truelift.spec.planning import CalibrationQuestion
from truelift.workflows.analyze import subject_of


def calibrate(source: object, **options: object) -> Calibration:
    """Each metric's false-positive rate when the units of a spec, a table or a frame are split at random.

    Options are the flags of `truelift calibrate` as keywords: `splits` (1,000), `seed`, `split` or `arms`, and
    those of `analyze`. Data from before any experiment needs no `variant` or `control`.
    """
    question, rest = validated_part(CalibrationQuestion, options, HistoryOptions)
    subject = subject_of(source, rest, HistoryOptions)
    refuse_totals(subject.spec)
    with open_history(subject.spec, subject.folder, subject.frame) as study:
        return run_calibration(study, question)
