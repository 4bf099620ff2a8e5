"""What each of an experiment's metrics is: its name, role, kind and good direction."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from truelift.results import MetricSummary
from truelift.reviewing.names import term_of
from truelift.reviewing.services.statsig.shapes import Experiment, Metric, Pulse, Row
from truelift.spec.metrics import Kind
from truelift.spec.review import Term

_SECTIONS = ("primary_metrics", "secondary_metrics", "other_metrics")
_SHARE_NAME = re.compile(r"\b(rate|conversion|retention|retained|churn|share|ctr|cvr)\b|%")
_SHARE_TYPES = ("event_dau", "funnel", "conversion")
# CUPED narrows a proportion's variance, and nothing widens it.
_BINOMIAL_RATIOS = (0.5, 1.05)


@dataclass
class Measured:
    """One metric, with its row for each treatment that has one."""

    name: str
    type: str
    section: str
    declared: Metric | None = None
    rows: dict[str, Row] = field(default_factory=dict)


def gather(experiment: Experiment, pulses: Mapping[str, Pulse]) -> dict[str, Measured]:
    """By the name that it gets in the results. One that is declared and has no row is kept, as it is missing."""
    found: dict[tuple[str, str], Measured] = {}
    for section in _SECTIONS:
        for metric in getattr(experiment, section):
            found.setdefault((metric.name, metric.type), Measured(metric.name, metric.type, section, metric))
    for variant, pulse in pulses.items():
        for section in _SECTIONS:
            for row in getattr(pulse, section):
                if (key := _key(row, found))[0]:
                    found.setdefault(key, Measured(row.metric_name or key[0], key[1], section))
                    found[key].rows.setdefault(variant, row)
    uses = Counter(metric.name for metric in found.values())
    return {metric.name + f" ({metric.type})" * (uses[metric.name] > 1): metric for metric in found.values()}


def summary(name: str, metric: Measured, experiment: Experiment, glossary: Mapping[str, Term]) -> MetricSummary:
    names, term = term_of([name, metric.name], glossary)
    directions = [row.directionality for row in metric.rows.values()]
    direction = next(filter(None, [*directions, metric.declared and metric.declared.direction]), "")
    is_guardrail = term.guardrail or _is_tagged_guardrail(metric, experiment)
    aliases = [*names, *(row.metric_name for row in metric.rows.values())]
    return MetricSummary(
        kind=_kind(metric),
        role="guardrail" if is_guardrail else "primary" if metric.section == "primary_metrics" else "other",
        better=term.better or ("lower" if str(direction).lower() == "decrease" else "higher"),
        definition=term.meaning or f"Statsig's {metric.name}{f' ({metric.type})' if metric.type else ''}",
        aliases=[alias for alias in dict.fromkeys(aliases) if alias and alias not in (name, metric.name)],
    )


def _key(row: Row, known: Iterable[tuple[str, str]]) -> tuple[str, str]:
    name, joined, kind = row.metric_id.rpartition("::")
    namesakes = [key for key in known if key[0] in (row.metric_name, name if joined else row.metric_id)]
    if joined:
        return next((key for key in namesakes if key[1] in (kind, "")), (name, kind))
    return namesakes[0] if len(namesakes) == 1 else (row.metric_name or row.metric_id, "")


def _spoken(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|%", name.casefold()))


def _is_tagged_guardrail(metric: Measured, experiment: Experiment) -> bool:
    """Rows seldom carry tags, but a secondary metric that is not declared came by one of the experiment's."""
    own = [*(metric.declared.tags if metric.declared else ()), *(t for row in metric.rows.values() for t in row.tags)]
    attached = experiment.secondary_metric_tags if metric.section == "secondary_metrics" and not metric.declared else ()
    return any(map(_says_guardrail, own)) or (bool(attached) and all(map(_says_guardrail, attached)))


def _says_guardrail(tag: str) -> bool:
    return "guardrail" in _spoken(tag).replace(" ", "")


def _kind(metric: Measured) -> Kind:
    """Statsig's types mostly name where a metric comes from, so the figures have to tell."""
    name, rows = _spoken(metric.name), metric.rows.values()
    if "percentile" in metric.type or re.search(r"\b(p\d\d|median)\b", name):
        return "quantile"
    means = [mean for row in rows for mean in (row.control_mean, row.test_mean) if mean is not None]
    is_share = _SHARE_NAME.search(name) or metric.type in _SHARE_TYPES or any(map(_is_binomial, rows))
    if is_share and all(0 <= mean <= 1 for mean in means):
        return "proportion"
    return "ratio" if metric.type in ("ratio", "composite") else "mean"


def _is_binomial(row: Row) -> bool:
    mean, error, units = row.control_mean, row.control_std, row.control_units
    if not (mean and error and units and 0 < mean < 1):
        return False
    return _BINOMIAL_RATIOS[0] <= error**2 * units / (mean * (1 - mean)) <= _BINOMIAL_RATIOS[1]
