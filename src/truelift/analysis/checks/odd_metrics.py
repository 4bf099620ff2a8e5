"""A deciding metric that may count the wrong way, or that may be no outcome at all."""

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.analysis.reading.proposal import lower_is_better
from truelift.outcome import Outcome, warn_of
from truelift.results import Comparison

_FEWEST_UNITS = 30
_FAR_APART = 3  # standard deviations of a unit's value: two even ranges that only touch are 3.5 apart


def check(evidence: Evidence) -> Outcome:
    deciding = evidence.with_role("primary", "guardrail")
    reversed_ = [name for name in deciding if evidence.metrics[name].better == "higher" and lower_is_better(name)]
    apart = list(dict.fromkeys(row.metric for row in evidence.overall if row.metric in deciding and _is_apart(row)))
    messages = {
        "A rise in {} counts as a win. If it is not one, pass --lower-is-better, or set `better: lower`.": reversed_,
        "The arms hardly overlap in {}, as if it named the arm. If it is no outcome, name the metrics.": apart,
    }
    problems = [message.format(wording.joined(names)) for message, names in messages.items() if names]
    values = {"lower_may_be_better": reversed_, "tell_the_arms_apart": apart}
    return warn_of(problems, "No deciding metric seems to count the wrong way, or to name the arm.", values)


def _is_apart(row: Comparison) -> bool:
    arms = (row.control, row.treatment)
    spreads = [arm.standard_error * arm.n**0.5 for arm in arms if arm.standard_error is not None]
    if row.diff is None or len(spreads) < 2 or min(arm.n for arm in arms) < _FEWEST_UNITS:
        return False
    return bool(abs(row.diff.estimate) > _FAR_APART * max(spreads))
