"""Small experiments whose results are awkward to show. Each writes its tables and spec into a folder."""

import csv

import numpy as np
import yaml

import truelift

HOSTILE = (
    "</script>",
    'a"b',
    "x'; drop",
    "{{7*7}}",
    "$x$",
    "<img src=x onerror=window.hacked=1>",
    "[bold]",
    "**a** <b>b</b> &amp; %{x}",
)
LONG = "checkout_completed_within_seven_days_of_first_exposure_excluding_refunds"
_UNITS = 6000


def _write(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def _project(folder, columns, /, **spec):
    _write(folder / "units.csv", columns)
    exposures = {"table": "units.csv", "variant": "arm", **spec.pop("exposures", {})}
    document = {"id": folder.name, "control": "old", "exposures": exposures, "all_columns": "metrics" not in spec}
    (folder / "experiment.yaml").write_text(yaml.safe_dump(document | spec, sort_keys=False), encoding="utf-8")


def _units(arms=("old", "new"), lift=0.3, n=_UNITS):
    """Every arm but the first converts more."""
    random = np.random.default_rng(7)
    arm = np.arange(n) % len(arms)
    bought = random.random(n) < 0.2 * (1 + lift * (arm > 0))
    spend = (bought * random.lognormal(3, 0.8, n)).round(2)
    return {"arm": np.array(arms)[arm], "bought": bought.astype(int), "spend": spend}


def _days(n=_UNITS):
    return np.datetime64("2026-03-01") + np.arange(n) * 14 // n


def _logs(folder, arms=("old", "new"), lift=0.3, /, **spec):
    """Two weeks of exposures, orders in the days after, and bots that buy a lot."""
    units, ids, days = _units(arms, lift), np.arange(_UNITS), _days()
    random = np.random.default_rng(11)
    is_bot = ids % 101 == 0
    buyers = np.flatnonzero(units["bought"] | is_bot)
    amounts = np.where(is_bot, 900, units["spend"])
    _write(
        folder / "orders.csv",
        {"id": buyers, "at": days[buyers] + random.integers(0, 4, len(buyers)), "amount": amounts[buyers]},
    )
    columns = {
        "id": ids,
        "arm": units["arm"],
        "day": days,
        "device": random.choice(["phone", "laptop", ""], _UNITS, p=[0.5, 0.4, 0.1]),
        "plan": random.choice(["free", "paid"], _UNITS),
        "is_bot": is_bot,
        "ms": random.lognormal(6, 0.3, _UNITS).round(),
    }
    defaults = {
        "exposures": {"unit": "id", "time": "day"},
        "end": "2026-03-14",
        "as_of": "2026-03-17",
        "window": "4d",
        "sources": {"orders": {"table": "orders.csv", "unit": "id", "time": "at"}},
        "metrics": {
            "conversion": {"kind": "proportion", "source": "orders"},
            "revenue": {"kind": "mean", "source": "orders", "value": "amount", "cap": 0.999},
            "per_buyer": {"kind": "ratio", "numerator": "revenue", "denominator": "conversion"},
            "latency": {"kind": "quantile", "value": "ms", "q": 0.9, "better": "lower", "margin": "10%"},
        },
        "primary": ["conversion"],
        "guardrails": ["latency"],
        "segments": ["device"],
        "spammers": {"action": "exclude", "column": "is_bot"},
    }
    _project(folder, columns, **defaults | spec)


def shop(folder):
    _logs(folder)


def unfinished(folder):
    _logs(folder, ("old", "new"), 0.15, end="2026-03-28", as_of="2026-03-14")


def open_windows(folder):
    month = {"kind": "proportion", "source": "orders", "delay": "30d", "window": "30d"}
    metrics = {"conversion": {"kind": "proportion", "source": "orders"}, "month_2": month}
    _logs(folder, metrics=metrics, primary=["month_2"], guardrails=[], as_of="2026-03-15")


def invalid(folder):
    _logs(folder, split={"old": 55, "new": 45})


def prior(folder):
    _logs(folder, prior={"sd": "3%"}, correction="benjamini_hochberg")


def ramp(folder):
    units = _units(n=_UNITS)
    is_late = np.arange(_UNITS) >= _UNITS // 2
    kept = is_late | (units["arm"] == "old") | (np.arange(_UNITS) % 8 == 1)
    columns = {name: values[kept] for name, values in (units | {"day": _days()}).items()}
    split = [
        {"from": "2026-03-01", "split": {"old": 80, "new": 20}},
        {"from": "2026-03-08", "split": {"old": 50, "new": 50}},
    ]
    _project(folder, columns, exposures={"time": "day"}, split=split)


def zero_control(folder):
    units = _units()
    _project(folder, {"arm": units["arm"], "bought": units["bought"] * (units["arm"] == "new")})


def no_events(folder):
    _project(folder, {"arm": ["old", "new"] * 50, "bought": [0] * 100})


def one_unit(folder):
    _project(folder, {"arm": ["old", "new"], "spend": [3.5, 9]})


def totals(folder):
    columns = {"arm": ["old", "new"], "visitors": [50_000, 50_200], "bought": [1000, 890]}
    metrics = {"bought": {"kind": "proportion", "value": "bought"}}
    _project(folder, columns, exposures={"count": "visitors"}, metrics=metrics)


def clusters(folder):
    units = _units()
    past = (units["spend"] * 0.7 + np.random.default_rng(3).normal(20, 8, _UNITS)).round(2)
    metrics = {"bought": {"value": "bought"}, "spend": {"kind": "mean", "value": "spend", "pre": "past"}}
    stores = [f"s{number % 40}" for number in range(_UNITS)]
    _project(folder, units | {"store": stores, "past": past}, cluster="store", metrics=metrics)


def ten_arms(folder):
    _logs(folder, ("old", *(f"design_{number}" for number in range(1, 10))), 0.7)


def forty_metrics(folder):
    random, units = np.random.default_rng(5), _units()
    noise = {f"metric_{number:02}": random.normal(50, 10 + number, _UNITS).round(1) for number in range(38)}
    context = {"day": _days(), "device": random.choice(["phone", "laptop", "tablet"], _UNITS)}
    _project(folder, units | noise | context, exposures={"time": "day"}, segments=["device"])


def fifty_segments(folder):
    units = _units(n=20_000)
    number = np.arange(20_000) // 2 % 50
    spend = units["spend"] + 10 * ((number < 20) & (units["arm"] == "new"))
    _project(folder, units | {"spend": spend, "city": [f"city {n}" for n in number]}, segments=["city"])


def long_names(folder):
    units = _units(("old", f"{LONG}_a", f"{LONG}_b"))
    columns = {
        "arm": units["arm"],
        f"{LONG}_rate": units["bought"],
        f"{LONG}_value": units["spend"] * 1e7,
        f"{LONG}_kind": [f"{LONG}_{number % 2}" for number in range(_UNITS)],
        "day": _days(),
    }
    _project(folder, columns, id=LONG, exposures={"time": "day"}, segments=[f"{LONG}_kind"])


def hostile(folder):
    units = _units(HOSTILE, n=2400)
    segment = HOSTILE[5] + HOSTILE[0]
    columns = {
        "arm": units["arm"],
        "day": _days(2400),
        segment: [HOSTILE[number // 8 % 8] for number in range(2400)],
        **dict.fromkeys(HOSTILE, units["bought"]),
    }
    _project(folder, columns, id=" ".join(HOSTILE), control=HOSTILE[0], exposures={"time": "day"}, segments=[segment])


SIMULATED = (
    *(shop, unfinished, open_windows, invalid, prior, ramp, zero_control, no_events, one_unit, totals, clusters),
    *(ten_arms, forty_metrics, fifty_segments, long_names, hostile),
)


def analyzed(scenario, parent):
    """The folder of the scenario's readout."""
    folder = parent / scenario.__name__
    folder.mkdir(parents=True, exist_ok=True)
    scenario(folder)
    truelift.analyze(folder / "experiment.yaml", out=folder / "readout")
    return folder / "readout"
