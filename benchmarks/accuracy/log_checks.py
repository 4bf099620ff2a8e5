"""The checks on event logs: their false alarms, and the doses they miss. `python -m benchmarks.accuracy.log_checks`."""

import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import truelift
from benchmarks.harness import ROOT, parser_of
from truelift.jab.design import Design
from truelift.jab.spec import Spec
from truelift.jab.stones.throws import land_among

EXPERIMENT = yaml.safe_load((ROOT / "examples/truelift_analyze/experiment.yaml").read_text())
LOG_CHECKS = ("bots", "duplicates", "clock_shift", "late_data")
TIMES = {"exposures": "exposed_at", "orders": "ordered_at"}
SEED, DAY = 2027, 86_400
START = pd.Timestamp("2026-03-01")
DOSES = [
    *(("lost_exposures", {"frac": frac}) for frac in (0.04, 0.08, 0.12)),
    ("both_arms", {"frac": 0.02}),
    *(
        ("bots", {"frac": frac, "orders": orders})
        for frac, orders in ((0.001, 30), (0.003, 30), (0.009, 30), (0.01, 8))
    ),
    *(("duplicated_events", {"frac": frac}) for frac in (0.005, 0.03)),
    *(("shifted_zone", {"hours": hours}) for hours in (-1, -12, 8)),
    *(("late_data", {"mean_days": days}) for days in (0.5, 1, 2.1)),
    *(("undeclared_ramp", {"held_back": share}) for share in (0.1, 0.27)),
]


def frames(tables):
    logs = {name: pd.DataFrame(table).astype({"user_id": int}) for name, table in tables.items()}
    return {name: log.assign(**{TIMES[name]: pd.to_datetime(log[TIMES[name]])}) for name, log in logs.items()}


def analyzed(logs, **changes):
    with tempfile.TemporaryDirectory() as folder:
        for name, log in logs.items():
            log.to_parquet(Path(folder, f"{name}.parquet"))
        spec = Path(folder, "experiment.yaml")
        spec.write_text(yaml.safe_dump(EXPERIMENT | changes, sort_keys=False).replace(".csv", ".parquet"))
        return truelift.analyze(spec)


def design(n, **truth):
    return Design(Spec.model_validate({"generator": "experiment_logs", "n": n, "seed": SEED, "truth": truth}))


def shop(draw, n, **truth):
    end = START.date() + pd.Timedelta(days=truth.get("days", 7) - 1)
    return analyzed(frames(design(n, **truth).miniature(draw).tables), end=end, as_of=end + pd.Timedelta(days=7))


def site(draw, activity, is_running=False):
    """Visits in bursts, busier by day and on weekdays. A unit is exposed during its first visit of the enrolment."""
    random, people = np.random.default_rng([SEED, draw]), 3000
    who = np.repeat(np.arange(people), random.poisson(np.minimum(activity(random, people), 2000)))
    calendar = np.arange(-7, 21)
    weights = np.where((calendar + draw) % 7 < 2, 0.3, 1) * random.lognormal(0, 0.15, len(calendar))
    begins = random.choice(calendar, len(who), p=weights / weights.sum()) * DAY
    begins = begins + random.normal(15, 4, len(who)) * 3600
    visit = np.repeat(np.arange(len(who)), random.geometric(0.3, len(who)))
    seconds = begins[visit] + random.exponential(random.choice([20, 300, 1200], len(who))[visit])
    orders = pd.DataFrame({"user_id": who[visit], "ordered_at": START + pd.to_timedelta(seconds.round(), "s")})
    seen = orders.groupby(visit).max().rename(columns={"ordered_at": "exposed_at"}).query("exposed_at >= @START")
    seen["variant"] = random.choice(["control", "treatment"], people)[seen.user_id]
    logs = {"exposures": seen, "orders": orders.sort_values("ordered_at")}
    if not is_running:
        return analyzed(logs, end="2026-03-14", as_of="2026-03-21")
    now = START + pd.Timedelta(days=random.uniform(9, 14))
    return analyzed({name: log[log[TIMES[name]] < now] for name, log in logs.items()}, end="2026-03-14", as_of=None)


WORLDS = {
    "the miniature": partial(shop, n=8000),
    "a small shop": partial(shop, n=1000, conversion=0.2, same_visit=0.9),
    "a shop over 28 days": partial(shop, n=20_000, days=28, same_visit=0, trend=0),
    "Pareto activity": partial(site, activity=lambda random, n: 1 + random.pareto(1.1, n)),
    "lognormal activity": partial(site, activity=lambda random, n: random.lognormal(0.5, 1.7, n)),
    "the same, still running": partial(site, activity=lambda random, n: random.lognormal(0.5, 1.7, n), is_running=True),
    "5% power users, 20 times as active": partial(
        site, activity=lambda random, n: random.lognormal(0.5, 0.8, n) * np.where(random.random(n) < 0.05, 20, 1)
    ),
}


def false_alarms(draws):
    for name, world in WORLDS.items():
        warned = Counter(check.id for draw in range(draws) for check in world(draw).problems)
        print(name, {check: warned.pop(check, 0) for check in LOG_CHECKS}, "others:", dict(warned), flush=True)


def doses(draws, n):
    """The shift is the largest root-mean-square change of an estimate, as a share of its truth."""
    made = design(n)
    miniatures = [made.miniature(draw) for draw in range(draws)]
    clean = [analyzed(frames(miniature.tables)) for miniature in miniatures]
    for stone, dose in DOSES:
        throws, caught, changes = [made.catalogue.throw(stone, 1, dose=dose)], 0, []
        for draw, (miniature, before) in enumerate(zip(miniatures, clean, strict=True)):
            after = analyzed(frames(land_among(throws, miniature.tables, miniature.aim, draw)[0]))
            caught += bool({check.id for check in after.problems} - {check.id for check in before.problems})
            changes.append((estimates(after) - estimates(before)) / list(miniature.truth.values()))
        shift = np.sqrt(np.mean(np.square(changes), 0)).max()
        print(f"{stone} {dose}: caught {caught} of {draws}, shift {shift:.0%}", flush=True)


def estimates(results):
    return np.array([results.overall[0].control.value, *(row.diff.estimate for row in results.overall)])


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("what", choices=["clean", "doses"])
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--units", type=int, default=8000)
    given = parser.parse_args()
    false_alarms(given.draws) if given.what == "clean" else doses(given.draws, given.units)
