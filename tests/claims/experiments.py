"""Two small experiments with round figures, and a way to write what should be made of a text about them."""

import csv
import re

import numpy as np
import yaml

import truelift

_STATUSES = {"+": "verified", "-": "contradicted", "~": "imprecise", "?": "unverified"}
_MARK = re.compile(r"«([-+~?])(.*?)»", re.DOTALL)
_CELL = 2500

_METRICS = {
    "conversion": {"kind": "proportion", "value": "bought"},
    "revenue": {"kind": "mean", "value": "spend", "aliases": ["ARPU"]},
    "retention_1": {"kind": "proportion", "value": "day_1"},
    "retention_7": {"kind": "proportion", "value": "day_7"},
    "crash_rate": {"kind": "proportion", "value": "crashed", "better": "lower"},
    "latency_ms": {"kind": "mean", "value": "ms", "better": "lower"},
    "support_tickets": {"kind": "mean", "value": "tickets", "better": "lower"},
}
# By arm and platform: buyers, what each spends, back on day 1 and 7, crashes, mean latency, tickets.
_CELLS = {
    ("control", "mobile"): (200, 25, 1125, 750, 50, 400, 200),
    ("control", "desktop"): (300, 25, 1125, 750, 50, 400, 200),
    ("one_page", "mobile"): (290, 27.5, 1140, 665, 55, 368, 194),
    ("one_page", "desktop"): (310, 27.5, 1140, 665, 55, 368, 194),
    ("wizard", "mobile"): (180, 25, 1125, 760, 90, 452, 200),
    ("wizard", "desktop"): (305, 25, 1115, 770, 90, 452, 210),
}


def analyzed(folder, *arms, **spec):
    """With control and one_page, 5,000 units each, over 14 days:

    conversion       10% to 12%, +20% (CI +7.3% to +34.4%), p 0.0014; mobile 8% to 11.6%; desktop 12% to 12.4%, p 0.67
    revenue          $2.50 to $3.30, +32%
    retention_1      45% to 45.6%, +1.3%, p 0.55
    retention_7      30% to 26.6%, -11.3%, p 0.0002
    crash_rate       2% to 2.2%, +10%, p 0.49
    latency_ms       400 to 368, -8%
    support_tickets  0.08 to 0.0776, -3%, p 0.66

    wizard has conversion 9.7% (-3%, p 0.61), crash_rate 3.6% (+80%) and latency_ms 452 (+13%).
    """
    place = np.arange(_CELL)
    with (folder / "units.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["arm", "platform", "day", "bought", "spend", "day_1", "day_7", "crashed", "ms", "tickets"])
        for (arm, platform), (buyers, price, day_1, day_7, crashes, ms, tickets) in _CELLS.items():
            flags = [(place < count).astype(int) for count in (buyers, day_1, day_7, crashes, tickets)]
            days = np.datetime64("2026-03-01") + place % 14
            columns = [days, flags[0], flags[0] * price, *flags[1:4], ms + 100 * (-1) ** place, flags[4]]
            writer.writerows([arm, platform, *row] for row in zip(*columns, strict=True) if arm in ("control", *arms))
    defaults = {
        "id": "checkout",
        "exposures": {"table": "units.csv", "variant": "arm", "time": "day"},
        "control": "control",
        "end": "2026-03-14",
        "metrics": _METRICS,
        "primary": ["conversion"],
        "guardrails": ["crash_rate", "latency_ms"],
        "segments": ["platform"],
    }
    (folder / "experiment.yaml").write_text(yaml.safe_dump(defaults | spec, sort_keys=False))
    return truelift.analyze(folder / "experiment.yaml")


def mistakes(marked, claims_of):
    """`«+4%»` must be verified, `«-4%»` contradicted and `«~4%»` imprecise; `«?4%»` must be unverified.

    What has no mark must not be contradicted.
    """
    text, marks = _MARK.sub(r"\2", marked), []
    for match in _MARK.finditer(marked):
        start = len(_MARK.sub(r"\2", marked[: match.start()]))
        marks.append((start, start + len(match[2]), _STATUSES[match[1]]))
    claims, found = claims_of(text), []
    for start, end, status in marks:
        on_it = [claim for claim in claims if claim.span[0] < end and start < claim.span[1]]
        statuses = {claim.status for claim in on_it}
        if status not in statuses or (status == "verified" and len(statuses) > 1):
            found.append(f"{text[start:end]!r} is not {status}: {[claim.message for claim in on_it]}")
    for claim in claims:
        is_marked = any(claim.span[0] < end and start < claim.span[1] for start, end, _ in marks)
        if claim.status == "contradicted" and not is_marked:
            found.append(f"stray: {claim.message}")
    return found
