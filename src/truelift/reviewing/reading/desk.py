"""The bundle once it has been read, from which each reviewer's slice is cut."""

from functools import cached_property

from truelift.claims.checker import claims_in, mentions
from truelift.claims.grades.closeness import Tolerance
from truelift.claims.grades.evidence import Evidence
from truelift.claims.reading import Reading, read
from truelift.claims.recommendations import recommendations
from truelift.claims.records import Claim
from truelift.claims.revenue.projections import find_projections
from truelift.grouping import grouped
from truelift.results import Check, Comparison, MetricSummary, Results
from truelift.reviewing.bundle import Bundle
from truelift.reviewing.classification import classification_of
from truelift.reviewing.reading import evidence
from truelift.reviewing.reading.period import mean_allocation, period_of
from truelift.reviewing.reading.slices import BusinessAnalystSlice, DataEngineerSlice, Slice, StatisticianSlice
from truelift.reviewing.records import Reviewer
from truelift.spec.review import Policy

_UNANSWERED = (("unverified", "change"), ("unverified", "direction"))
_BEST_FIRST = ("verified", "imprecise", "contradicted", "unverified")
_DATA_CHECKS = (
    *("duplicates", "empty_values", "unmatched_units", "missing_days", "stale_data", "late_data", "clock_shift"),
    *("has_event_metrics", "has_pulse_metrics", "user_metrics_exist", "has_data_gaps", "has_dag_failures"),
)


class Desk:
    """One set of names, graded claims and a classification."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.sources = evidence.aligned(bundle.sources, bundle.settings.glossary or {})
        self.results = evidence.merged(self.sources.values())
        self.glossary = evidence.terms(self.results, bundle.settings.glossary or {})
        self.policy = bundle.settings.policy or Policy()
        self.classification = classification_of(bundle)
        self.period = next(filter(None, map(period_of, self.sources.values())), None)

    @cached_property
    def claims(self) -> list[Claim]:
        """A figure that any source bears out is the author's honest copy. `agreement` compares the sources."""
        best: dict[tuple[int, int], list[Claim]] = {}
        for label, results in self.sources.items():
            for span, claims in self._graded(label, results).items():
                best[span] = min(best.get(span, claims), claims, key=_worst_rank)
        return [claim for span in sorted(best) for claim in best[span]]

    def slice_for(self, reviewer: Reviewer) -> Slice:
        return {
            "statistician": self.for_statistician,
            "data_engineer": self.for_data_engineer,
            "business_analyst": self.for_business_analyst,
        }[reviewer]()

    def for_statistician(self) -> StatisticianSlice:
        # A change that the results cannot answer is still claimed, which matters to how long the test had to run.
        effects = [claim for claim in self.claims if claim.asserts_effect or (claim.status, claim.kind) in _UNANSWERED]
        named = {claim.metric for claim in effects}
        everywhere = (row for results in self.sources.values() for row in results.comparisons)
        rows = grouped((row for row in everywhere if row.metric in named), _address)
        return StatisticianSlice(
            **dict(self._shared),
            checks=[check for check in self._checks if check.id not in (*_DATA_CHECKS, "guardrails")],
            effects=effects,
            claimed_rows=[rows.get(_address(claim), []) for claim in effects],
            planned_effect=self._planned_effect(),
        )

    def for_data_engineer(self) -> DataEngineerSlice:
        bundle, platform = self.bundle, self.bundle.platform
        return DataEngineerSlice(
            **dict(self._shared),
            checks=[check for check in self._checks if check.id in _DATA_CHECKS],
            sources={label: results.overall for label, results in self.sources.items()},
            classification=self.classification,
            reconciliation=bundle.reconciliation if self._counts_hold() else None,
            platform_exposed=platform.exposed if platform else {},
            scan=bundle.scan,
            targeting=platform and platform.targeting,
            gaps=bundle.gaps,
        )

    def for_business_analyst(self) -> BusinessAnalystSlice:
        bundle, text = self.bundle, self.bundle.document.text
        steps, platform = bundle.settings.allocation, bundle.platform
        return BusinessAnalystSlice(
            **dict(self._shared),
            text=text,
            claims=self.claims,
            mentions=mentions(self._readings, self._nameable, self.claims),
            projections=find_projections([reading.passage for reading in self._readings]),
            recommendations=[*recommendations(self._readings)],
            allocation=mean_allocation(steps, self.period) if steps else (platform and platform.allocation) or None,
        )

    @cached_property
    def _nameable(self) -> Results:
        """With the glossary's metrics that were not measured, which a document may still address."""
        unmeasured = {
            name: MetricSummary(kind="mean", role="other", better="higher", definition="", aliases=[*term.aliases])
            for name, term in self.glossary.items()
            if name not in self.results.metrics
        }
        return self.results.model_copy(update={"metrics": self.results.metrics | unmeasured})

    @cached_property
    def _readings(self) -> list[Reading]:
        return read(self.bundle.document.text, self._nameable)

    @cached_property
    def _shared(self) -> Slice:
        bulk = ("checks", "segment_tests", "with_spammers", "series", "moments", "sql")
        lean = self.results.model_copy(
            update={name: [] for name in bulk} | {"spec": {}, "comparisons": self.results.overall}
        )
        return Slice(results=lean, glossary=self.glossary, policy=self.policy, period=self.period)

    @cached_property
    def _checks(self) -> list[Check]:
        """Those of later sources say whose they are. One that only repeats an earlier outcome is left out."""
        checks: dict[tuple[str, str], Check] = {}
        for place, (label, results) in enumerate(self.sources.items()):
            for number, check in enumerate(results.checks):
                told = check.model_copy(update={"message": f"In {label}: {check.message}"}) if place else check
                is_twin = any(other.id == check.id for other in results.checks[:number])
                checks.setdefault((check.id + check.message * is_twin, check.status), told)
        return list(checks.values())

    def _graded(self, label: str, results: Results) -> dict[tuple[int, int], list[Claim]]:
        named = results.model_copy(update={"metrics": self._nameable.metrics | results.metrics})
        held = Evidence(named, Tolerance(self.policy.max_points_off, self.policy.max_share_off))
        claims = claims_in(self._readings, held, self.bundle.supplied.claims)
        for claim in claims:
            if len(self.sources) > 1 and claim.source:
                claim.message += f" (From {label}.)"
        return grouped(claims, lambda claim: claim.span)

    def _counts_hold(self) -> bool:
        """A saved bundle's counts are of no use once it is classified otherwise."""
        then, now = self.bundle.counted_as, self.classification
        return then is None or (then.type, then.platform, then.version) == (now.type, now.platform, now.version)

    def _planned_effect(self) -> dict[str, float]:
        primary = [name for name, metric in self.results.metrics.items() if metric.role == "primary"]
        if planned := self.bundle.settings.planned_effect:
            return dict.fromkeys(primary, planned)
        stated = self.bundle.platform.planned_effect if self.bundle.platform else {}
        return {
            name: abs(lift)
            for name in primary
            for spelled, lift in stated.items()
            if lift and spelled in (name, *self.results.metrics[name].aliases)
        }


def _address(item: Claim | Comparison) -> str:
    return repr((item.metric, item.variant, item.segment))


def _worst_rank(claims: list[Claim]) -> int:
    return max(_BEST_FIRST.index(claim.status) for claim in claims)
