"""Experiments as a newcomer declares them: few aliases, no glossary, and names as they come from a table."""

import csv

import numpy as np
import yaml

import truelift


def _shop():
    """Conversion 10% to 14% and revenue $2.50 to $3.50 (p 0.006); crash rate 2.0% to 2.2% (p 0.76)."""
    rows = [
        {"arm": arm, "at": day, "bought": int(n < buyers), "spend": 25 * (n < buyers), "crashed": int(n < crashes)}
        for arm, buyers, crashes in (("old", 50, 10), ("new", 70, 11))
        for day in ("2026-03-01", "2026-03-14")
        for n in range(500)
    ]
    metrics = {
        "conversion": {"kind": "proportion", "value": "bought"},
        "revenue": {"kind": "mean", "value": "spend", "aliases": ["revenue per user", "ARPU"]},
        "crash_rate": {"kind": "proportion", "value": "crashed", "better": "lower"},
    }
    return rows, {"id": "checkout", "metrics": metrics, "primary": ["conversion"], "guardrails": ["crash_rate"]}


def _game():
    """Day-7 retention 19.02% to 18.20% (p 0.0016); day-1 retention 44.82% to 44.23% (p 0.074); rounds flat."""
    arms = (("gate_30", 44_700, 20_034, 8_502, 52.456), ("gate_40", 45_489, 20_119, 8_279, 51.295))
    rows = [
        {"arm": arm, "first": int(n < first), "seventh": int(n < seventh), "played": rounds + 196 * (-1) ** n}
        for arm, size, first, seventh, rounds in arms
        for n in range(size)
    ]
    metrics = {
        "sum_gamerounds": {"kind": "mean", "value": "played"},
        "retention_1": {"kind": "proportion", "value": "first"},
        "retention_7": {"kind": "proportion", "value": "seventh"},
    }
    return rows, {"id": "game", "metrics": metrics}


def _arms():
    """B raises sign-ups on mobile, order value and latency. C lowers latency and churn."""
    random, rows = np.random.default_rng(1), []
    for arm, signups, slowness, price in (("control", 0.2, 1, 1), ("B", 0.24, 1.1, 1.06), ("C", 0.197, 0.9, 1)):
        for n in range(6000):
            device, orders = ("mobile", "desktop")[n % 2], random.poisson(0.5)
            rows.append(
                {
                    "arm": arm,
                    "at": f"2026-03-{1 + n // 2 % 14:02}",
                    "device": device,
                    "country": ("US", "DE", "UK")[n % 3],
                }
                | {"s": int(random.random() < (0.2 if (arm, device) == ("B", "desktop") else signups)), "n": orders}
                | {"rev": round(orders * price * random.uniform(20, 60), 2)}
                | {"ms": round(slowness * random.lognormal(6, 0.4))}
                | {"ch": int(random.random() < (0.035 if arm == "C" else 0.05))}
            )
    metrics = {
        "signup_rate": {"kind": "proportion", "value": "s"},
        "orders": {"kind": "mean", "value": "n"},
        "revenue": {"kind": "mean", "value": "rev"},
        "order_value": {"kind": "ratio", "numerator": "revenue", "denominator": "orders"},
        "latency_p95": {"kind": "quantile", "value": "ms", "q": 0.95, "better": "lower"},
        "churn": {"kind": "proportion", "value": "ch", "better": "lower"},
    }
    roles = {"primary": ["signup_rate"], "guardrails": ["latency_p95", "churn"], "segments": ["device", "country"]}
    return rows, {"id": "checkout", "metrics": metrics, **roles}


def _button():
    """One metric, 8% to 10%."""
    rows = [{"arm": arm, "clicked": int(n < clicks)} for arm, clicks in (("A", 400), ("B", 500)) for n in range(5000)]
    return rows, {"id": "b", "metrics": {"clicked": {"kind": "proportion", "value": "clicked"}}}


def _platform():
    """Names as an experimentation platform gives them."""
    arms = (("Control", 3676, 1021, 3.9968, 235), ("Test", 4036, 976, 4.2, 282))
    rows = [
        {"arm": arm, "a": int(n < carts), "b": int(n < trials), "c": lessons + 2.02 * (-1) ** n, "d": int(n < leavers)}
        for arm, carts, trials, lessons, leavers in arms
        for n in range(12_000)
    ]
    metrics = {
        "add_to_cart (event_dau)": {"kind": "proportion", "value": "a"},
        "Trial Start Rate": {"kind": "proportion", "value": "b"},
        "lessons_completed (event_count)": {"kind": "mean", "value": "c"},
        "D7 Unsubscribe Rate": {"kind": "proportion", "value": "d", "better": "lower"},
    }
    return rows, {"id": "course", "metrics": metrics}


EXPERIMENTS = {"shop": _shop, "game": _game, "arms": _arms, "button": _button, "platform": _platform}


def analyzed(folder, name):
    rows, spec = EXPERIMENTS[name]()
    with (folder / "units.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    spec |= {"exposures": {"table": "units.csv", "variant": "arm"}, "control": rows[0]["arm"]}
    if "at" in rows[0]:
        spec["exposures"]["time"], spec["end"] = "at", "2026-03-14"
    (folder / "experiment.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    return truelift.analyze(folder / "experiment.yaml")
