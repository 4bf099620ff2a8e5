"""An effect that is claimed although its interval includes zero."""

from truelift import display, wording
from truelift.outcome import Outcome, skipped
from truelift.results import Comparison, Interval, Results
from truelift.reviewing.checks.told import effect, worst_of
from truelift.reviewing.reading.slices import StatisticianSlice


def check(given: StatisticianSlice) -> Outcome:
    results = given.results
    lines: dict[str, list[int]] = {}
    rows: dict[str, list[Comparison]] = {}
    for claim, sources in zip(given.effects, given.claimed_rows, strict=True):
        if tested := [row for row in sources if _bounds(results, row)]:
            rows[given.about(tested[0])] = tested
            lines.setdefault(given.about(tested[0]), []).append(claim.line)
    if not rows:
        return skipped("The document claims no effect that the results have an interval for.")
    failures, warnings = [], []
    for name, (row, *others) in rows.items():
        claimed = f"Line {min(lines[name])} claims an effect on {name}"
        if all(_includes_zero(results, source) for source in (row, *others)):
            fix = "Say that no clear effect was found, and give the interval."
            failures.append(f"{claimed}, but the interval includes zero: {effect(results, row)}. {fix}")
        elif _includes_zero(results, row):
            warnings.append(f"{claimed}, which only one source finds. The other has {effect(results, row)}.")
        elif row.verdict == "inconclusive" and row.p_adjusted is not None:
            p = wording.p_equals(row.p_adjusted)
            warnings.append(f"{claimed}, which does not survive the correction for multiple comparisons ({p}). Say so.")
    values = {"lines": {name: sorted(set(found)) for name, found in lines.items()}}
    return worst_of(failures, warnings, "Every claimed effect has an interval that excludes zero.", values)


def _bounds(results: Results, row: Comparison) -> Interval | None:
    """The interval that the verdict follows."""
    bounds = display.Figures(results, row).leading.diff
    return bounds if bounds and (bounds.low, bounds.high) != (None, None) else None


def _includes_zero(results: Results, row: Comparison) -> bool:
    bounds = _bounds(results, row)
    return not bounds or ((bounds.low is None or bounds.low <= 0) and (bounds.high is None or bounds.high >= 0))
