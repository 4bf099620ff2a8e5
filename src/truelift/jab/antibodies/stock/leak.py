"""A column that follows the outcome too closely to have been known before it."""

from collections.abc import Iterator
from itertools import pairwise

from .measures import Values, line, ranks
from .sample import Known, Sample

_OF_A_NEW_COLUMN = 0.65
_OF_A_KNOWN_COLUMN = 0.97
_LEAST_Z = 4
_RIVALS = 6


def find(sample: Sample, known: Known) -> Iterator[str]:
    outcome = sample.amounts(known.outcome) if known.outcome else None
    if outcome is None:
        return
    outcome_ranks, exempt, others = ranks(outcome), {*known.watched, *known.related}, set(known.others)
    for name in sample.names:
        values = None if name in exempt else sample.amounts(name)
        if values is None or _counts_rows(values):
            continue
        plain = line(values, outcome)
        if name in others and abs(plain.r) < _OF_A_KNOWN_COLUMN:
            continue
        ranked = line(ranks(values), outcome_ranks)
        # One shared whale can make any two columns correlate, so a known one must agree in its ranks too.
        closeness = (min if name in others else max)(abs(plain.r), abs(ranked.r))
        limit = _OF_A_KNOWN_COLUMN if name in others else _OF_A_NEW_COLUMN
        is_close = closeness >= limit and max(plain.z, ranked.z) >= _LEAST_Z
        if is_close and not _copies_a_feature(values, abs(plain.r), abs(ranked.r), sample, known):
            yield (
                f"The column {name!r} follows the outcome {known.outcome!r} with a correlation of {closeness:.2f}. "
                "It may have been computed from it."
            )


def _counts_rows(values: Values) -> bool:
    """A row number follows the outcome in any file that is sorted by it."""
    return all(earlier < later and later % 1 == 0 for earlier, later in pairwise(values))


def _copies_a_feature(values: Values, plain: float, ranked: float, sample: Sample, known: Known) -> bool:
    """Whether it follows the outcome only by way of a feature, to which it is closer still."""
    features = filter(None, map(sample.amounts, known.features[:_RIVALS]))
    return any(
        abs(line(values, feature).r) > plain + 0.02 and abs(line(ranks(values), ranks(feature)).r) > ranked + 0.02
        for feature in features
    )
