"""What a person at a terminal sees in place of JSON."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import yaml
from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from truelift.console import printable, show
from truelift.jab.folder.storage import Document, to_json
from truelift.wording import amount, joined, plural

View = Iterator[RenderableType]

_STYLES = {
    "silent": "bold red",
    "inconclusive": "yellow",
    "crashed": "magenta",
    "caught": "green",
    "harmless": "green",
    "not_applied": "dim",
}


def show_view(view: str, result: object, *, stderr: bool = False) -> None:
    """Views read the JSON form, so a person and a program are told the same."""
    for part in _VIEWS[view](json.loads(to_json(result))):
        show(part, stderr=stderr)


def _plain(result: Any) -> View:
    yield _text(yaml.safe_dump(result, sort_keys=False, allow_unicode=True, default_flow_style=False).rstrip())


def _crash_test(result: Document) -> View:
    yield from _baseline_verdict(result["baseline"])
    if result["stones"]:
        yield _stone_table(result["stones"])
    if result["baseline"]["timing"]:
        yield _text(result["baseline"]["timing"]["message"])
    yield from map(_text, result["notes"])
    open_risks = [stone["class"] for stone in result["stones"] if not stone["accepted"]]
    counts = [f"{open_risks.count(found)} {found}" for found in ("silent", "inconclusive") if found in open_risks]
    runs = plural(result["runs"], "run")
    if result["passed"]:
        yield _text(f"Passed after {runs}: no stone is silent, but for any that you accepted.", "green")
    else:
        yield _text(f"Failed after {runs}: {', '.join(counts) or 'see the baseline'}.", "bold red")
    if "silent" in open_risks:
        needs = "" if result["skill_dir"] else " That needs a record of this test: run it with --skill DIR."
        yield _text(f"Fix the pipeline, add checkers with `truelift jab improve`, or `accept` a known risk.{needs}")
    if result["passed"] and not result["jabbed"]:
        yield from _status(result)
    yield _text(f"Report: {result['report']}" if result["report"] else "Add --skill DIR to get a report.")


def _baseline(result: Document) -> View:
    yield from _baseline_verdict(result)
    rows = [
        (
            name,
            _number(row["truth"]),
            _number(row["estimate"]),
            _bounds(row.get("bias")),
            _number(row.get("tolerance")),
        )
        for name, row in result["estimands"].items()
    ]
    if rows and not result["failure"]:
        yield _table(("Estimand", "Truth", "Estimate", "Bias", "Tolerance"), rows)
    if result["timing"]:
        yield from _timing(result["timing"])
    yield from map(_text, result["notes"])


def _baseline_verdict(baseline: Document) -> View:
    word = {"harmless": "passed", "inconclusive": "inconclusive"}.get(baseline["baseline_class"], "failed")
    yield _text(f"Baseline {word}. ", _STYLES[baseline["baseline_class"]]) + _text(baseline["message"])


def _timing(timing: Document) -> View:
    rows = [
        (
            name,
            fit["model"],
            _range(fit["seconds_range"]),
            _range(fit["peak_mem_range"]),
            "; ".join(fit["flags"]),
        )
        for name, fit in timing.get("stages", {}).items()
    ]
    if rows:
        yield _table(("Stage", "Growth", "Seconds", "Memory, MB", ""), rows)
    yield _text(timing["message"])


def _round(result: Document) -> View:
    if "message" not in result:  # a round that SkillJab ran
        yield from _plain(result)
        return
    yield _text(f"Round {result['round']}: ") + _class(result["class"]) + _text(f". {result['message']}.")
    if "stones" in result:
        together = [result["together"] | {"stone": "all together"}] if result["together"] else []
        yield _stone_table([*result["stones"], *together])
    elif result["class_together"]:
        yield _text(f"Alone: {', '.join(result['classes'])}. Together: {result['class_together']}.")
    if failure := result["failure"]:
        yield _text(f"Command: {failure['cmd']}\n{failure['stderr']}")
    yield from (
        _text(f"Checker {name!r} counts for nothing: it {why}.") for name, why in result["bad_checkers"].items()
    )
    yield from map(_text, result["notes"])


def _sweep(result: Document) -> View:
    yield _stone_table(result["levels"])
    knee = result["knee_level"]
    yield _text("It was not shown to bite at any level." if knee is None else f"It bites from level {knee:g}.")
    yield from map(_text, result["notes"])


def _status(result: Document) -> View:
    yield _text("Jabbed.", "green") if result["jabbed"] else _text("Not jabbed.", "bold red")
    yield from (_text(f"- {line}") for line in result["missing"])
    yield from (_text(f"Accepted {stone}: {why['reason']}") for stone, why in result.get("accepted", {}).items())


def _run(result: Document) -> View:
    rows = [
        (
            stage["id"],
            str(stage["returncode"]),
            _number(stage["seconds"]),
            _number(stage["peak_mem_mb"]),
            _alarms(stage),
        )
        for stage in result["stages"]
    ]
    yield _table(("Stage", "Exit", "Seconds", "Memory, MB", "Checkers"), rows)
    yield from _plain({"result": result["result"], "run_json": result["run_json"]})


def _improve(result: Document) -> View:
    if result["added"] or result["proved_again"]:
        yield from _antibodies([*result["added"], *result["proved_again"]])
    for heading, key in (
        ("No look at the data alone can reveal", "unrevealable"),
        ("No checker proved for", "not_proved"),
    ):
        if result[key]:
            rows = ((left["stone"], f"{left['reason']} {left['mitigation']}") for left in result[key])
            yield _table((heading, "Why, and what to do"), rows)
    yield _text(f"Silent stones: {len(result['silent_before'])} before, {len(result['silent'])} now.", "bold")
    yield from _status(result)
    if result["strict_may_help"]:
        stones = joined(result["strict_may_help"])
        yield _text(f"If the miniature has your data's distributions, as with --like, --strict may catch {stones}.")


def _guard(result: Document) -> View:
    yield _text(result["message"], "green" if result["passed"] else "bold red")
    for antibody in result["stopped"]["antibodies"] if result["stopped"] else ():
        yield _text(f"{antibody['id']} ({antibody['evidence']}): {antibody['title']}. {antibody['mitigation']}")
    if result["passed"]:
        yield from _plain({"estimates": result["result"]["estimates"]})
    yield from map(_text, result["notes"])
    yield _text(f"{'The outputs are' if result['outputs'] else 'The copy of the input is'} in {result['work']}.")


def _antibody(antibody: Document) -> View:
    yield from _antibodies([antibody])


def _antibodies(antibodies: Sequence[Document]) -> View:
    rows = ((found["id"], found["evidence"], f"{found['title']}\n{_grounds(found)}".strip()) for found in antibodies)
    yield _table(("Antibody", "Evidence", ""), rows) if antibodies else _text("There are no antibodies yet.")


def _grounds(antibody: Document) -> str:
    runs = f"{antibody['check']['script']} runs {antibody['where']}. " if antibody["where"] else ""
    if not (proof := antibody["proof"]):
        return f"{runs}{antibody['doubt']}"
    doses = f" at levels from {proof['least_level']:g} up only" if proof["least_level"] else ""
    return (
        f"{runs}It caught {proof['caught']} of {proof['thrown']} throws of {proof['stone']}{doses}, with "
        f"{plural(proof['false_alarms'], 'false alarm')} in {proof['clean_runs']} clean runs"
        f"{', on an earlier pipeline or spec' if antibody['outdated'] else ''}."
    )


def _stones(stones: Sequence[Document]) -> View:
    yield _table(("Stone", "Character", "Symptom"), ((s["id"], s["character"], s["symptom"]) for s in stones))


def _alarms(stage: Document) -> str:
    unquiet = (check for check in stage["checks"] if check["fired"] or check["error"])
    return "\n".join(f"{check['script']} {check['error'] or 'fired: ' + check['message']}" for check in unquiet)


def _stone_table(stones: Sequence[Document]) -> Table:
    def row(stone: Document) -> tuple[str | Text, ...]:
        accepted = f"; accepted: {stone['accepted']}" if stone.get("accepted") else ""
        return (
            f"{stone['stone']}, after {stone['after_stage']}" if stone.get("after_stage") else stone["stone"],
            _class(stone["class"]),
            f"{stone['level']:g}" if "level" in stone else "",
            stone["message"] + accepted,
        )

    return _table(("Stone", "Class", "Level", "What happened"), map(row, stones))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    table = Table(*headings, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns[:-1]:
        column.no_wrap = True
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else _text(cell) for cell in row))
    return table


def _text(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text), style))


def _class(name: str) -> Text:
    return _text(name, _STYLES[name])


def _number(value: float | None) -> str:
    return "" if value is None else amount(value)


def _range(ends: Sequence[float] | None) -> str:
    return f"{ends[0]:,g} to {ends[1]:,g}" if ends else ""


def _bounds(bounded: Document | None) -> str:
    return f"{_number(bounded['low'])} to {_number(bounded['high'])}" if bounded else ""


_VIEWS: dict[str, Callable[[Any], View]] = {
    "plain": _plain,
    "crash_test": _crash_test,
    "baseline": _baseline,
    "round": _round,
    "sweep": _sweep,
    "status": _status,
    "run": _run,
    "stones": _stones,
    "timing": _timing,
    "improve": _improve,
    "guard": _guard,
    "antibody": _antibody,
    "antibodies": _antibodies,
}
