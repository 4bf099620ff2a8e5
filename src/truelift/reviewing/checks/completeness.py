"""Does the document address every top-line metric?"""

from truelift import wording
from truelift.outcome import Outcome, skipped
from truelift.reviewing.checks.told import effect, lines
from truelift.reviewing.reading.slices import BusinessAnalystSlice


def check(given: BusinessAnalystSlice) -> Outcome:
    named = [name for name, term in given.glossary.items() if term.top_line]
    expected = named or [name for name, metric in given.results.metrics.items() if metric.role == "primary"]
    what = "top-line" if named else "primary"
    if not expected:
        return skipped("No metric is top-line or primary. Set `top_line: true` in the glossary.")
    absent = [name for name in expected if not given.mentions.get(name)]
    if not absent:
        return Outcome("pass", f"Every {what} metric is addressed: {wording.joined(expected)}.", {"absent": []})
    told = [f"The {what} metric {name} is not addressed. {_what_to_add(given, name)}" for name in absent]
    return Outcome("fail" if named else "warn", lines(told), {"absent": absent})


def _what_to_add(given: BusinessAnalystSlice, name: str) -> str:
    rows = [row for row in given.results.overall if row.metric == name and row.diff]
    if not rows:
        return "The results have no figure for it either: measure it, or say why it does not apply."
    figures = [effect(given.results, row) + f" in {row.variant}" * (len(rows) > 1) for row in rows]
    return f"Add it: {wording.joined(figures, limit=3)}."
