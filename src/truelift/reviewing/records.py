"""What the parts of a review hand to each other."""

from datetime import date
from typing import Any, Literal

from pydantic import Field, model_validator

from truelift.results import Record, Results, Status
from truelift.spec.review import Audience, Platform

Reviewer = Literal["statistician", "data_engineer", "business_analyst"]
AllocationSource = Literal["spec", "platform", "assumed"]


class Finding(Record):
    reviewer: Reviewer
    id: str
    status: Status
    message: str
    values: dict[str, Any] = Field(default_factory=dict)


class Limit(Record):
    """What keeps some eligible units out of an experiment."""

    text: str
    field: str | None = Field(None, description="What the rule tests. Null for a share that passes.")

    @model_validator(mode="before")
    @classmethod
    def _from_wording(cls, stored: Any) -> Any:
        """Earlier bundles hold only the text."""
        if not isinstance(stored, str):
            return stored
        return {"text": stored, "field": None if stored.endswith("% passing") else stored.partition(" ")[0]}


class Targeting(Record):
    """Whom the rules let in. Null is unknown."""

    platform: Platform | None = None
    version: str | None = Field(None, description="The lowest app version.")
    apps: dict[str, str | None] = Field(
        default_factory=dict, description="The lowest version on each of iOS and Android that is let in. Null is any."
    )
    passing: float = Field(1, description="The share that passes, where it is the same under every rule.")
    limits: list[Limit] = Field(default_factory=list, description="What narrows it beyond apps, versions and that.")
    platform_evidence: list[str] = Field(default_factory=list)
    version_evidence: list[str] = Field(default_factory=list)


class Flag(Record):
    """The names by which code may read an experiment."""

    name: str
    layer: str | None = None
    parameters: list[str] = Field(default_factory=list)


class PlatformView(Record):
    """An experiment as the experiment platform has it."""

    flag: Flag
    url: str | None = None
    results: Results | None = None
    allocation: float | None = Field(None, description="Today's share of eligible units, from 0 to 1.")
    split: dict[str, float] = Field(default_factory=dict)
    planned_effect: dict[str, float] = Field(default_factory=dict, description="The planned lift, by metric.")
    targeting: Targeting = Field(default_factory=Targeting)
    exposed: dict[date, int] = Field(default_factory=dict, description="Cumulative units in all arms, by its days.")
    gaps: list[str] = Field(default_factory=list, description="Each part that could not be read, and why.")


class Mention(Record):
    """One line of a checkout."""

    checkout: str
    file: str
    line: int
    code: str = Field(description="Cut short, with anything like a key masked.")

    @property
    def place(self) -> str:
        return f"{self.checkout}/{self.file}:{self.line}"


class CallSite(Mention):
    """A `helper` only hands the answer to its callers, which are the checks. A `manual_log` logs an exposure."""

    logs_exposure: bool
    role: Literal["check", "helper", "manual_log"] = "check"
    language: str = ""
    runs_on: Literal["web", "mobile", "server"] | None = None
    scope: list[str] = Field(default_factory=list, description="The enclosing classes and functions, outermost first.")
    via: list[str] = Field(default_factory=list, description="The constants, wrappers and layer on the way.")


class CodeScan(Record):
    flag: Flag
    checkouts: list[str]
    files: int
    sites: list[CallSite]
    unfollowed: list[Mention] = Field(default_factory=list, description="Where the flag may be read in some other way.")
    unread: list[str] = Field(default_factory=list, description="What could not be scanned, each with the reason.")


class Classification(Record):
    """Null is unknown."""

    platform: Platform | None = None
    type: Audience | None = None
    version: str | None = None
    apps: dict[str, str | None] = Field(default_factory=dict, description="The targeting's, unless it is overruled.")
    evidence: dict[str, list[str]] = Field(default_factory=dict, description="For each of the three answers.")


class Day(Record):
    """Distinct units on one day, and up to it."""

    day: date
    allocation: float
    eligible: int
    exposed: int
    cumulative_eligible: int
    cumulative_exposed: int
    cumulative_unmatched: int | None = Field(None, description="Of those exposed, the units eligible on no day.")


class Reconciliation(Record):
    type: Audience
    days: list[Day]
    sql: str
    dialect: str = Field("duckdb", description="The SQL's.")
    timezone: str = Field("UTC", description="The days'.")
    allocation_from: AllocationSource = "spec"
    unapplied: list[str] = Field(default_factory=list, description="Targeting that the eligible counts leave out.")
    notes: list[str] = Field(default_factory=list, description="What the counts could not take into account.")
