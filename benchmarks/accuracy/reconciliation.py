"""How often the exposure reconciliation flags a sound experiment, and how often it finds a planted fault.

python -m benchmarks.accuracy.reconciliation [--runs 120] [--seed 1]
"""

from collections import Counter
from datetime import date, timedelta
from itertools import product

import numpy as np

from benchmarks.harness import parser_of
from truelift.reviewing.checks.exposure_reconciliation import judge
from truelift.reviewing.gathering.counts import from_rows
from truelift.spec.review import Policy

DAYS, FIRST_DAY = 21, date(2026, 3, 2)
SIZES = (30, 300, 3000)  # eligible units a day
DESIGNS = list(product(("onboarding", "existing_users"), ([1] * DAYS, [0.1] * 5 + [0.5] * 5 + [1] * 11, [0.2] * DAYS)))
FAULTS = {
    "none": "None: 97% to 100% are exposed",
    "steady": "15% are never exposed",
    "late": "Half of the last 5 days' exposures are missing",
    "outage": "One day has no exposures",
    "strangers": "20% more are exposed who are not eligible",
    "platform": "The platform counts 15% more",
}


def simulated(rng, audience, ramp, size, fault):
    """Unit by unit. The start, each step of the ramp and the end fall at some hour of their day."""
    day, unit = _visits(rng, audience, size)
    units, time = unit.max() + 1, day + rng.random(len(day))
    is_logged = time < DAYS - rng.random()
    day, unit, time = day[is_logged], unit[is_logged], time[is_logged]
    share = np.array([0, *ramp])[np.floor(time - rng.random()).astype(int) + 1]
    is_reached = rng.random(units) < (0.85 if fault == "steady" else rng.uniform(0.97, 1))
    exposes = (rng.random(units)[unit] < share) & is_reached[unit]
    if fault == "late":
        exposes &= (day < DAYS - 5) | (rng.random(units) < 0.5)[unit]
    if fault == "outage":
        exposes &= day != 12
    is_stranger = rng.random(units) < (1 / 6 if fault == "strangers" else 0)
    first_exposure = _first(units, unit[exposes], time[exposes] + rng.exponential(0.002, exposes.sum()))
    eligible_on, exposed_on = np.floor(_first(units, unit[~is_stranger[unit]], day[~is_stranger[unit]])), first_exposure
    rows = []
    for today in range(DAYS):
        active, is_exposed = unit[day == today], exposed_on < today + 1
        exposed = is_exposed & (exposed_on >= today) if audience == "onboarding" else is_exposed[active]
        counts = ~is_stranger[active], exposed, eligible_on <= today, is_exposed, is_exposed & is_stranger
        rows.append([FIRST_DAY + timedelta(today), ramp[today], *(int(count.sum()) for count in counts)])
    scale = 1.15 if fault == "platform" else rng.uniform(0.99, 1.01)
    platform = {FIRST_DAY + timedelta(n): round(scale * (exposed_on < n + 4 / 3).sum()) for n in range(-1, DAYS)}
    return from_rows(rows, audience), platform


def _visits(rng, audience, size):
    rhythm = 1 + 0.3 * np.sin(2 * np.pi * np.arange(DAYS) / 7)
    if audience == "onboarding":
        day = np.repeat(np.arange(DAYS), rng.poisson(size * rhythm))
        return day, np.arange(len(day))
    return np.nonzero(rng.random((DAYS, 4 * size)) < np.outer(rhythm, rng.beta(0.5, 1.5, 4 * size)))


def _first(units, unit, time):
    first = np.full(units, np.inf)
    np.minimum.at(first, unit, time)
    return first


def statuses(rng, size, fault, runs, designs=DESIGNS):
    drawn = (simulated(rng, *designs[run % len(designs)], size, fault) for run in range(runs))
    return Counter(judge(reconciliation, Policy(), platform).status for reconciliation, platform in drawn)


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--runs", type=int, default=120, help="For each cell; four times as many with none.")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    cells = list(product((DESIGNS[:3], DESIGNS[3:]), SIZES))
    print("| Fault | " + " | ".join(f"{designs[0][0]}, {size:,}" for designs, size in cells) + " |")
    for fault, label in FAULTS.items():
        runs = arguments.runs * (4 if fault == "none" else 1)
        found = [statuses(rng, size, fault, runs, designs) for designs, size in cells]
        print(f"| {label} | " + " | ".join(f"{(n['fail'] + n['warn']) / runs:.1%}" for n in found) + " |", flush=True)


if __name__ == "__main__":
    main()
