"""What the notebook's cells show. Names from the data stay text: they are never read as Markdown or HTML."""

from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, Literal

import marimo as mo
import plotly.graph_objects as go

from truelift import display, wording
from truelift.report import charts, method, selection, summary
from truelift.report.commentary import passing, saved_text
from truelift.report.theme import Figure
from truelift.results import Check, Comparison, Results
from truelift.spec.load import NO_WINDOW
from truelift.spec.tables import SPAMMER_ACTIONS

_CALLOUTS: dict[str, Literal["info", "danger", "warn"]] = {
    "ship": "info",
    "do_not_ship": "danger",
    "invalid": "danger",
    "keep_running": "warn",
}
_QUIET = "font-size: 0.85rem; opacity: 0.8"
_BOLD = "font-weight: 600"
_CODE = "font: 0.75rem/1.4 monospace; white-space: pre-wrap"


def controls(saved: Results) -> mo.ui.dictionary:
    """Each starts as the analysis was saved, and is disabled where it could change nothing."""
    settings, is_fixed = _settings(saved), saved.spec_folder is None
    has_rule = any(key in saved.spec.get("spammers", {}) for key in ("column", "ids", "source"))
    columns = list(dict.fromkeys([*settings["segments"], *saved.segment_columns]))
    window = mo.ui.text(
        settings["window"], label="Window (7d, 24h, none)", disabled=is_fixed or not saved.spec.get("sources")
    )
    segments = mo.ui.multiselect(columns, settings["segments"], label="Segments", disabled=is_fixed or not columns)
    spammers = mo.ui.dropdown(
        SPAMMER_ACTIONS,
        settings["spammers"],
        label="Spammers",
        allow_select_none=False,
        disabled=is_fixed or not has_rule,
    )
    return mo.ui.dictionary({"window": window, "segments": segments, "spammers": spammers})


def changes(saved: Results, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The options that differ from the saved analysis. An emptied window box means no window."""
    wanted = {**chosen, "window": chosen["window"].strip() or NO_WINDOW}
    return {name: wanted[name] for name, setting in _settings(saved).items() if wanted[name] != setting}


def metric_picker(saved: Results) -> mo.ui.dropdown:
    names = selection.metrics(saved)
    return mo.ui.dropdown(names, names[0], label="Metric", allow_select_none=False)


def header(saved: Results, widgets: mo.ui.dictionary) -> mo.Html:
    hint = (
        "These results came from a data frame, so the analysis cannot be run again from here."
        if saved.spec_folder is None
        else "A change here runs the analysis again on the data. The saved results stay as they are."
    )
    row = mo.hstack(list(widgets.values()), justify="start", wrap=True, gap=2)
    return mo.vstack([_text(saved.id, f"{_BOLD}; font-size: 2rem"), row, _text(hint, _QUIET)])


def error(cause: Exception) -> mo.Html:
    return mo.callout(_text(str(cause)), kind="danger")


def decisions(results: Results, changed: Mapping[str, Any]) -> mo.Html:
    parts = [_text(" · ".join(summary.scope(results)))]
    if changed:
        warning = "Trying settings until one looks good makes false findings likely."
        parts.append(_text(f"Analyzed again with a change to {wording.joined([*changed])}. {warning}", _BOLD))
    parts += map(_answer, summary.answers(results).values())
    return mo.vstack([*parts, _text(" ".join(summary.caveats(results)), _QUIET)])


def commentary(results: Results, folder: Path) -> mo.Html | None:
    if (text := saved_text(folder)) is None:
        return None
    checked = passing(text, results)
    body = (
        mo.Html(checked.html()) if checked else _text("The saved commentary does not hold for these results.", _QUIET)
    )
    return mo.vstack([mo.md("## Commentary"), body])


def effects(results: Results) -> mo.Html:
    parts = [mo.md("## Effects"), *[_text(display.INVALID, _BOLD)] * display.is_invalid(results)]
    parts += [*_chart(charts.effects(results)), _table(results, selection.overall(results))]
    parts += [_text(line, _QUIET) for line in display.footnotes(results)]
    if results.with_spammers:
        kept = _table(results, selection.with_spammers(results))
        parts.append(mo.accordion({"The same with spammers and bots kept as they are": kept}))
    return mo.vstack(parts)


def health(results: Results) -> mo.Html:
    others = [check for status in ("pass", "skipped") for check in results.checks if check.status == status]
    folded = mo.accordion({"The checks that passed or did not apply": mo.vstack([*map(_check, others)])})
    return mo.vstack([mo.md(f"## {summary.health(results)}"), *map(_check, results.problems), folded])


def close_up(results: Results, metric: str) -> mo.Html:
    parts = [_text(method.definition(results.metrics[metric]))]
    parts += _chart(charts.over_time(results, metric), "The lift among all units first exposed up to each day")
    parts += _chart(charts.posterior(results, metric), "How plausible each size of effect is")
    for column in results.segments:
        parts += [_text(f"By {column}", _BOLD), _text(summary.about_segments(results, column))]
        parts += _chart(charts.segments(results, metric, column))
        parts.append(_text(summary.segment_test(results, metric, column), _QUIET))
        parts.append(mo.accordion({"All figures": _table(results, selection.in_segments(results, metric, column))}))
    return mo.vstack(parts)


def how_it_was_made(results: Results) -> mo.Html:
    steps = [_text(f"{step}: {words}") for step, words in method.steps(results).items()]
    statements = [_text(f"-- {statement.purpose}\n{statement.sql}", _CODE) for statement in results.sql]
    folded = mo.accordion({"How the numbers were made": mo.vstack(steps), "The SQL, as it ran": mo.vstack(statements)})
    return mo.vstack([mo.md("## Method"), folded])


def _settings(saved: Results) -> dict[str, Any]:
    return {
        "window": saved.spec.get("window", NO_WINDOW),
        "segments": saved.spec.get("segments", []),
        "spammers": saved.spec.get("spammers", {}).get("action", "keep"),
    }


def _answer(answer: summary.Answer) -> mo.Html:
    parts = [_text(f"{display.MARKS[answer.action]} {answer.title}", f"{_BOLD}; font-size: 1.2rem")]
    for finding in answer.findings:
        parts += [_text(finding.headline), *[_text(finding.detail, _QUIET)] * bool(finding.detail)]
    return mo.callout(mo.vstack(parts, gap=0.25), kind=_CALLOUTS.get(answer.action, "neutral"))


def _check(check: Check) -> mo.Html:
    return _text(f"{display.MARKS[check.status]} {check.id}: {check.message}")


def _table(results: Results, rows: Sequence[Comparison]) -> mo.Html:
    return mo.Html(display.table_html(results, rows))


def _chart(figure: Figure | None, title: str = "") -> list[mo.Html]:
    if figure is None:
        return []
    plot = mo.ui.plotly(go.Figure(figure).update_layout(dragmode=False), config={"displayModeBar": False})
    return [_text(title, _BOLD), plot] if title else [plot]


def _text(words: str, style: str = "") -> mo.Html:
    return mo.Html(f'<div style="overflow-wrap: anywhere; {style}">{escape(words)}</div>')
