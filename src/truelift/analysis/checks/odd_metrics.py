"""A deciding metric that may count the wrong way, or be no outcome at all, and columns passed over as metrics."""

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.reading.proposal import counts_units, is_named_like_a_time, lower_is_better
from truelift.outcome import Outcome, warn_of
from truelift.results import Comparison
from truelift.warehouse.relations import Lookalike

_FEWEST_UNITS = 30
_EARLIEST_TIME = 19_000_000  # as yyyymmdd; an epoch time is larger
_FAR_APART = 3  # standard deviations of a unit's value: two even ranges that only touch are 3.5 apart


def check(evidence: Evidence) -> Outcome:
    deciding = evidence.with_role("primary", "guardrail")
    reversed_ = [name for name in deciding if evidence.metrics[name].better == "higher" and lower_is_better(name)]
    apart = list(dict.fromkeys(row.metric for row in evidence.overall if row.metric in deciding and _is_apart(row)))
    totals = [name for name in deciding if counts_units(name) and _are_rows_unnamed(evidence)]
    times = list(dict.fromkeys(row.metric for row in evidence.overall if row.metric in deciding and _is_a_time(row)))
    ids = [name for name in _held(evidence, "ids") if name != evidence.study.inputs.likely_unit]
    messages = {
        "A rise in {} counts as a win. If it is not one, pass --lower-is-better, or set `better: lower`.": reversed_,
        "The arms hardly overlap in {}, as if it named the arm. If it is no outcome, name the metrics.": apart,
        "Each row counts as one unit, but {} suggests that it sums up many. If so, pass that as --count.": totals,
        "The values of {} look like times. Pass it as --time, or name the metrics.": times,
        "The column {} looks like ids, so it is not a metric. Pass it as --unit, or as --metric if it is one.": ids,
        "Durations are not read as a metric: {}. Give them as numbers, such as seconds.": _held(evidence, "durations"),
    }
    problems = [message.format(wording.joined(names)) for message, names in messages.items() if names]
    values = {"lower_may_be_better": reversed_, "tell_the_arms_apart": apart}
    return warn_of(problems, "No deciding metric seems to count the wrong way, or to name the arm.", values)


def _held(evidence: Evidence, what: Lookalike) -> list[str]:
    return [name for name, held in evidence.study.inputs.lookalikes.items() if held == what]


def _are_rows_unnamed(evidence: Evidence) -> bool:
    exposures = evidence.study.spec.exposures
    return not (exposures.unit or exposures.count or evidence.study.inputs.id_like)


def _is_a_time(row: Comparison) -> bool:
    return is_named_like_a_time(row.metric) and (row.control.value or 0) > _EARLIEST_TIME


def _is_apart(row: Comparison) -> bool:
    arms = (row.control, row.treatment)
    spreads = [arm.standard_error * arm.n**0.5 for arm in arms if arm.standard_error is not None]
    if row.diff is None or len(spreads) < 2 or min(arm.n for arm in arms) < _FEWEST_UNITS:
        return False
    return bool(abs(row.diff.estimate) > _FAR_APART * max(spreads))
