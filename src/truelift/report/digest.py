"""Results in small pieces for a model to quote, with no figure left for it to work out."""

from typing import TYPE_CHECKING, Any, Literal

from truelift import display, wording
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.report import summary
from truelift.results import Comparison, Results

if TYPE_CHECKING:
    from truelift.claims.strict.rules import Checked

Entry = dict[str, Any]
Part = Literal["comparisons", "segments", "checks", "metrics"]


def overview(results: Results) -> Entry:
    decisions = [
        {"action": answer.action, "title": answer.title, "why": [" ".join(why).strip() for why in answer.findings]}
        for answer in summary.answers(results).values()
    ]
    return {
        "id": results.id,
        "control": results.control,
        "scope": summary.scope(results),
        "excluded": results.excluded.model_dump(exclude_defaults=True),
        "decisions": decisions,
        "health": summary.health(results),
        "problems": [check.model_dump(exclude={"values"}) for check in results.problems],
        "caveats": summary.caveats(results),
        "segments": [summary.about_segments(results, column) for column in results.segments],
    }


def rows(results: Results, part: Part, metric: str | None) -> list[Entry]:
    if metric is not None and metric not in results.metrics:
        raise TrueliftError(f"There is no metric {quoted(metric)}. {suggestion(metric, results.metrics)}")
    if part == "checks":
        return [check.model_dump(exclude={"values"}) for check in results.checks]
    names = [name for name in results.metrics if metric in (None, name)]
    if part == "metrics":
        return [{"metric": name} | results.metrics[name].model_dump(exclude_defaults=True) for name in names]
    wanted = (row for row in results.comparisons if row.metric in names and bool(row.segment) == (part == "segments"))
    return [_comparison(results, row) for row in wanted]


def how_to_read(results: Results, part: Part) -> Entry:
    if part not in ("comparisons", "segments"):
        return {}
    level = display.level(results)
    notes = [
        *[display.INVALID] * display.is_invalid(results),
        f"`credible` is the {level} credible interval of `change`, and `confidence` its {level} "
        f"{display.confidence_kind(results)} interval. `control` and `treatment` are raw, and `change` is adjusted.",
        *["Segments never decide."] * (part == "segments"),
    ]
    return {"notes": notes}


def faults(checked: "Checked") -> Entry:
    """What a writer has to mend."""
    claims = [f"Line {c.line}, “{c.quote}”: {c.message}" for c in checked.claims if c.status != "verified"]
    rules = [finding.message for finding in checked.findings if finding.status == "fail"]
    return {"verdict": checked.verdict, "problems": [*claims, *rules]}


def _comparison(results: Results, row: Comparison) -> Entry:
    figures = display.Figures(results, row)
    empty = {"control": row.control.missing, "treatment": row.treatment.missing}  # their sum is not in the results
    entry = {
        "metric": row.metric,
        "role": figures.metric.role,
        "better": figures.metric.better,
        "variant": row.variant,
        "segment": row.segment,
        "control": figures.value(row.control.value),
        "treatment": figures.value(row.treatment.value),
        "units": {"control": row.control.n, "treatment": row.treatment.n},
        "empty_values": empty if any(empty.values()) else None,
        "difference": figures.difference(row.diff.estimate if row.diff else None),
        "change": figures.change,
        "before_prior": figures.before_prior,
        "credible": figures.credible,
        "confidence": figures.confidence,
        "chance_to_win": wording.chance(row.chance_to_win),
        "p_adjusted": wording.p_value(row.p_adjusted),
        "verdict": figures.state,
        "remarks": figures.remarks,
    }
    return {key: value for key, value in entry.items() if value}
