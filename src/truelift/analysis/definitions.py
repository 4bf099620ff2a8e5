"""Say in words what each metric measures."""

from truelift.spec import Metric, Spec
from truelift.spec.metrics import Kind
from truelift.spec.values import spell_duration


def define(spec: Spec, name: str, kind: Kind) -> str:
    metric, (part, *_) = spec.metrics[name], spec.parts(name)
    if kind == "ratio":
        return f"Total {metric.numerator} over total {metric.denominator}."
    clauses = [_what(part, kind) + _when(part)]
    if part.cap:
        clauses.append(f"capped at the {part.cap:g} quantile of non-zero values")
    if part.missing and part.value:
        clauses.append("empty values count as zero" if part.missing == "zero" else "empty values are left out")
    return "; ".join(clauses) + "."


def _what(metric: Metric, kind: Kind) -> str:
    if kind == "proportion":
        if not metric.source:
            return f"Share of units with {metric.value}"
        return f"Share of units with a row in {metric.source}" + (f" where {metric.value} > 0" if metric.value else "")
    statistic = "Mean" if kind == "mean" else f"The {metric.q:g} quantile of"
    if metric.per_event:
        return f"{statistic} {metric.value} over the rows of {metric.source}"
    if not metric.source:
        return f"{statistic} {metric.value} per unit"
    return f"{statistic} {f'total {metric.value}' if metric.value else 'number of rows'} in {metric.source} per unit"


def _when(metric: Metric) -> str:
    if not metric.source:
        return ""
    since = f"{spell_duration(metric.delay)} after first exposure" if metric.delay else "first exposure"
    return f", in the {spell_duration(metric.window)} from {since}" if metric.window else f", from {since} on"
