"""Did it run long enough for what the document claims?"""

from datetime import timedelta

from truelift import wording
from truelift.claims.records import Claim
from truelift.outcome import Outcome, skipped
from truelift.reviewing.reading.glossary import RETENTION, meaning_of
from truelift.reviewing.reading.slices import StatisticianSlice


def check(given: StatisticianSlice) -> Outcome:
    period, policy = given.period, given.policy
    if period is None:
        return skipped("The results have no dates. Name the exposures' `time` column, or set `start` and `end`.")
    retention = next((claim for claim in given.effects if _is_about_retention(claim, given)), None)
    needed = max(policy.min_days, policy.min_retention_days if retention else 0)
    ran = f"It ran {wording.plural(period.days, 'day')}, {period.first} to {period.last}"
    values = {"days": period.days, "required": needed}
    if period.days >= needed:
        return Outcome("pass", f"{ran}, and {needed} are required{' for a retention claim' * bool(retention)}.", values)
    fix = f"Run it through {period.first + timedelta(needed - 1)}"
    if retention and needed > policy.min_days:
        fix += ", or drop that claim" * (period.days >= policy.min_days)
        return Outcome(
            "fail", f"{ran}. Line {retention.line} claims a retention effect, which needs {needed}. {fix}.", values
        )
    return Outcome("fail", f"{ran}, and {needed} are required, so that weekdays and novelty even out. {fix}.", values)


def _is_about_retention(claim: Claim, given: StatisticianSlice) -> bool:
    if claim.metric in given.results.metrics:
        return meaning_of(claim.metric, given.results, given.glossary).is_retention
    return bool(RETENTION.search(claim.quote))
