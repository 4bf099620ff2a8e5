"""What is read of Statsig's replies. Names may be in any case, and nearly every field may be absent."""

import math
from datetime import date, datetime, timedelta, timezone
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

ZONE_NAME = "Etc/GMT+8"  # POSIX turns the sign round
ZONE = timezone(timedelta(hours=-8))
_LARGEST = 1e100


def _number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and abs(number) < _LARGEST else None


def _moment(value: Any) -> datetime | None:
    milliseconds = _number(value)
    return datetime.fromtimestamp(milliseconds / 1000, ZONE) if milliseconds and 0 < milliseconds < 1e13 else None


def _day(value: Any) -> date | None:
    try:
        return date.fromisoformat(str(value)[:10])
    except ValueError:
        return None


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


Number = Annotated[float | None, BeforeValidator(_number)]
Moment = Annotated[datetime | None, BeforeValidator(_moment)]
Day = Annotated[date | None, BeforeValidator(_day)]
Text = Annotated[str, BeforeValidator(str)]
Listed = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=_folded, defer_build=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {_folded(key): value for key, value in data.items() if value is not None}


def has_field(data: Any, *names: str) -> bool:
    return isinstance(data, dict) and not {*map(_folded, data)}.isdisjoint(map(_folded, names))


def payload(reply: Any) -> Any:
    """The reply's `data`, or the reply if it is bare."""
    return reply["data"] if isinstance(reply, dict) and "data" in reply else reply


class Condition(Shape):
    type: Text = ""
    operator: Text = ""
    target_value: Annotated[tuple[Text, ...], Listed] = ()
    field: Text = ""

    @property
    def refers_to(self) -> list[tuple[str, str]]:
        """Each as ("gates" or "segments", id)."""
        outcome, _, kind = self.type.partition("_")
        if outcome not in ("passes", "fails") or kind not in ("gate", "segment"):
            return []
        return [
            ("segments", name.removeprefix("segment:")) if name.startswith("segment:") else (f"{kind}s", name)
            for name in self.target_value
        ]


class Rule(Shape):
    name: Text = ""
    pass_percentage: float = 100
    conditions: tuple[Condition, ...] = ()
    environments: Annotated[tuple[Text, ...], Listed] = ()

    @property
    def is_live(self) -> bool:
        return not self.environments or any(name.lower() in ("production", "prod") for name in self.environments)


class Gate(Shape):
    """A gate or a segment."""

    id: Text = ""
    type: Text = ""
    status: Text = ""
    is_enabled: bool = True
    rules: Annotated[tuple[Rule, ...] | None, Listed] = None

    @property
    def refers_to(self) -> list[tuple[str, str]]:
        live = [rule for rule in self.rules or () if rule.is_live]
        return [target for rule in live for condition in rule.conditions for target in condition.refers_to]


class Group(Shape):
    name: Text
    id: Text = ""
    size: Number = None
    disabled: bool = False
    is_control: bool = False
    parameter_values: dict[str, Any] = {}

    @property
    def key(self) -> str:
        """What its results are stored under."""
        return self.id or self.name


class Metric(Shape):
    name: Text
    type: Text = ""
    direction: Text = ""
    hypothesized_value: Number = None
    tags: Annotated[tuple[Text, ...], Listed] = ()


class HealthCheck(Shape):
    name: Text = ""
    description: Text = ""
    status: Text = ""
    type: Text = ""
    metadata: dict[str, Any] = {}


class Experiment(Shape):
    id: Text
    groups: tuple[Group, ...]
    status: Text = ""
    permalink: Text = ""
    start_time: Moment = None
    end_time: Moment = None
    decision_time: Moment = None
    duration: Number = None
    allocation: Number = None
    control_group_id: Text = ""
    layer_id: Text = ""
    targeting_gate_id: Text = ""
    inline_targeting_rules: tuple[Rule, ...] = ()
    inline_targeting_rules_json: Text = ""
    primary_metrics: tuple[Metric, ...] = ()
    secondary_metrics: tuple[Metric, ...] = ()
    other_metrics: tuple[Metric, ...] = ()
    secondary_metric_tags: Annotated[tuple[Text, ...], Listed] = ()
    default_confidence_interval: Number = None
    sequential_testing: bool = False
    bonferroni_correction: bool | None = None
    bonferroni_correction_per_metric: bool | None = None
    benjamini_hochberg_per_metric: bool | None = None
    benjamini_hochberg_per_variant: bool | None = None
    health_check_status: Text = ""
    health_checks: tuple[HealthCheck, ...] = ()

    @model_validator(mode="after")
    def _groups_can_be_told_apart(self) -> Self:
        if not self.groups or len({group.name for group in self.groups}) < len(self.groups):
            raise ValueError("the experiment needs groups, each with a name of its own. Name them in Statsig.")
        return self

    @property
    def confidence(self) -> float:
        level = self.default_confidence_interval
        return level if level and 50 <= level < 100 else 95

    @property
    def alpha(self) -> float:
        return (100 - self.confidence) / 100

    @property
    def marked_control(self) -> Group | None:
        by_id = [group for group in self.groups if group.id and group.id == self.control_group_id]
        by_flag = [group for group in self.groups if group.is_control]
        by_name = [group for group in self.groups if group.name.strip().lower() == "control"]
        return next(iter(by_id + by_flag + by_name), None)

    @property
    def control(self) -> Group:
        return self.marked_control or self.groups[0]

    @property
    def treatments(self) -> list[Group]:
        return [group for group in self.groups if group is not self.control]

    @property
    def split(self) -> dict[str, float]:
        """Shares that add up to 1."""
        sizes = {group.name: max(group.size or 0, 0) for group in self.groups}
        total = sum(sizes.values())
        return {name: size / total for name, size in sizes.items()} if total else {}

    @property
    def inline_gate(self) -> Gate:
        return Gate.model_validate({"rules": list(self.inline_targeting_rules)})


class Bounds(Shape):
    lower: Number = None
    upper: Number = None


class Row(Shape):
    """One metric of one treatment. `..._std` is a standard error, and `..._delta` half of an interval."""

    metric_id: Text = ""
    metric_name: Text = ""
    directionality: Text = ""
    tags: Annotated[tuple[Text, ...], Listed] = ()
    error: Text = ""
    control_mean: Number = None
    test_mean: Number = None
    control_std: Number = None
    test_std: Number = None
    control_units: Number = None
    test_units: Number = None
    absolute_change: Number = None
    value: Number = None
    percent_change: Number = None
    p_value: Number = None
    adjusted_alpha: Number = None
    confidence_interval: Bounds | None = None
    confidence_interval_delta: Number = None
    absolute_confidence_interval_delta: Number = None
    percent_confidence_interval: Bounds | None = None
    percent_confidence_interval_delta: Number = None
    sequential_testing_confidence_interval: Bounds | None = None
    sequential_testing_confidence_interval_delta: Number = None
    percent_sequential_testing_confidence_interval: Bounds | None = None
    percent_sequential_testing_confidence_interval_delta: Number = None


class Pulse(Shape):
    ds: Day = None
    primary_metrics: tuple[Row, ...] = ()
    secondary_metrics: tuple[Row, ...] = ()
    other_metrics: tuple[Row, ...] = ()

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.primary_metrics + self.secondary_metrics + self.other_metrics


class Total(Shape):
    date: Day = None
    exposures: Number = None


class GroupExposures(Shape):
    group_id: Text = ""
    group_name: Text = ""
    results: tuple[Total, ...] = ()

    def is_of(self, group: Group) -> bool:
        return self.group_id == group.id if self.group_id and group.id else self.group_name == group.name

    @cached_property
    def by_day(self) -> dict[date, int]:
        known = [(total.date, round(total.exposures)) for total in self.results if total.date and total.exposures]
        return dict(sorted(known))

    def up_to(self, day: date | None) -> int:
        return max((units for when, units in self.by_day.items() if day is None or when <= day), default=0)


class Exposures(Shape):
    groups: tuple[GroupExposures, ...] = ()

    def of(self, group: Group) -> GroupExposures | None:
        return next((series for series in self.groups if series.is_of(group)), None)

    @property
    def days(self) -> list[date]:
        """Those by which someone had been exposed."""
        return sorted({day for series in self.groups for day in series.by_day})
