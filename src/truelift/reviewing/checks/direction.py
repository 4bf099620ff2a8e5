"""Related metrics that move apart. This only ever warns."""

from itertools import combinations
from typing import NamedTuple

from truelift import wording
from truelift.outcome import Outcome, skipped
from truelift.results import Comparison, Results
from truelift.reviewing.checks.told import effect, worst_of
from truelift.reviewing.reading.slices import BusinessAnalystSlice


class _Move(NamedTuple):
    row: Comparison
    lean: int
    effect: str


def check(given: BusinessAnalystSlice) -> Outcome:
    results = given.results
    related = {
        frozenset((name, other))
        for name, term in given.glossary.items()
        for other in term.moves_with
        if name != other and {name, other} <= results.metrics.keys()
    }
    moved = [row for row in results.overall if _lean(results, row)]
    if not related:  # then any two outcomes that clearly part ways are worth a word
        moved = [
            row for row in moved if row.verdict != "inconclusive" and results.metrics[row.metric].role != "guardrail"
        ]
    moves = [_Move(row, _lean(results, row), effect(results, row)) for row in moved]
    apart = [
        f"{given.about(one.row)} is {one.effect} while {other.row.metric} is {other.effect}."
        for one, other in combinations(moves, 2)
        if one.lean != other.lean and one.row.variant == other.row.variant
        if not related or frozenset((one.row.metric, other.row.metric)) in related
        if {one.row.verdict, other.row.verdict} != {"inconclusive"}
    ]
    if not (related or apart):
        return skipped("The glossary relates no two of these metrics. Add `moves_with` to its entries.")
    advice = ["Explain why they part, or check their definitions."] * bool(apart)
    passed = f"No related metrics move apart ({wording.plural(len(related), 'pair')})."
    return worst_of([], [*apart, *advice], passed, {"pairs_apart": len(apart)})


def _lean(results: Results, row: Comparison) -> int:
    """1 for the better, -1 for the worse, and 0 where chance could explain it."""
    if row.diff is None or (row.verdict == "inconclusive" and (row.p_value is None or row.p_value >= results.alpha)):
        return 0
    return 1 if (row.diff.estimate > 0) == (results.metrics[row.metric].better == "higher") else -1
