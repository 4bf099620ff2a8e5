"""Small experiments with round figures, and reviews of text against them."""

from datetime import date, timedelta

import pandas as pd
import yaml

import truelift

METRICS = {
    "conversion": {"kind": "proportion", "value": "bought"},
    "revenue": {"kind": "mean", "value": "revenue", "aliases": ["revenue per user", "ARPU"]},
    "crash_rate": {"kind": "proportion", "value": "crashed", "better": "lower"},
}


def arm(name, n=1000, days=14, **counts):
    """`counts` says how many of the units have a 1 in each column. A buyer spends 25."""
    units = pd.DataFrame({column: [int(i < count) for i in range(n)] for column, count in counts.items()})
    at = [date(2026, 3, 1) + timedelta(i % days) for i in range(n)]
    return units.assign(user=[f"{name}{i}" for i in range(n)], arm=name, at=at, revenue=25 * units["bought"])


def write_spec(folder, units=None, days=14, **spec):
    """By default conversion goes from 10% to 14%, revenue from 2.50 to 3.50 and crashes from 2.0% to 2.2%."""
    arms = units or [arm("old", days=days, bought=100, crashed=20), arm("new", days=days, bought=140, crashed=22)]
    pd.concat(arms).to_csv(folder / "units.csv", index=False)
    document = {
        "id": "checkout",
        "exposures": {"table": "units.csv", "unit": "user", "variant": "arm", "time": "at"},
        "control": "old",
        "start": "2026-03-01",
        "end": str(date(2026, 3, 1) + timedelta(days - 1)),
        "metrics": METRICS,
        "primary": ["conversion"],
        "guardrails": ["crash_rate"],
    }
    kept = {key: value for key, value in (document | spec).items() if value is not None}
    (folder / "experiment.yaml").write_text(yaml.safe_dump(kept, sort_keys=False))
    return folder / "experiment.yaml"


def analyzed(folder, *arguments, **spec):
    return truelift.analyze(write_spec(folder, *arguments, **spec))


def reviewed(folder, text, results, **settings):
    (folder / "text.md").write_text(text, encoding="utf-8")
    (folder / "policy.yaml").write_text(yaml.safe_dump(settings or {"policy": {}}))
    return truelift.review(folder / "text.md", results=results, policy=folder / "policy.yaml")


def finding(review, name):
    return next(found for found in review.findings if found.id == name)
