"""The truth: $1.00 more a user, 2,000 users in 14 days. So $2,000 in 14 days, $4,348 a month and $52,179 a year."""

import pytest
from scipy import stats

from tests.reviewing.experiments import METRICS, analyzed, arm, finding, reviewed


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
        ("pass", "The test ran on 20% of traffic. At full rollout we expect $261K a year."),
        ("pass", "Each arm received 5% of traffic. Full rollout would add $520K a year."),
        ("pass", "| Setting | Value |\n|---|---|\n| Traffic allocation | 25% |\n\nIt would add $209K a year."),
        ("pass", "We ramped from 10% to 50% of traffic. Full rollout would add $174K a year."),
        ("pass", "We ramped from 10% to 50% of users. Full rollout would add $52K a year."),
        ("pass", "The test ran on iOS (30% of users). Shipping there would add $52K a year."),
        ("pass", "Traffic was 3% above forecast. We tested on 50% of users. Shipping would add $52K a year."),
        ("pass", "Expected uplift is $52K ± $37K a year."),
        ("pass", "Estimated impact: $52K (95% CI $15K–$89K) per year."),
        ("pass", "Full rollout should bring in 52.000 € per year."),
        ("pass", "With a 20% holdout kept, the launch would add $42K per year."),
        ("pass", "Baseline revenue is $130K a year, so a 40% lift is worth $52K."),
        ("pass", "Projected impact: ($3.50 − $2.50) × 4,350 MAU × 12 = $52,200 per year."),
        ("pass", "Projected impact: $1,000 * 2 * 26 = $52K/year"),
        ("pass", "4 pp more conversion on 52,000 visitors a year at a $25 average order value is $52K a year."),
        ("pass", "It would add $52K in revenue a year, or $16K in gross profit."),
        ("pass", "It would add $52K a year (£41K), of which $30K comes from mobile."),
        ("pass", "It would add $52K a year, up from the $20K a year we estimated."),
        ("pass", "The treated cell alone is worth $26K a year. Doubled, a full rollout would add $52K a year."),
        ("pass", "| Case | Annual uplift |\n|---|---|\n| Low | $26K |\n| Base | $52K |\n| High | $78K |"),
        (
            "pass",
            "| | Old | New | Difference |\n|---|---|---|---|\n| Projected annual revenue | $130K | $183K | +$52K |",
        ),
        ("pass", "Every week we delay costs us about $1,000."),
        ("fail", "The test ran on 20% of traffic. At full rollout we expect $52K a year."),
        ("fail", "Allocation: 50% control, 50% treatment.\n\nShipping would add $26K a year."),
        ("fail", "The treated cell is worth $26K a year."),
        ("fail", "Conservatively, it would add $26K a year."),
        ("fail", "TL;DR: ship it. ≈ +$104k/yr."),
        ("fail", "## Annual revenue impact\n\nAbout **$26K**."),
        ("fail", "| Period | Incremental revenue ($K) |\n|---|---|\n| Annual | 26 |"),
        ("fail", "Incremental revenue: $1,000 / 14 days × 365 = $26K per year."),
        ("fail", "Annual revenue would go from $130k to $250k."),
        ("fail", "Rolled out to everyone, it generates $26K a year."),
        ("fail", "Shipping would add $26K in FY27."),
        ("skipped", "It will need $2,000 a month in hosting. The company makes about $40M in annual revenue."),
        ("pass", "After launch, monthly revenue would reach about $15K. We estimate the market at $3B a year."),
        ("warn", "After launch, monthly revenue would reach about $22K."),
        ("skipped", "After launch, monthly revenue would reach about $4M."),
        ("skipped", "We hope that revenue will reach $220K a year."),
        ("pass", "Revenue is $130K a year today. Shipping would bring it to $182K a year."),
        ("fail", "Revenue is $130K a year today. Shipping would bring it to $230K a year."),
        ("pass", "The annual gain would reach $52K."),
        ("fail", "The annual gain would reach $104K."),
        ("pass", "The plan costs $20 a month. Shipping would add $500K in ARR."),
        ("fail", "The plan costs $20 a month. Shipping would add $900K in ARR."),
        ("skipped", "Next, we will test a $5 monthly discount."),
        ("skipped", "A 1% lift in conversion is worth about $1,300 a year."),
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
            "Baseline revenue is $1M a year, so the lift in conversion would add $400k a year.",
            "Baseline revenue is $1M a year, so the lift in conversion would add $40k a year.",
            "## Inputs\n\nAOV is $25.\n\n## Impact\n\nWe would gain $26k a year.",
        )
    ]
    assert statuses == ["warn", "fail", "skipped", "pass", "pass", "fail", "fail"]


def statuses_of(folder, results, *texts):
    return [finding(reviewed(folder, text, results), "revenue").status for text in texts]


def test_a_projection_is_for_the_arm_beside_it_or_else_the_one_to_ship(tmp_path):
    units = [arm(name, bought=count, crashed=0) for name, count in (("old", 100), ("banner", 150), ("modal", 200))]
    assert statuses_of(
        tmp_path,
        analyzed(tmp_path, units),
        "Banner would add $3,750 every 14 days; modal would add $7,500 every 14 days.",
        "Modal would add $3,750 every 14 days; banner would add $7,500 every 14 days.",
        "We recommend shipping modal.\n\nIt would add $3,750 every 14 days.",
    ) == ["pass", "fail", "fail"]


def test_an_arms_name_inside_another_word_does_not_name_it(tmp_path):
    units = [arm(name, bought=count, crashed=0) for name, count in (("old", 100), ("add", 150), ("modal", 200))]
    text = "We recommend shipping modal.\n\nIt would bring an additional $3,750 every 14 days."
    assert statuses_of(tmp_path, analyzed(tmp_path, units), text) == ["fail"]


def test_with_no_dates_the_documents_own_length_is_taken(tmp_path):
    exposures = {"table": "units.csv", "unit": "user", "variant": "arm"}
    results = analyzed(tmp_path, exposures=exposures, start=None, end=None)
    texts = [f"The test ran for two weeks. It would add ${amount} a year." for amount in ("52k", "26k")]
    assert statuses_of(tmp_path, results, *texts, "It would add $52k a year.") == ["pass", "fail", "skipped"]


def test_a_projection_from_an_invalid_experiment_says_so(tmp_path):
    results = analyzed(tmp_path, [arm("old", 1200, bought=120, crashed=0), arm("new", 800, bought=112, crashed=0)])
    assert (
        "a health check failed" in finding(reviewed(tmp_path, "It would add $52k a year.", results), "revenue").message
    )


@pytest.mark.parametrize("primary", [["conversion"], None])
def test_among_many_metrics_only_those_that_the_document_speaks_of_are_priced(tmp_path, primary):
    metrics = METRICS | {f"usage_{n}": {"kind": "proportion", "value": "used"} for n in range(21)}
    units = [arm("old", bought=100, crashed=20, used=100), arm("new", bought=140, crashed=22, used=300)]
    text = "At $25 per order, full rollout would add $10,000 in revenue every 14 days."
    results = analyzed(tmp_path, units, metrics=metrics, primary=primary)
    assert statuses_of(tmp_path, results, text, f"usage_3 rose. {text}") == ["fail", "pass"]


def test_a_logo_leaves_the_verdict_as_it_was(tmp_path, results):
    text = "Conversion rose 40%. Shipping would add $52K a year."
    plain, pictured = (reviewed(tmp_path, logo + text, results) for logo in ("", "![Logo](logo%20(2).png)\n\n"))
    assert (pictured.verdict, len(pictured.partial), len(pictured.claims)) == ("pass", 1, 1)
    assert [one.status for one in pictured.findings] == [one.status for one in plain.findings]
