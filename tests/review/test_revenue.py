"""The truth: $1.00 more a user, 2,000 users in 14 days. So $2,000 in 14 days, $4,348 a month and $52,179 a year."""

import pytest
from scipy import stats

from tests.review.experiments import METRICS, analyzed, arm, finding, reviewed


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return analyzed(tmp_path_factory.mktemp("revenue"), test="welch")


@pytest.mark.parametrize(
    ("status", "text"),
    [
        ("pass", "Full rollout would add about $2,000 in revenue every 14 days."),
        ("pass", "At 100% we expect an extra $4.3k a month, or $52k a year."),
        ("pass", "Annualized, that is roughly **$52K** of incremental revenue."),
        ("pass", "Over a year, a full rollout would bring in $0.05M."),
        ("pass", "Shipping is worth €1,000 per week."),
        ("pass", "This translates to +$143/day."),
        ("pass", "Projected impact: $13k per quarter (95% CI $3.7k to $22k)."),
        ("pass", "We project $40–60k a year."),
        ("pass", "We project $40 to $60k a year."),
        ("pass", "## Annual impact\n\n- Full rollout: $52k"),
        ("pass", "| Item | Value |\n|---|---|\n| Projected annual revenue gain | $52,000 |"),
        ("pass", "The new arm earned $1,000 more during the test, so a full rollout would add $2,000 every two weeks."),
        ("pass", "$1.00 per user × 2,000 users × 26 = $52,000 a year in added revenue."),
        ("pass", "With 4,400 users a month and $1.00 more per user, we would gain $4,400 a month."),
        ("pass", "On our current $130k of annual revenue, a 40% lift would add $52k a year."),
        ("pass", "Annual revenue would go from $130k to $182k."),
        ("pass", "After a 50% haircut we expect $26k a year."),
        ("pass", "Conservatively, it would add at least $15k a year."),
        ("pass", "Rolling out to 50% of users would add $1,000 every 14 days."),
        ("pass", "At $25 per order, full rollout would add $2,000 in revenue per fortnight."),
        ("pass", "Full rollout would add $2,000."),
        ("fail", "Full rollout would add about $1,000 in revenue every 14 days."),
        ("fail", "That is $26k a year in extra revenue."),
        ("fail", "$1.00 per user × 1,000 users × 26 = $26,000 a year in added revenue."),
        ("fail", "$1.00 per user × 4,300 monthly users = $43,000 a month at full rollout."),
        ("fail", "We would gain $52k a month."),
        ("fail", "We would gain $4.3k a month, or $520k a year."),
        ("fail", "With 50,000 users a month and $1.00 more per user, we would gain $25,000 a month."),
        ("fail", "Full rollout would lose $2,000 every 14 days."),
        ("fail", "We project $800–$1,200 every 14 days."),
        ("fail", "Full rollout would add $1,000."),
        ("warn", "With 50,000 users a month, we would gain $50,000 a month."),
        ("warn", "Full rollout would add $52k."),
        ("skipped", "Revenue per user rose by $1.00, from $2.50 to $3.50."),
        ("skipped", "The new arm earned $1,000 more during the 14-day test."),
        ("skipped", "The vendor costs $20k a year. Our target was $100k a year."),
        ("skipped", "The plan is priced at $9.99 a month."),
        ("skipped", "## Hypothesis\n\nWe expected it would add $300k a year."),
        ("skipped", "We would gain $1.00 per user."),
    ],
)
def test_a_projection(tmp_path, results, status, text):
    found = finding(reviewed(tmp_path, text, results), "revenue")
    assert found.status == status, found.message


def test_the_interval_is_welchs_scaled_to_everyone_for_the_period(tmp_path, results):
    old, new = [25] * 100 + [0] * 900, [25] * 140 + [0] * 860
    bounds = stats.ttest_ind(new, old, equal_var=False).confidence_interval()
    [values] = finding(reviewed(tmp_path, "It would add $1,000 a week.", results), "revenue").values["projections"]
    assert (values["low"], values["recomputed"], values["high"]) == pytest.approx(
        (1000 * bounds.low, 1000, 1000 * bounds.high)
    )


@pytest.mark.parametrize(
    ("allocation", "amount", "status", "words"),
    [
        ("10%", "20,000", "pass", "unvalidated"),
        ("10%", "2,000", "fail", "only the 10% of traffic"),
        ("10%", "1,000", "fail", "only the 50% of units in new, out of the 10%"),
        ([{"from": "2026-03-01", "share": "20%"}, {"from": "2026-03-08", "share": "80%"}], "4,000", "pass", "50%"),
    ],
)
def test_it_scales_for_the_allocation(tmp_path, results, allocation, amount, status, words):
    text = f"Full rollout would add ${amount} every 14 days."
    found = finding(reviewed(tmp_path, text, results, allocation=allocation), "revenue")
    assert (found.status, words in found.message) == (status, True), found.message


def test_an_uneven_split_is_scaled_by_all_units_and_not_doubled(tmp_path):
    units = [arm("old", 9000, bought=900, crashed=0), arm("new", 1000, bought=140, crashed=0)]
    results = analyzed(tmp_path, units, split={"old": 90, "new": 10})
    statuses = [
        finding(reviewed(tmp_path, f"It would add ${amount} every 14 days.", results), "revenue").status
        for amount in ("10k", "2k")
    ]
    assert statuses == ["pass", "fail"]


def test_with_no_revenue_metric_only_the_documents_own_inputs_are_checked(tmp_path):
    results = analyzed(tmp_path, metrics={name: METRICS[name] for name in ("conversion", "crash_rate")})
    statuses = [
        finding(reviewed(tmp_path, text, results), "revenue").status
        for text in (
            "With 1,000 users a month and $2 more per user, we would gain $24k a year.",
            "With 1,000 users a month and $2 more per user, we would gain $240k a year.",
            "We would gain $24k a year.",
            "At $25 per order, we would gain $52k a year.",
        )
    ]
    assert statuses == ["warn", "fail", "skipped", "pass"]
