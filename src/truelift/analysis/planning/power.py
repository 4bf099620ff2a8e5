"""From what is known of each metric to the size, the detectable effect or the power of an experiment."""

import math
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from truelift import wording
from truelift.analysis.planning.sheet import Sheet, as_ratio
from truelift.errors import TrueliftError, listing
from truelift.results import Record
from truelift.spec.metrics import Kind
from truelift.spec.planning import Figures, PowerQuestion
from truelift.stats.power import Baseline, Design

Unknown = Literal["units", "effect", "power"]

_USUAL_POWER = 0.8
_ENOUGH = 10


class MetricPower(Record):
    """What cannot be computed is null, with a note."""

    metric: str
    kind: Kind
    baseline: float | None = Field(description="The metric's value in control.")
    sd: float | None = Field(description="An arm's standard error times the root of its units, after CUPED.")
    alpha: float = Field(description="Of one comparison, after allowing for the others in its family.")
    diff: float | None = None
    lift: float | None = None
    power: float | None = None
    units: int | None = Field(None, description="To enrol, in all arms together.")
    arms: dict[str, int] | None = None
    clusters: int | None = None
    days: int | None = Field(None, description="Of enrolment.")
    days_to_wait: int = Field(0, description="After enrolment, until the last window closes.")
    note: str | None = None


class Power(Sheet):
    """What `truelift power` answers."""

    solved_for: Unknown
    alpha: float
    split: dict[str, float]
    units_per_day: float | None
    metrics: list[MetricPower]

    def headline(self) -> str:
        what = {"units": "Sample size", "effect": "Detectable effect", "power": "Power"}[self.solved_for]
        return f"{what} of a two-sided test at alpha {wording.setting(self.alpha)}, split {as_ratio(self.split)}"

    def table(self) -> list[dict[str, str]]:
        rows = [_cells(row) for row in self.metrics]
        shown = [heading for heading in rows[0] if any(row[heading] != wording.UNKNOWN for row in rows)]
        return [{heading: row[heading] for heading in shown} for row in rows]


@dataclass(frozen=True)
class Known:
    """One metric, as stated or as measured."""

    name: str
    kind: Kind
    baseline: Baseline
    family: int = 1  # the metrics that are corrected together with it
    direction: int = 1  # -1 where lower is better
    units_each: float = 1.0  # enrolled units for each independent one that counts
    days_to_wait: int = 0
    is_part: bool = False  # of a ratio


@dataclass(frozen=True)
class Ground:
    """All that a plan rests on."""

    metrics: list[Known]
    alpha: float
    textbook: bool
    split: dict[str, float] = field(default_factory=lambda: {"control": 0.5, "treatment": 0.5})
    clustered: bool = False
    units: int | None = None
    units_per_day: float | None = None
    planned_effect: float | None = None
    notes: tuple[str, ...] = ()


def stated(figures: Figures) -> Ground:
    if figures.rate:
        known = Known("rate", "proportion", Baseline(figures.rate, figures.rate * (1 - figures.rate), "rate"))
    else:
        known = Known("mean", "mean", Baseline(figures.mean or 0.0, (figures.sd or 0.0) ** 2))
    return Ground([known], figures.alpha, textbook=figures.test == "welch")


def plan_power(ground: Ground, question: PowerQuestion) -> Power:
    return _Planner(ground, question).answer()


class _Planner:
    def __init__(self, ground: Ground, question: PowerQuestion) -> None:
        self._ground, self._question = ground, question
        self._split = question.allocation(next(iter(ground.split))) or ground.split
        self._per_day = question.units_per_day or ground.units_per_day
        self._power = question.power or _USUAL_POWER
        self._refuse_open_questions()
        self._units = round(question.days * self._per_day) if question.days and self._per_day else question.units
        if question.has_size:
            self._unknown: Unknown = "power" if question.has_effect else "effect"
        elif question.has_effect or ground.planned_effect:
            self._unknown = "units"
        else:
            self._unknown, self._units = "effect", ground.units

    def answer(self) -> Power:
        wholes = [known for known in self._ground.metrics if not (known.is_part and self._question.diff)]
        if self._question.diff and len(wholes) > 1:
            names = listing(known.name for known in self._ground.metrics)
            raise TrueliftError(f"A `diff` is in one metric's units. Pick one of {names} with --metric, or use --lift.")
        rows = [self._row(known) for known in wholes]
        return Power(
            solved_for=self._unknown,
            alpha=self._ground.alpha,
            split=self._split,
            units_per_day=self._per_day,
            metrics=rows,
            notes=[*(f"{row.metric}: {row.note}" for row in rows if row.note), *self._notes(rows)],
        )

    def _refuse_open_questions(self) -> None:
        question = self._question
        if question.days and not self._per_day:
            raise TrueliftError("To turn days into units, pass --units-per-day, or name the data's time column.")
        if not (question.has_effect or question.has_size or self._ground.units):
            raise TrueliftError("Pass the effect to find (--lift 5%, or --diff), or the size (--units, or --days).")
        if self._power <= self._ground.alpha:
            raise TrueliftError("`power` must be above `alpha`, which a test reaches with no effect. Try 80%.")

    def _row(self, known: Known) -> MetricPower:
        baseline, (control, *treatments) = known.baseline, self._split.values()
        alpha = self._ground.alpha / (known.family * len(treatments))
        row = MetricPower(
            metric=known.name,
            kind=known.kind,
            baseline=_finite(baseline.value),
            sd=_finite(math.sqrt(baseline.variance * known.units_each)),
            alpha=alpha,
            days_to_wait=known.days_to_wait,
        )
        design = Design(baseline, control, min(treatments), alpha, self._ground.textbook)
        row.note = self._obstacle(known, design) or self._solve(row, known, design)
        return row

    def _diff(self, known: Known) -> float:
        lift = self._question.lift or known.direction * (self._ground.planned_effect or 0)
        return self._question.diff or lift * abs(known.baseline.value)

    def _obstacle(self, known: Known, design: Design) -> str | None:
        baseline = known.baseline
        if math.isnan(baseline.value + baseline.variance):
            return "Control has too few values, or too few closed windows, to tell how much it varies."
        if not baseline.variance:
            return "Control's values do not vary" + " around this quantile" * (known.kind == "quantile") + "."
        if self._units is not None and self._units / known.units_each < design.fewest:
            return "An arm would be too small for a test."
        if self._unknown == "effect":
            return None
        if not (diff := self._diff(known)):
            return "The baseline is 0, so there is no relative lift. Give the effect as --diff."
        if abs(diff) > baseline.room(diff):
            return f"This effect would take it {'past 100%' if diff > 0 else 'below 0'}. Write 5% as 5% or 0.05."
        return None

    def _solve(self, row: MetricPower, known: Known, design: Design) -> str | None:
        """Fill in the row, and return its note."""
        diff, units = self._diff(known), self._units
        if units is None:
            if math.isnan(n := design.units_for(diff, self._power)):
                return "No number of units is enough to find so small an effect."
            row.arms = {arm: math.ceil(n * known.units_each * share) for arm, share in self._split.items()}
            units = sum(row.arms.values())
        else:
            n = units / known.units_each
            row.arms = {arm: round(units * share) for arm, share in self._split.items()}
        row.units, row.days = units, self._days(units)
        row.clusters = math.ceil(n) if self._ground.clustered else None
        if self._unknown == "effect" and math.isnan(diff := design.detectable(n, self._power, known.direction)):
            return "No effect is large enough to find among so few units."
        value = known.baseline.value
        row.diff, row.lift = diff, diff / abs(value) if value else None
        row.power = design.power(n, diff) if self._unknown == "power" else self._power
        return self._caution(known, n * min(self._split.values()))

    def _days(self, units: int) -> int | None:
        return self._question.days or (math.ceil(round(units / self._per_day, 6)) if self._per_day else None)

    def _caution(self, known: Known, in_smallest_arm: float) -> str | None:
        rate = known.baseline.value
        if known.kind == "proportion" and in_smallest_arm * known.units_each * min(rate, 1 - rate) < _ENOUGH:
            return f"An arm would expect fewer than {_ENOUGH} events, so these figures are rough."
        if self._ground.clustered and in_smallest_arm < _ENOUGH:
            return f"An arm would have fewer than {_ENOUGH} clusters, so these figures are rough."
        return None

    def _notes(self, rows: list[MetricPower]) -> list[str]:
        notes = list(self._ground.notes)
        if self._per_day:
            notes.append(
                f"Days assume {wording.amount(self._per_day, digits=3)} new units a day, in all arms together."
            )
        if any(row.alpha < self._ground.alpha for row in rows):
            notes.append("Alpha is shared among the arms and metrics that are corrected together (Bonferroni).")
        if len(set(list(self._split.values())[1:])) > 1:
            notes.append("The figures are for the smallest treatment.")
        return [*notes, "The figures are for one look, at the planned end."]


def _cells(row: MetricPower) -> dict[str, str]:
    def count(value: int | None) -> str:
        return f"{value:,}" if value else wording.UNKNOWN

    def in_units(value: float | None, suffix: str, *, signed: bool = False) -> str:
        if value is None or row.kind != "proportion":
            return wording.amount(value, signed=signed)
        return wording.amount(100 * value, signed=signed, digits=3) + suffix

    return {
        "Metric": row.metric,
        "Baseline": in_units(row.baseline, "%"),
        "Lift": wording.percent(row.lift, signed=True),
        "Difference": in_units(row.diff, " pp", signed=True),
        "Power": wording.chance(row.power),
        "Units": count(row.units),
        "Smallest arm": count((row.arms and min(row.arms.values())) or None),
        "Clusters": count(row.clusters),
        "Days to enrol": count(row.days),
        "Then wait": f"{row.days_to_wait}d" if row.days_to_wait else wording.UNKNOWN,
    }


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
