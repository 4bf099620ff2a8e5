"""An experiment's whole spec, and the rules that tie its parts together."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from truelift.documents import Section
from truelift.errors import quoted, suggestion
from truelift.spec.address import Address
from truelift.spec.metrics import Metric, Missing
from truelift.spec.review import Eligible, Settings
from truelift.spec.tables import Exposures, Source, Spammers, Units
from truelift.spec.values import (
    Alpha,
    AnyCase,
    ArmName,
    Correction,
    Filled,
    Names,
    Share,
    Weight,
    When,
    Window,
    Zone,
    parse_split,
)

MAX_ARMS = 50
MAX_METRICS = 500
MAX_SEGMENTS = 50

Role = Literal["primary", "guardrail", "other"]
Test = Literal["skew_corrected", "welch"]


def _someone_gets_units(split: dict[str, float]) -> dict[str, float]:
    if not any(split.values()):
        raise ValueError("give each arm its share, like {control: 50, new: 50}.")
    return split


def _one_scale(split: Any) -> Any:
    """Beside 50%, a bare 50 would be a hundred times as much."""
    shares = [str(share).strip() for share in split.values()] if isinstance(split, dict) else []
    if len({share.endswith("%") for share in shares if share != "0"}) > 1:
        raise ValueError("write every share with a % sign, or none.")
    return split


Split = Annotated[
    dict[ArmName, Annotated[Weight, Field(ge=0, le=1e60)]],
    BeforeValidator(_one_scale),
    AfterValidator(_someone_gets_units),
]


class Period(Section):
    """A stretch of time with one allocation. A plain `split` is one period with no beginning."""

    begins: When | None = Field(None, alias="from")
    split: Split


def _as_periods(split: Any) -> Any:
    return [{"split": parse_split(split)}] if isinstance(split, dict | str) else split


class Prior(Section):
    """A normal prior on lift: stated, or fitted from the `results.json` files under a folder."""

    mean: Share = 0.0
    sd: Annotated[Share, Field(gt=0)] | None = None
    folder: str | None = Field(None, alias="from")

    @model_validator(mode="after")
    def _stated_or_fitted(self) -> Self:
        if (self.sd is None) == (self.folder is None) or (self.folder and self.mean):
            raise ValueError("give either `sd` (and `mean`), or `from: FOLDER` of past results.")
        return self


def _valid_address(text: Any) -> Any:
    Address.parse(text)
    return text


class Spec(Settings):
    id: Filled
    exposures: Exposures
    control: ArmName
    warehouse: Annotated[str, BeforeValidator(_valid_address)] | None = Field(None, repr=False)
    timeout: Window | None = None
    units: Units | None = None
    split: Annotated[tuple[Period, ...], BeforeValidator(_as_periods)] = ()
    start: When | None = None
    end: When | None = None
    as_of: When | None = None
    timezone: Zone = "UTC"
    window: Window | None = None
    lookback: Window | None = None
    sources: dict[str, Source] = Field(default_factory=dict)
    metrics: dict[str, Metric] = Field(default_factory=dict, max_length=MAX_METRICS)
    all_columns: bool = False  # every number column with no other role is a metric too
    missing: Missing | None = None
    primary: Names = ()
    guardrails: Names = ()
    segments: Annotated[Names, Field(max_length=MAX_SEGMENTS)] = ()
    cluster: Filled | None = None
    spammers: Spammers | None = None
    alpha: Alpha = 0.05
    test: Annotated[Test, AnyCase] = "skew_corrected"
    correction: Annotated[Correction, AnyCase] = "holm"
    prior: Prior | None = None
    eligible: Eligible | None = None

    @property
    def address(self) -> Address | None:
        return Address.parse(self.warehouse) if self.warehouse else None

    @property
    def zone(self) -> tzinfo:
        if self.timezone == "UTC":
            return UTC
        from zoneinfo import ZoneInfo

        return ZoneInfo(self.timezone)

    def first_instant(self, when: date) -> datetime:
        """When a date or time of the spec begins, in UTC with no zone attached."""
        moment = when if isinstance(when, datetime) else datetime.combine(when, time())
        return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC).replace(tzinfo=None)

    def instant_after(self, when: date) -> datetime:
        """The first instant that `when` no longer covers: a date covers its whole day."""
        step = timedelta(microseconds=1) if isinstance(when, datetime) else timedelta(days=1)
        return self.first_instant(when + step)

    def role(self, metric: str) -> Role:
        if metric in self.guardrails:
            return "guardrail"
        return "primary" if metric in self.primary or not self.primary else "other"

    def parts(self, name: str) -> list[Metric]:
        """What is measured per unit (a ratio's two parts, or the metric itself), with defaults filled in."""
        metric = self.metrics[name]
        names = [part for part in (metric.numerator, metric.denominator) if part] or [name]
        return [
            part.model_copy(
                update={
                    "window": metric.window or part.window or self.window,
                    "delay": part.delay if metric.delay is None else metric.delay,
                    "missing": part.missing or self.missing,
                }
            )
            for part in (self.metrics[part_name] for part_name in names)
        ]

    @property
    def used_sources(self) -> dict[str, Source]:
        """A team's file may list sources that this experiment never reads."""
        used = {metric.source for metric in self.metrics.values()} | {self.spammers and self.spammers.source}
        return {name: source for name, source in self.sources.items() if name in used}

    def as_document(self) -> dict[str, Any]:
        """The spec as plain data that validates to the same spec."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def public_document(self) -> dict[str, Any]:
        """As it may be stored: without any secret that was typed into the address."""
        return self.as_document() | ({"warehouse": self.address.public} if self.address else {})

    @model_validator(mode="after")
    def _glossary_sets_direction(self) -> Self:
        """Otherwise the analysis would call a rise a win where the team's own glossary does not."""
        for name, term in (self.glossary or {}).items():
            if (metric := self.metrics.get(name)) and term.better not in (None, metric.better):
                if "better" in metric.model_fields_set:
                    raise ValueError(f"the metric {quoted(name)} and the glossary disagree on `better`. Keep one.")
                self.metrics[name] = metric.model_copy(update={"better": term.better})
        return self

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        _require_known("`primary`", self.primary, "metric", self.metrics)
        _require_known("`guardrails`", self.guardrails, "metric", self.metrics)
        _require_known("`spammers`", [self.spammers and self.spammers.source], "source", self.sources)
        summable = [name for name, metric in self.metrics.items() if metric.kind not in ("ratio", "quantile")]
        for name, metric in self.metrics.items():
            place = f"the metric {quoted(name)}"
            _require_known(place, [metric.source], "source", self.sources)
            _require_known(place, [metric.numerator, metric.denominator], "mean or proportion", summable)
            if metric.margin and name not in self.guardrails:
                raise ValueError(f"{place} has a `margin`, so list it under `guardrails`.")
        if both := [name for name in self.primary if name in self.guardrails]:
            raise ValueError(f"{quoted(both[0])} is under both `primary` and `guardrails`. Keep one.")
        return self

    @model_validator(mode="after")
    def _dates_are_in_order(self) -> Self:
        for key, later in (("end", self.end), ("as_of", self.as_of)):
            if self.start and later and self.instant_after(later) <= self.first_instant(self.start):
                raise ValueError(f"`{key}` ({later}) is before `start` ({self.start}). Correct one of them.")
        if len(self.split) > 1:
            begins = [self.first_instant(period.begins) for period in self.split if period.begins]
            if len(begins) < len(self.split) or begins != sorted(set(begins)):
                raise ValueError("each period of `split` needs a `from` date, in rising order.")
            if not self.exposures.time:
                raise ValueError("a `split` with periods needs `exposures.time`.")
        return self

    @model_validator(mode="after")
    def _tables_can_be_joined(self) -> Self:
        joined = self.used_sources or self.units or (self.spammers and self.spammers.ids)
        if joined and not self.exposures.unit:
            raise ValueError("`exposures.unit` is missing. Other tables are joined to the exposures by it.")
        has_clock = self.exposures.time or self.start
        for name in self.metrics:
            for part in self.parts(name):
                timed_source = part.source and self.sources[part.source].time
                if (part.window or part.delay or timed_source) and not has_clock:
                    raise ValueError(
                        f"the metric {quoted(name)} counts from each unit's first exposure. Name the time "
                        "column (`exposures.time`, or --time), or set `start` if all were exposed at once."
                    )
                if (part.window or part.delay) and part.source and not timed_source:
                    raise ValueError(f"the metric {quoted(name)} has a window, so its source needs a `time` column.")
        return self

    @model_validator(mode="after")
    def _totals_allow_the_methods(self) -> Self:
        totals = self.exposures.count
        if totals and (self.cluster or self.spammers):
            raise ValueError("`cluster` and `spammers` need one row a unit, not rows with a `count`.")
        for name, metric in self.metrics.items():
            if totals and (metric.kind in ("ratio", "quantile") or metric.cap or metric.pre):
                raise ValueError(f"the metric {quoted(name)} needs one row a unit, not rows with a `count`.")
            if totals and metric.kind == "mean" and not metric.sd:
                raise ValueError(f"the mean {quoted(name)} needs `sd`, the column of standard deviations.")
            if metric.sd and not totals:
                raise ValueError(f"`sd` in the metric {quoted(name)} needs `exposures.count`.")
        return self


def _require_known(place: str, names: Iterable[object], what: str, known: Iterable[str]) -> None:
    for name in names:
        if isinstance(name, str) and name not in known:
            raise ValueError(f"{place} names {quoted(name)}, which is not a {what}. {suggestion(name, known)}")
