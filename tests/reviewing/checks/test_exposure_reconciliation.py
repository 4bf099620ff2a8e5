import json
from datetime import date, timedelta
from itertools import accumulate

import numpy as np
import pytest
from scipy import stats

from benchmarks.accuracy.reconciliation import DESIGNS, FAULTS, SIZES, statuses
from truelift.reviewing.checks.exposure_reconciliation import judge
from truelift.reviewing.gathering.counts import from_rows
from truelift.reviewing.reading.coverage import Count
from truelift.spec.review import Policy

DAYS = [date(2026, 3, 1) + timedelta(offset) for offset in range(14)]
RAMP = [0.1] * 5 + [1] * 9


def sign_ups(exposed, eligible=(1000,) * 14, shares=(1,) * 14, unmatched=0, **known):
    totals = zip(accumulate(eligible), accumulate(exposed), strict=True)
    rows = [
        [*daily, *total, round(unmatched * total[1])]
        for *daily, total in zip(DAYS, shares, eligible, exposed, totals, strict=True)
    ]
    return from_rows(rows, "onboarding", **known)


def returning(exposed, newly_exposed, shares=(1,) * 14):
    """10,000 are active each day, and 500 of them for the first time."""
    totals = accumulate([10_000] + [500] * 13), accumulate(newly_exposed)
    return from_rows(list(zip(DAYS, shares, [10_000] * 14, exposed, *totals, strict=True)), "existing_users")


@pytest.mark.parametrize(
    ("counts", "status", "problems", "words"),
    [
        (sign_ups([970] * 14), "pass", [], "13,580 units exposed of 14,000 eligible (97.0%)"),
        (sign_ups([300] + [990] * 12 + [100]), "pass", [], "from 2026-03-02 to 2026-03-13"),
        (sign_ups([990] * 14, [1000] * 13 + [0]), "pass", [], "to 2026-03-13"),
        (sign_ups([990] * 6 + [920] * 2 + [990] * 6), "pass", [], ""),
        (sign_ups([4, 5, 3, 4, 5, 5, 4] * 2, [4, 5, 4, 5, 5, 5, 5] * 2), "pass", [], "within sampling noise"),
        (sign_ups([95] * 5 + [400] + [990] * 8, shares=RAMP), "pass", [], "expected"),
        (returning([9900] * 14, [9900] + [495] * 13), "pass", [], ""),
        (returning([9900] * 7 + [9500] * 7, [9900] + [495] * 7 + [50] * 6, [1] * 7 + [0.1] * 7), "pass", [], ""),
        (sign_ups([900] * 14), "fail", ["gap"], "causes are SDK start-up timing"),
        (sign_ups([990] * 9 + [700] * 5), "fail", ["gap"], "causes are a late backfill"),
        (sign_ups(list(range(600, 880, 20))), "fail", ["gap"], "causes are version detection"),
        (sign_ups([0] * 14), "fail", ["gap"], "0 units exposed"),
        (sign_ups([50] * 5 + [990] * 9, shares=RAMP), "fail", ["gap"], "200 units exposed of 400 expected"),
        (sign_ups([100] * 5 + [990] * 9, allocation_from="assumed"), "fail", ["gap"], "If that was a ramp"),
        (sign_ups([100] * 5 + [990] * 9, allocation_from="platform"), "warn", ["gap"], "If that was a ramp"),
        (sign_ups([990] * 6 + [0, 1980] + [990] * 6), "fail", ["shape"], "2026-03-07 (0 of 1,000) and 2026-03-08"),
        (sign_ups([1000] * 14, [700, 1300] * 7), "fail", ["shape"], "different shapes"),
        (sign_ups([1200] * 14), "fail", ["above_eligible"], "above eligible"),
        (sign_ups([1030] * 14), "warn", ["above_eligible"], "above eligible"),
        (sign_ups([1000] * 14, [0] * 14, notes=["A note."]), "fail", ["above_eligible"], "A note."),
        (sign_ups([990] * 14, shares=[0.5] * 14), "fail", ["above_allocation"], "above the allocation"),
        (sign_ups([990] * 14, unmatched=0.3), "fail", ["unmatched"], "eligible on no day"),
        (sign_ups([990] * 14, unmatched=1), "warn", ["unmatched"], "different kinds of id"),
        (returning([8000] * 14, [8000] + [400] * 13), "fail", ["gap"], "active unit-days"),
        (returning([9990] * 10 + [9600] * 4, [9990] + [500] * 9 + [200] * 4), "fail", ["gap"], "Too few"),
        (returning([9990] * 12 + [9600] * 2, [9990] + [500] * 11 + [200] * 2), "warn", ["newcomers"], "first time"),
        (sign_ups([1] * 14, [1] * 14), "skipped", [], "Too few units"),
    ],
)
def test_verdicts(counts, status, problems, words):
    found = judge(counts, Policy(), {})
    assert (found.status, found.values["problems"], words in found.message) == (status, problems, True), found.message
    assert json.loads(json.dumps(found.values, allow_nan=False)) == found.values


def test_the_policy_sets_the_thresholds():
    assert judge(sign_ups([900] * 14), Policy(min_exposed=0.85), {}).status == "pass"
    assert judge(sign_ups([990] * 6 + [920] * 2 + [990] * 6), Policy(max_gap_days=1), {}).status == "fail"


def test_no_rows_are_no_pass():
    assert judge(from_rows([], "onboarding"), Policy(), {DAYS[0]: 5}).status == "skipped"


@pytest.mark.parametrize(
    ("zone", "hours_later", "scale", "days", "status"),
    [
        ("UTC", 8, 1, 3, "pass"),
        ("UTC", 0, 1, 3, "pass"),
        ("Asia/Tokyo", 17, 1, 2, "pass"),
        ("Pacific/Honolulu", -2, 1, 1, "pass"),
        ("UTC", 8, 1.04, 14, "pass"),
        ("UTC", 8, 1.08, 14, "fail"),
        ("UTC", 8, 0.92, 14, "fail"),
        ("America/Anchorage", 0, 1.25, 3, "fail"),
    ],
)
def test_the_platforms_total_on_its_own_day(zone, hours_later, scale, days, status):
    theirs = {day: round(scale * 1000 * (n + hours_later / 24)) for n, day in enumerate(DAYS[:days], 1)}
    assert judge(sign_ups([1000] * 14, timezone=zone), Policy(), theirs).status == status


def test_the_chances_are_binomial():
    count = Count(eligible=400, exposed=150, fewest=200, most=200, draws=400)
    assert count.p_below(0.95) == pytest.approx(stats.binom.cdf(150, 400, 0.475))
    count = Count(eligible=400, exposed=240, fewest=200, most=200, draws=400)
    assert count.p_above(1.05) == pytest.approx(stats.binom.sf(239, 400, 0.525))


def test_any_counts_get_a_verdict():
    rng = np.random.default_rng(5)
    for _ in range(300):
        length, top = rng.integers(1, 8), rng.choice([2, 60])
        eligible, exposed = rng.integers(0, top, (2, length)) * rng.integers(0, 2, (2, length))
        columns = rng.choice([0, 0.1, 1], length), eligible, exposed, eligible.cumsum(), exposed.cumsum()
        rows = list(zip(DAYS, *(column.tolist() for column in columns), strict=False))
        found = judge(from_rows(rows, rng.choice(["onboarding", "existing_users"]).item()), Policy(), {DAYS[1]: 9})
        assert "nan" not in json.dumps(found, allow_nan=False) and "inf%" not in found.message


def test_simulated_sound_experiments_are_seldom_flagged_and_faults_are_found():
    rng = np.random.default_rng(7)
    sound = statuses(rng, SIZES[0], "none", 120) + statuses(rng, SIZES[1], "none", 120)
    assert sound["warn"] + sound["fail"] <= 2
    for fault in list(FAULTS)[1:]:
        assert statuses(rng, SIZES[1], fault, 4, DESIGNS[:2]).keys() <= {"warn", "fail"}, fault


@pytest.mark.parametrize(
    ("exposed", "status", "problems"),
    [
        ([400] * 14, "warn", ["narrower_targeting"]),
        ([400] * 6 + [0] + [400] * 7, "fail", ["narrower_targeting", "shape"]),
        ([400] * 5 + [150] * 9, "fail", ["gap"]),
        ([990] * 10 + [800] * 4, "fail", ["gap"]),
        ([0] * 14, "fail", ["gap"]),
    ],
)
def test_targeting_that_was_not_applied_excuses_only_a_steady_gap(exposed, status, problems):
    found = judge(sign_ups(exposed, unapplied=["country any US"]), Policy(), {})
    assert (found.status, found.values["problems"]) == (status, problems)
