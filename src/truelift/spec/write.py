"""A spec as YAML that a person wants to edit: a comment on each key, and the unset ones ready to switch on."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

_HEADING = "# Written by `truelift init`. Remove a leading # to use a line; run it with `truelift analyze`."
_PLAIN = re.compile(r"(?:[A-Za-z_/]|\.\.?/)[\w./-]*|\d+(?:[dhw]|min)|\d{4}-\d\d-\d\d", re.ASCII)
_NOT_TEXT_ELSEWHERE = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_ONE_A_LINE = ("exposures", "sources", "metrics")
# Paragraphs of keys, each with its comment.
_LAYOUT = (
    {
        "id": "the experiment's name",
        "warehouse": "passwords and tokens come from the environment",
        "timeout": "for any one query",
    },
    {"exposures": "who was in which arm; a unit's clock starts at its first row"},
    {"units": "attributes of each unit"},
    {
        "control": "every other arm is compared with this one",
        "split": "the planned shares, not the observed ones; equal unless set",
        "cluster": "what was randomised",
    },
    {
        "start": "the first day of enrolment",
        "end": "its last day; without it, verdicts assume that you look only once",
        "as_of": "the data is complete through here; default: its latest time",
        "timezone": "of times that name no zone",
        "window": "events count for this long after exposure; default: up to as_of",
        "lookback": "events from this long before exposure reduce the noise",
    },
    {"sources": "event tables; with `id`, an event that repeats counts once"},
    {"metrics": "higher is better, unless a metric says `better: lower`"},
    {
        "missing": "an empty cell is a zero, or drops the unit from that metric",
        "primary": "these decide; default: every metric that is not a guardrail",
        "guardrails": "these must not get worse",
        "segments": "results are also broken down by these columns",
        "spammers": "action: keep, cap or exclude",
        "alpha": "the significance level",
        "test": "skew_corrected or welch",
        "correction": "holm or benjamini_hochberg",
    },
)


def commented(document: Mapping[str, Any], spare: Mapping[str, Any]) -> str:
    """`spare` has the document's shape, and what the document lacks of it is written as comments."""
    paragraphs = [
        [line for key, note in keys.items() for line in _lines(key, note, document.get(key), spare.get(key))]
        for keys in _LAYOUT
    ]
    return "\n\n".join([_HEADING, *("\n".join(lines) for lines in paragraphs if lines)]) + "\n"


def flow(value: object) -> str:
    """On one line. A name is quoted unless every YAML reader takes it for text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return str(value).removesuffix(".0")
    if _PLAIN.fullmatch(value) and value.lower() not in _NOT_TEXT_ELSEWHERE:
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=float("inf")).strip()


def _lines(key: str, note: str, value: Any, spare: Any) -> list[str]:
    if key in _ONE_A_LINE and value:
        lines = [f"{key}:  # {note}", *(f"  {flow(name)}: {flow(entry)}" for name, entry in value.items())]
        return lines + [
            f"  # {flow(name)}: {flow(entry)}" for name, entry in (spare or {}).items() if name not in value
        ]
    if value not in (None, {}):
        return [f"{key}: {flow(value)}  # {note}"]
    return [f"# {key}: {flow(spare)}  # {note}"] if spare else []
