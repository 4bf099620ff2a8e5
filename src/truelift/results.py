"""The evidence: what an analysis found, and all that a reader needs to check it."""

import math
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from truelift import display
from truelift.collector import uncollected
from truelift.documents import read_json, refuse_newer, validated
from truelift.errors import TrueliftError, quoted
from truelift.spec import Spec
from truelift.spec.metrics import Kind

FORMAT = 1
FILE_NAME = "results.json"
PAGE_NAME = "report.html"
_MOST_UNITS = 10**30
_MOST_INDENTED = 10_000  # comparisons; nobody reads more by eye, and the indents are a third of the file

Verdict = Literal["better", "worse", "inconclusive", "no_data"]
Action = Literal["ship", "do_not_ship", "keep_running", "inconclusive", "invalid"]
Status = Literal["pass", "warn", "fail", "skipped"]


def results_file(path: Path) -> Path:
    return path / FILE_NAME if path.is_dir() else path


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Interval(Record):
    """An estimate and its interval at level 1 - alpha. An end that is unbounded or unknown is null."""

    estimate: float
    low: float | None = None
    high: float | None = None


class ArmValue(Record):
    """One arm's raw figures for one metric."""

    n: int = Field(description="Units that the figures rest on.")
    value: float | None = Field(description="The mean, rate, ratio or quantile, with no adjustment.")
    standard_error: float | None = None
    clusters: int | None = None
    open_windows: int = Field(0, description="Units left out because their window had not closed.")
    missing: int = Field(0, description="Units with an empty value, dropped or counted as zero.")
    beta: tuple[float, float] | None = Field(None, description="A plain proportion's Beta posterior.")


class Credible(Record):
    """The posterior's median and equal-tailed credible interval."""

    diff: Interval
    lift: Interval | None


class Basis(Record):
    """All that a test needs, so that another alpha or correction needs no data."""

    diff: float | None
    variance: float | None
    df: float | None = Field(description="Satterthwaite's degrees of freedom.")
    skew: float | None = Field(description="Of diff, if both arms had one distribution.")
    base: float | None = Field(description="The control value.")
    base_variance: float | None
    covariance: float | None = Field(description="Of diff and base.")
    pooled_ratio: float | None = Field(description="The variance if both arms had one distribution, over `variance`.")


class Comparison(Record):
    """One treatment against control on one metric, overall or in one segment."""

    metric: str
    variant: str
    segment: dict[str, str | None] | None = None
    control: ArmValue
    treatment: ArmValue
    diff: Interval | None = Field(description="The adjusted effect, with its confidence interval.")
    lift: Interval | None = Field(description="diff / |control value|, with Fieller's interval.")
    standard_error: float | None = Field(description="Of diff.")
    p_value: float | None
    p_adjusted: float | None = Field(description="Corrected within the comparison's family.")
    credible: Credible | None
    chance_to_win: float | None = Field(description="The posterior chance that the treatment is better.")
    expected_loss: float | None = Field(description="Of choosing the treatment, in the metric's own units.")
    verdict: Verdict
    note: str | None = None
    within_margin: bool | None = Field(None, description="Whether a guardrail's margin is proven.")
    variance_reduction: float | None = Field(None, description="The share of variance that CUPED removed.")
    basis: Basis | None = None

    def as_row(self) -> dict[str, Any]:
        column, value = next(iter((self.segment or {}).items()), (None, None))
        row: dict[str, Any] = {
            "metric": self.metric,
            "variant": self.variant,
            "segment": column,
            "segment_value": value,
        }
        for name, arm in (("control", self.control), ("treatment", self.treatment)):
            row |= {name: arm.value, f"{name}_n": arm.n}
        for name, bounds in (("diff", self.diff), ("lift", self.lift)):
            figures = (bounds.estimate, bounds.low, bounds.high) if bounds else (None, None, None)
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))
        return row | self.model_dump(
            include={"p_value", "p_adjusted", "chance_to_win", "expected_loss", "verdict", "note"}
        )


class Check(Record):
    """One health check."""

    id: str
    status: Status
    message: str
    values: dict[str, Any] = Field(default_factory=dict)


class Decision(Record):
    action: Action
    reasons: list[str]


class Excluded(Record):
    """What was left out of every metric: rows for no_arm, no_unit and no_time, else units."""

    multiple_arms: int = 0
    no_arm: int = 0
    spammers: int = 0
    unknown_arm: int = 0
    no_unit: int = 0
    no_time: int = 0
    no_cluster: int = 0


class MetricSummary(Record):
    """What a metric is, as it was measured."""

    kind: Kind
    role: Literal["primary", "guardrail", "other"]
    better: Literal["higher", "lower"]
    definition: str
    aliases: list[str] = Field(default_factory=list)
    margin: float | None = None
    cuped: bool = Field(False, description="Whether values from before the experiment adjust the effect.")
    cap: float | None = Field(None, description="The value that units were capped at.")
    prior: tuple[float, float] | None = Field(None, description="Mean and sd of the normal prior on lift.")


class Dates(Record):
    """Days are in `timezone`."""

    timezone: str
    first_exposure: date | None
    last_exposure: date | None
    as_of: datetime | None = Field(description="The last instant that the data covers.")
    planned_end: date | None
    finished: bool = Field(description="False while verdicts come from always-valid intervals.")


class Series(Record):
    """The effect among all units first exposed up to each day, with confidence intervals."""

    metric: str
    variant: str
    days: list[date]
    diff: list[Interval | None]
    lift: list[Interval | None]
    units: list[tuple[int, int]] = Field(description="In control and in the treatment.")
    bases: list[Basis]


class SegmentTest(Record):
    """Whether the effect really differs between the values of one segment column."""

    metric: str
    variant: str
    column: str
    p_value: float
    p_adjusted: float


class ArmMoments(Record):
    """The aggregates behind one arm's overall figures in one period. Covariances divide by n."""

    metric: str
    arm: str
    period: int
    n: int = Field(description="Units, or clusters where there are any.")
    variables: list[str]
    mean: list[float]
    covariance: list[list[float]]
    third: list[list[list[float]]] | None = Field(description="Central; measured when arms differ in size.")


class Statement(Record):
    purpose: str
    sql: str


class Results(Record):
    """The contents of results.json."""

    format: Literal[1] = 1
    id: str
    control: str
    arms: dict[str, int] = Field(description="Units analyzed in each arm.")
    excluded: Excluded
    checks: list[Check]
    comparisons: list[Comparison]
    decision: dict[str, Decision]
    alpha: float
    metrics: dict[str, MetricSummary]
    dates: Dates
    segment_tests: list[SegmentTest] = Field(default_factory=list)
    with_spammers: list[Comparison] = Field(
        default_factory=list, description="The overall comparisons had spammers been kept as they are."
    )
    series: list[Series] = Field(default_factory=list)
    moments: list[ArmMoments] = Field(default_factory=list)
    spec: dict[str, Any] = Field(description="The spec with `extends` and options resolved.")
    spec_folder: str | None = Field(
        None, description="What the spec's paths start from, relative to this file. Null for a data frame."
    )
    segment_columns: list[str] = Field(default_factory=list, description="Columns that could be segments.")
    sql: list[Statement] = Field(default_factory=list)
    versions: dict[str, str] = Field(default_factory=dict)

    @property
    def overall(self) -> list[Comparison]:
        """The comparisons that are not of a segment."""
        return [comparison for comparison in self.comparisons if comparison.segment is None]

    @property
    def segments(self) -> list[str]:
        """The columns that the comparisons are broken down by."""
        return list(dict.fromkeys(column for row in self.comparisons for column in row.segment or ()))

    @property
    def problems(self) -> list[Check]:
        """The checks that failed, then those that warn."""
        return [check for status in ("fail", "warn") for check in self.checks if check.status == status]

    def in_segments(self, metric: str, column: str) -> list[Comparison]:
        return [row for row in self.comparisons if row.metric == metric and column in (row.segment or ())]

    def to_json(self) -> str:
        return self.model_dump_json(indent=1 if len(self.comparisons) <= _MOST_INDENTED else None) + "\n"

    @classmethod
    @uncollected()
    def load(cls, path: str | Path) -> "Results":
        """Read a results.json, or the one in a folder."""
        file = results_file(Path(path))
        document = read_json(file)
        refuse_newer(document, FORMAT, file)
        results = validated(cls, document, f"{file} is not a truelift results file")
        results.require_whole(file)
        return results

    def require_whole(self, source: object) -> None:
        """Refuse stored results whose parts do not fit together, as an edit by hand may leave them."""
        if fault := next(self._faults(), None):
            raise TrueliftError(f"{source} is damaged: {fault}. Run `truelift analyze` again.")
        if "exposures" in self.spec:  # a platform's results have only some of a spec's keys
            validated(Spec, self.spec, f"The spec in {source} is damaged")

    def _faults(self) -> Iterator[str]:
        rows: list[Comparison | Series | SegmentTest] = [*self.comparisons, *self.with_spammers, *self.series]
        rows += self.segment_tests
        for key, known, named in (
            ("metrics", self.metrics, [row.metric for row in rows]),
            ("decision", self.decision, [row.variant for row in rows]),
            ("arms", self.arms, [self.control, *self.decision]),
        ):
            yield from (f"`{key}` lacks {quoted(name)}" for name in named if name not in known)
        if "exposures" in self.spec and not self.overall:
            yield "it has no comparisons"
        if not all(0 < share < 1 for share in (self.alpha, *(one.margin or 0.5 for one in self.metrics.values()))):
            yield "`alpha` or a `margin` is not between 0 and 1"
        sizes = [arm.n for row in self.comparisons for arm in (row.control, row.treatment)]
        if not all(0 <= size <= _MOST_UNITS for size in (*self.arms.values(), *dict(self.excluded).values(), *sizes)):
            yield "a count of units is out of range"
        if any((row.standard_error or 0) < 0 for row in (*self.comparisons, *self.with_spammers)):
            yield "a standard error is negative"
        drawn = [part for row in (*self.comparisons, *self.with_spammers) for part in (row.diff, row.lift)]
        drawn += [part for one in self.series for part in (*one.diff, *one.lift)]
        if not all(math.isfinite(part.estimate + (part.low or 0) + (part.high or 0)) for part in drawn if part):
            yield "an interval is out of range"
        for one in self.series:
            if len({len(one.days), len(one.diff), len(one.lift), len(one.units), len(one.bases)}) > 1:
                yield f"the series of {quoted(one.metric)} has lists of different lengths"

    def rows(self) -> list[dict[str, Any]]:
        """The comparisons as flat rows of numbers, for `pandas.DataFrame(results.rows())`."""
        return [row.as_row() for row in self.comparisons]

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def __str__(self) -> str:
        return display.as_text(self)

    def __repr__(self) -> str:
        decisions = ", ".join(f"{arm}: {decision.action}" for arm, decision in self.decision.items())
        return f"<Results {self.id!r} ({decisions}), {len(self.comparisons)} comparisons>"
