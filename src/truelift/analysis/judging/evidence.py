"""What the health checks look at."""

from dataclasses import dataclass
from datetime import datetime

from truelift.analysis.judging.comparisons import Rules
from truelift.analysis.measuring.cells import Cells
from truelift.analysis.measuring.estimates import Estimate
from truelift.analysis.measuring.terms import SourcePlan
from truelift.analysis.study import Study
from truelift.results import Comparison, Excluded, MetricSummary
from truelift.stats.arrays import Floats
from truelift.warehouse.templates import Sql


@dataclass(frozen=True)
class Verdicts:
    """The part that results.json keeps."""

    metrics: dict[str, MetricSummary]
    rules: Rules
    overall: list[Comparison]
    with_spammers: list[Comparison]

    def with_role(self, *roles: str) -> list[str]:
        return [name for name, metric in self.metrics.items() if metric.role in roles]


@dataclass(frozen=True)
class Evidence(Verdicts):
    study: Study
    cells: Cells
    estimates: dict[str, Estimate]
    excluded: Excluded

    @property
    def randomised(self) -> str:
        """What was assigned to arms."""
        return "cluster" if self.rules.clustered else "unit"

    def assigned(self, by: Sql | None = None) -> Floats:
        """How many each arm got, before spammers are set aside: [level, arm, period]."""
        return self.cells.sum(f"{self.randomised}s", by)

    def source_plan(self, name: str) -> SourcePlan:
        table = self.study.sources[name].table
        return next(source for source in self.cells.plan.sources if source.table.name == table.name)

    def last_needed(self, name: str) -> datetime:
        """When the last unit's longest window on this source ends."""
        plan, ends = self.cells.plan, self.source_plan(name).span.ends
        if ends is None or not plan.days:
            return datetime.max
        return plan.spec.instant_after(plan.days[-1]) + ends
