"""The summary that truelift writes must pass the check that it holds others to."""

import csv

import numpy as np
import pytest
import yaml

import truelift
from truelift.claims.strict.rules import check_commentary
from truelift.report.summary import as_markdown

_ARMS = (
    ("control", "treatment"),
    ("A", "B", "C"),
    ("off", "on"),
    ("0", "1"),
    ("gate_30", "gate_40"),
    ("old", "new", "v2"),
)
_RATES = ("conversion", "retention_7", "d1_retention", "is_churned", "clicked", "win_rate", "signup")
_MEANS = ("revenue", "revenue_per_user", "sessions", "latency_ms", "score", "time_spent", "net_change", "orders")


def random_results(folder, seed):
    random = np.random.default_rng(seed)
    arms, size = _ARMS[seed % len(_ARMS)], int(random.choice([60, 900, 3000]))
    arm, day = random.integers(0, len(arms), size), random.integers(0, 14, size)
    columns, metrics = {"arm": np.array(arms)[arm], "day": np.datetime64("2026-03-01") + day}, {}
    for name in map(str, random.choice([*_RATES, *_MEANS], random.integers(1, 7), replace=False)):
        lift = random.choice([-0.3, 0, 0.02, 0.4]) * (arm > 0)
        metrics[name] = {"value": name, "better": str(random.choice(["higher", "lower"]))}
        if name in _RATES:
            columns[name] = (random.random(size) < random.choice([0.02, 0.3, 0.7]) * (1 + lift)).astype(int)
            continue
        past = random.normal(0, 1, size)
        columns[name] = random.choice([-2, 0.01, 5, 4e4]) * (1 + lift + past + random.normal(0, 1, size))
        columns[f"past_{name}"] = past
        metrics[name] |= {"kind": "mean", **({"pre": f"past_{name}"} if random.random() < 0.4 else {})}
    guardrails = [name for name in list(metrics)[1:] if random.random() < 0.4]
    for name in guardrails[::2]:
        metrics[name]["margin"] = str(random.choice(["1%", "50%"]))
    options = {
        "end": str(random.choice(["2026-03-14", "2026-04-30"])),
        "prior": {"sd": "5%"},
        "alpha": 0.1,
        "split": dict(zip(arms, range(2, 2 + len(arms)), strict=True)),
        "primary": list(metrics)[:1],
    }
    spec = {"id": "test", "exposures": {"table": "t.csv", "variant": "arm", "time": "day"}, "control": arms[0]}
    spec |= {key: value for key, value in options.items() if random.random() < 0.35}
    with (folder / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    (folder / "experiment.yaml").write_text(yaml.safe_dump(spec | {"metrics": metrics, "guardrails": guardrails}))
    return truelift.analyze(folder / "experiment.yaml")


@pytest.mark.parametrize("seed", range(12))
def test_the_summary_of_any_results_passes(tmp_path, seed):
    results = random_results(tmp_path, seed)
    checked = check_commentary(as_markdown(results), results)
    assert checked.verdict == "pass", str(checked)
    assert len(checked.claims) >= 5 * len(results.overall)
