"""A few plain sentences, built from the results alone."""

from truelift import display, wording
from truelift.results import Comparison, Results

_MOST_SPELLED_OUT = 3
_ORDER = ("worse", "better", "inconclusive", "no_data")


def scope(results: Results) -> str:
    """Who was in the experiment, and when."""
    dates = results.dates
    sizes = ", ".join(f"{arm} {n:,}" for arm, n in results.arms.items())
    parts = [f"{wording.plural(sum(results.arms.values()), 'unit')} ({sizes})"]
    if dates.first_exposure:
        parts.append(f"exposed {dates.first_exposure} to {dates.last_exposure}")
    if dates.as_of:
        parts.append(f"data through {dates.as_of.date()}")
    return " · ".join(parts)


def sentences(results: Results, arm: str) -> list[str]:
    """What one treatment did to the metrics that decide, the worst news first."""
    decision = results.decision[arm]
    if decision.action == "invalid":
        return decision.reasons
    rows = [row for row in results.overall if row.variant == arm and results.metrics[row.metric].role != "other"]
    rows.sort(key=lambda row: _ORDER.index(row.verdict))
    telling = [row for row in rows if row.verdict == "worse" or results.metrics[row.metric].role == "primary"]
    told = [_about(results, row) for row in telling[:_MOST_SPELLED_OUT]]
    for verdict, lead in zip(_ORDER, ("Also worse", "Also better", "No clear effect", "No data"), strict=True):
        if rest := [row.metric for row in telling[_MOST_SPELLED_OUT:] if row.verdict == verdict]:
            told.append(f"{lead}: {wording.joined(rest)}.")
    return told + _about_guardrails(results, rows)


def caveat(results: Results) -> str:
    """What the verdicts assume about how often anyone looks."""
    if results.dates.planned_end is None:
        return "No end date was set, so the verdicts assume that this is the one look at the results."
    if results.dates.finished:
        return f"Enrolment ended on {results.dates.planned_end} as planned, and every deciding window has closed."
    return (
        f"The experiment is unfinished (enrolment ends on {results.dates.planned_end}, then the last window has to "
        "close), so verdicts come from wider, always-valid intervals that allow for looking every day."
    )


def about_segments(results: Results, column: str) -> str:
    tests = [test for test in results.segment_tests if test.column == column]
    if not tests:
        return f"The values of {column} are too small or too few to test whether the effect differs between them."
    real = [f"{test.variant} on {test.metric}" for test in tests if test.p_adjusted < results.alpha]
    if real:
        return f"The effect of {wording.joined(real)} really differs by {column}."
    return f"No effect is shown to differ by {column}, so a segment that stands out may be luck."


def _about(results: Results, row: Comparison) -> str:
    figures = display.Figures(results, row)
    name = f"the guardrail {row.metric}" if figures.metric.role == "guardrail" else row.metric
    if row.diff is None:
        return f"There is no result for {name}. {row.note}"
    arms = f"{figures.value(row.treatment.value)} against {figures.value(row.control.value)} in {results.control}"
    if row.credible is None:
        return f"There is no clear effect on {name}: {arms}. {row.note}"
    likely = f"{display.level(results)} credible interval {figures.credible}"
    if row.verdict == "inconclusive":
        return f"There is no clear effect on {name}: {figures.change} ({likely}). {row.note or ''}".strip()
    verb = "raised" if row.diff.estimate > 0 else "lowered"
    adjusted = ", after adjusting for each unit's history" if row.variance_reduction is not None else ""
    return (
        f"It {verb} {name} by {figures.change.lstrip('+-')}{adjusted} ({likely}): {arms}. "
        f"Its chance of being better is {wording.chance(row.chance_to_win)}."
    )


def _about_guardrails(results: Results, rows: list[Comparison]) -> list[str]:
    guardrails = [row for row in rows if results.metrics[row.metric].role == "guardrail" and row.verdict != "worse"]
    groups = {
        "Not proven to be within its margin: {}.": [row for row in guardrails if row.within_margin is False],
        "Proven to be within its margin: {}.": [row for row in guardrails if row.within_margin],
        "Not shown to be harmed: {}.": [
            row for row in guardrails if row.within_margin is None and row.p_value is not None
        ],
        "Could not be tested: {}.": [row for row in guardrails if row.within_margin is None and row.p_value is None],
    }
    return [
        sentence.format(f"the guardrail{'s' * (len(group) > 1)} {wording.joined([row.metric for row in group])}")
        for sentence, group in groups.items()
        if group
    ]
