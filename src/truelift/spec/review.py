"""What a team declares for its reviews: the glossary, the policy, and who should have been exposed."""

from collections.abc import Mapping
from datetime import datetime, time
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from truelift.documents import Section, validated
from truelift.spec.tables import Units
from truelift.spec.values import AnyCase, Filled, Names, Share, When

Platform = Literal["web", "mobile", "both"]
Audience = Literal["onboarding", "existing_users"]
Fraction = Annotated[Share, Field(gt=0, le=1)]
Days = Annotated[int, Field(ge=1, le=3650)]


class Term(Section):
    """What one metric means to this team."""

    meaning: str | None = None
    aliases: Names = ()
    better: Annotated[Literal["higher", "lower"], AnyCase] | None = None
    top_line: bool = False
    guardrail: bool = False  # for a platform, which has no list of them
    moves_with: Names = ()
    takes_from: Names = ()  # metrics that this one may gain at the cost of
    measures: Annotated[Literal["revenue", "retention", "other"], AnyCase] | None = None  # default: from the name
    horizon: Annotated[Literal["short", "long"], AnyCase] | None = None
    matures_after: Days | None = None  # days before a unit has a value


class Policy(Section):
    """The thresholds of a review."""

    min_days: Days = 14
    min_retention_days: Days = 30
    min_power: Fraction = 0.8
    max_points_off: Annotated[float, Field(gt=0)] = 2
    max_share_off: Fraction = 0.05
    max_missing: Annotated[Share, Field(ge=0, le=1)] = 0.05
    min_exposed: Fraction = 0.95
    max_gap_days: Days = 2
    max_total_off: Fraction = 0.05
    max_projection_off: Fraction = 0.1


class Eligible(Units):
    """Who should have been exposed: a row for each sign-up, or for each time that a unit was active."""

    time: Filled
    platform: Filled | None = None
    version: Filled | None = None


class Declared(Section):
    """An experiment's classification, where the team gives it instead of the code and the targeting rules."""

    type: Annotated[Audience, AnyCase] | None = None
    platform: Annotated[Platform, AnyCase] | None = None
    version: Filled | None = None


class Step(Section):
    """The share of eligible units that enter the experiment, from some day on."""

    begins: When | None = Field(None, alias="from")
    share: Annotated[Share, Field(ge=0, le=1)]


def _as_steps(allocation: Any) -> Any:
    return allocation if isinstance(allocation, list | tuple) else [{"share": allocation}]


def _in_order(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    days_or_times = [step.begins or datetime.min for step in steps]
    moments = [at if isinstance(at, datetime) else datetime.combine(at, time()) for at in days_or_times]
    as_written = [moment.replace(tzinfo=None) for moment in moments]
    if as_written != sorted(set(as_written)):
        raise ValueError("Each step after the first needs a `from` date, in rising order.")
    return steps


Allocation = Annotated[tuple[Step, ...], BeforeValidator(_as_steps), Field(min_length=1), AfterValidator(_in_order)]


class Settings(Section):
    """The keys of a spec that a review can use without the data."""

    planned_effect: Annotated[Share, Field(gt=0)] | None = None
    allocation: Allocation | None = None
    classification: Declared | None = None
    glossary: dict[str, Term] | None = None
    policy: Policy | None = None

    def over(self, inherited: "Settings") -> "Settings":
        return inherited.model_copy(update={key: value for key, value in self if value is not None})


def settings_in(spec: Mapping[str, Any], source: object) -> Settings:
    return validated(Settings, {key: spec[key] for key in Settings.model_fields if key in spec}, source)
