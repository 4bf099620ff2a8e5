"""What each reviewer is given: its slice of the bundle, and nothing else."""

from datetime import date

from truelift.claims.recommendations import Recommendation
from truelift.claims.records import Claim
from truelift.claims.revenue.projections import Projection
from truelift.results import Check, Comparison, Record, Results
from truelift.reviewing.bundle import Source
from truelift.reviewing.reading.period import Period
from truelift.reviewing.records import Classification, CodeScan, Reconciliation, Targeting
from truelift.spec.review import Policy, Term


class Slice(Record):
    results: Results
    glossary: dict[str, Term]
    policy: Policy
    period: Period | None

    def about(self, row: Comparison) -> str:
        """A comparison's name, with its arm where there is a choice."""
        segment = "".join(f" for {column} = {value}" for column, value in (row.segment or {}).items())
        return row.metric + f" in {row.variant}" * (len(self.results.arms) > 2) + segment


class StatisticianSlice(Slice):
    checks: list[Check]
    effects: list[Claim]
    claimed_rows: list[list[Comparison]]  # for each of `effects`, as each source has it
    planned_effect: dict[str, float]


class DataEngineerSlice(Slice):
    checks: list[Check]
    sources: dict[str, list[Comparison]]
    classification: Classification
    reconciliation: Reconciliation | None
    platform_exposed: dict[date, int]
    scan: CodeScan | None
    targeting: Targeting | None
    gaps: dict[Source, str]


class BusinessAnalystSlice(Slice):
    text: str
    claims: list[Claim]
    mentions: dict[str, list[int]]
    projections: list[Projection]
    recommendations: list[Recommendation]
    allocation: float | None  # the mean share of eligible units that were in the experiment
