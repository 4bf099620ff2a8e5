"""A few plain sentences, built from the results alone."""

from typing import NamedTuple

from truelift import display, wording
from truelift.claims.documents.markup import escaped
from truelift.display import Figures
from truelift.grouping import grouped
from truelift.report import selection
from truelift.results import Comparison, Results

_MOST_SPELLED_OUT = 3
_MOST_ARM_SIZES = 4
_ACTION_ORDER = ("invalid", "ship", "do_not_ship", "keep_running", "inconclusive")
_BRIEF_LEADS = {
    "worse": "It also harmed",
    "better": "It improved",
    "inconclusive": "There is no clear effect on",
    "no_data": "There is no result for",
}
_VERDICT_ORDER = tuple(_BRIEF_LEADS)


class Finding(NamedTuple):
    """A sentence for anyone, and the figures behind it."""

    headline: str
    detail: str = ""


class Answer(NamedTuple):
    """A decision and why."""

    action: str
    title: str
    findings: list[Finding]


def scope(results: Results) -> list[str]:
    """Who was in the experiment, and when."""
    dates, arms = results.dates, results.arms
    sizes = ", ".join(f"{n:,} in {arm}" for arm, n in arms.items())
    units = wording.plural(sum(arms.values()), "unit")
    parts = [f"{units} ({sizes})" if len(arms) <= _MOST_ARM_SIZES else f"{units} in {len(arms)} arms"]
    if results.excluded.spammers:
        parts.append(f"{wording.plural(results.excluded.spammers, 'spammer')} left out")
    if dates.first_exposure:
        parts.append(f"exposed {dates.first_exposure} to {dates.last_exposure}")
    if dates.as_of:
        parts.append(f"data through {dates.as_of.date()}")
    return parts


def answers(results: Results) -> dict[str, Answer]:
    """By treatment, those to ship first. An invalid experiment has one answer, under its first treatment."""
    ranked = sorted(results.decision.items(), key=lambda item: _ACTION_ORDER.index(item[1].action))
    if display.is_invalid(results):
        arm, decision = ranked[0]
        return {arm: Answer("invalid", display.ACTIONS["invalid"], [*map(Finding, decision.reasons)])}
    return {
        arm: Answer(decision.action, f"{arm}: {display.ACTIONS[decision.action]}", _findings(results, arm))
        for arm, decision in ranked
    }


def health(results: Results) -> str:
    """How many checks ended which way."""
    counts = grouped(results.checks, lambda check: check.status)
    outcomes = {"fail": "failed", "warn": "with a warning", "pass": "passed"}
    told = [f"{len(counts[status]):,} {outcome}" for status, outcome in outcomes.items() if status in counts]
    return f"Health checks: {', '.join(told) or 'none applied'}"


def caveats(results: Results) -> list[str]:
    """What the decisions assume, and what they do not say."""
    winners = sum(decision.action == "ship" for decision in results.decision.values())
    rivals = f"Each treatment is compared with {results.control}, not with the others, so this does not rank them."
    return [_about_looks(results), *[rivals] * (winners > 1)]


def as_markdown(results: Results) -> str:
    """The summary as a commentary that passes `truelift check`, and so as a model for writing one."""
    parts = [escaped("; ".join(scope(results))) + "."]
    for answer in answers(results).values():
        findings = (escaped(" ".join(filter(None, finding))) for finding in answer.findings)
        parts += [f"## {escaped(answer.title)}", "\n".join(f"- {finding}" for finding in findings)]
    parts += [
        "## Results",
        _markdown_table(display.table(results, results.overall)),
        "## Health",
        f"{health(results)}.",
    ]
    parts += map(escaped, [*(check.message for check in results.problems), *caveats(results)])
    return "\n\n".join(filter(None, parts)) + "\n"


def _markdown_table(rows: list[dict[str, str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)] if rows else []
    return "\n".join(f"| {' | '.join(map(escaped, cells))} |" for cells in lines)


def about_segments(results: Results, column: str) -> str:
    if not any(test.column == column for test in results.segment_tests):
        return f"The values of {column} are too small or too few to test whether the effect differs between them."
    if real := [f"{test.variant} on {test.metric}" for test in selection.real_differences(results, column)]:
        return f"The effect of {wording.joined(real)} really differs by {column}."
    return f"No effect is shown to differ by {column}, so a segment that stands out may be luck."


def segment_test(results: Results, metric: str, column: str) -> str:
    """The figures of the test that `about_segments` puts in words."""
    tests = [test for test in results.segment_tests if (test.metric, test.column) == (metric, column)]
    figures = "; ".join(f"{test.variant}, adjusted {wording.p_equals(test.p_adjusted)}" for test in tests)
    return f"Test of whether the effect differs by {column}: {figures}." if tests else ""


def _about_looks(results: Results) -> str:
    end = results.dates.planned_end
    if end is None:
        return "No end date was set, so the verdicts assume that this is the one look at the results."
    if results.dates.finished:
        return f"Enrolment ended on {end} as planned, and every window that decides has closed."
    is_enrolling = results.dates.as_of is None or results.dates.as_of.date() < end
    state = f"enrolment runs until {end}" if is_enrolling else f"enrolment ended on {end}, but windows are still open"
    if display.has_prior(results):
        return f"The experiment is unfinished: {state}. Verdicts follow the posterior, however often anyone looks."
    return f"The experiment is unfinished: {state}. Verdicts use wider intervals that allow for a look every day."


def _findings(results: Results, arm: str) -> list[Finding]:
    """What one treatment did, the reason for its decision first."""
    rows = sorted((row for row in results.overall if row.variant == arm), key=lambda r: _VERDICT_ORDER.index(r.verdict))
    by_role = grouped(rows, lambda row: results.metrics[row.metric].role)
    guardrails = by_role.get("guardrail", [])
    telling = [row for row in guardrails if row.verdict == "worse"] + by_role.get("primary", [])
    clear = sum(row.verdict in ("worse", "better") for row in telling)
    in_full = len(telling) if len(telling) <= _MOST_SPELLED_OUT else min(clear, _MOST_SPELLED_OUT)
    blockers = [_unproven(results, row) for row in guardrails if row.within_margin is False and row.verdict != "worse"]
    harmed = [row.metric for row in by_role.get("other", []) if row.verdict == "worse"]
    return [
        *[Finding("Every metric is a guardrail, so none can show a win.")] * ("primary" not in by_role),
        *(_about(results, row) for row in telling[:in_full]),
        *_in_brief(telling[in_full:]),
        *blockers,
        *_holding(results, [row for row in guardrails if row.verdict != "worse"]),
        *[Finding(f"Worse, but not part of the decision: {wording.joined(harmed)}.")] * bool(harmed),
    ]


def _about(results: Results, row: Comparison) -> Finding:
    figures = Figures(results, row)
    name = f"the guardrail {row.metric}" if figures.metric.role == "guardrail" else row.metric
    if row.diff is None:
        return Finding(f"There is no result for {name}.", row.note or "")
    if row.credible is None:
        return Finding(f"The effect on {name} could not be tested.", f"{_arms(results, figures)} {row.note or ''}")
    if row.verdict == "inconclusive":
        return _unclear(results, figures, name)
    detail = f"{_arms(results, figures)} {_belief(results, figures)}"
    if row.verdict == "worse" and row.within_margin:
        detail += f" That is inside the {figures.margin} margin, but any clear harm to a guardrail stops a launch."
    return Finding(_what_it_did(figures), detail)


def _what_it_did(figures: Figures) -> str:
    row, metric, size = figures.row, figures.metric, figures.change.lstrip("+-")
    rose = (row.verdict == "better") == (metric.better == "higher")
    if metric.role == "guardrail":
        return f"It harmed the guardrail {row.metric}, which {'rose' if rose else 'fell'} by {size}."
    judgement = f", which is {row.verdict}" if metric.better == "lower" else ""
    return f"It {'raised' if rose else 'lowered'} {row.metric} by {size}{judgement}."


def _unclear(results: Results, figures: Figures, name: str) -> Finding:
    if results.dates.finished or figures.metric.prior:
        evidence = f"{_belief(results, figures)} {figures.row.note or ''}".strip()
    else:
        evidence = f"{display.level(results)} always-valid interval {figures.confidence}."
    headline = f"There is no clear effect on {name}{' yet' * (not results.dates.finished)}."
    return Finding(headline, f"Best estimate {figures.change}. {evidence}")


def _arms(results: Results, figures: Figures) -> str:
    """The raw values, and why the lift may not follow from them."""
    row = figures.row
    arms = f"{figures.value(row.treatment.value)} against {figures.value(row.control.value)} in {results.control}"
    reasons = ["adjusting for history"] * (row.variance_reduction is not None)
    reasons += ["adjusting for the changing split"] * display.has_ramp(results)
    arms += f", before {wording.joined(reasons)}." if reasons else "."
    return f"{arms} {figures.before_prior}".strip()


def _belief(results: Results, figures: Figures) -> str:
    chance = wording.chance(figures.row.chance_to_win)
    return f"Chance to win {chance}; {display.level(results)} credible interval {figures.credible}."


def _in_brief(rows: list[Comparison]) -> list[Finding]:
    return [
        Finding(f"{_BRIEF_LEADS[verdict]} {wording.joined([row.metric for row in group], limit=4)}.")
        for verdict, group in grouped(rows, lambda row: row.verdict).items()
    ]


def _unproven(results: Results, row: Comparison) -> Finding:
    figures = Figures(results, row)
    headline = f"The guardrail {row.metric} could still be more than {figures.margin} worse."
    bounds = figures.credible if figures.metric.prior else figures.confidence
    evidence = row.note if bounds == wording.UNKNOWN else f"Its {display.level(results)} interval is {bounds}."
    return Finding(headline, f"Shipping needs that ruled out. {evidence or ''}".strip())


def _holding(results: Results, guardrails: list[Comparison]) -> list[Finding]:
    """The guardrails that do not stand in the way."""
    proven = [row for row in guardrails if row.within_margin]
    marginless = [row for row in guardrails if row.within_margin is None]
    margins = f"its {Figures(results, proven[0]).margin} margin" if len(proven) == 1 else "their margins"
    outcomes = {
        f"stayed within {margins}": proven,
        "showed no clear harm": [row for row in marginless if row.p_value is not None],
        "could not be tested": [row for row in marginless if row.p_value is None],
    }
    return [
        Finding(f"The guardrail{'s' * (len(rows) > 1)} {wording.joined([row.metric for row in rows])} {outcome}.")
        for outcome, rows in outcomes.items()
        if rows
    ]
