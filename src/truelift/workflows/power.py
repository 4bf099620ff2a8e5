"""Sample size, detectable effect and power, from figures or from the user's own data."""

from truelift.analysis.planning.baselines import measured
from truelift.analysis.planning.history import open_history
from truelift.analysis.planning.power import Power, plan_power, stated
from truelift.documents import validated, validated_part
from truelift.errors import TrueliftError
from truelift.spec.load import HistoryOptions
from truelift.spec.planning import Figures, PowerQuestion
from truelift.workflows.analyze import subject_of


def power(source: object = None, **options: object) -> Power:
    """Plan an experiment from a `rate`, from a `mean` and `sd`, or from a spec, a table or a frame.

    An effect (`lift` or `diff`) gives the size that finds it, a size (`units` or `days`) gives the effect that it
    finds, and both give the power. Options are the flags of `truelift power` as keywords. Data from before any
    experiment needs no `variant` or `control`.
    """
    question, rest = validated_part(PowerQuestion, options, Figures, HistoryOptions)
    if source is None:
        return _from_figures(question, rest)
    if figures := sorted(rest.keys() & Figures.model_fields.keys() - HistoryOptions.model_fields.keys()):
        raise TrueliftError(f"`{figures[0]}` is measured from the data. Give either figures or data, not both.")
    subject = subject_of(source, rest, HistoryOptions)
    with open_history(subject.spec, subject.folder, subject.frame) as study:
        return plan_power(measured(study), question)


def _from_figures(question: PowerQuestion, options: dict[str, object]) -> Power:
    if of_data := sorted(options.keys() - Figures.model_fields.keys()):
        raise TrueliftError(f"`{of_data[0]}` describes data. Name a spec or a table, or leave it out.")
    answer = plan_power(stated(validated(Figures, options, "options")), question)
    (row,) = answer.metrics
    if row.diff is None:
        raise TrueliftError(row.note)
    return answer
