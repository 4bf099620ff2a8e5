"""The files that a reader has: those of the demo, or stand-ins for their own."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import truelift
from tests.jab.projects import lay
from tests.reviewing import sample_repo
from tests.services import statsig
from tests.services.notion import paragraph
from truelift.jab.folder.skill import init_skill
from truelift.jab.sample import write_sample
from truelift.workflows import demo

_UNITS, _DAYS = 2800, 14
_CLAIM = "Conversion rose 33.3%."
_TEAM_SPEC = """
id: checkout_v2
control: Control
start: 2026-03-02
end: 2026-03-15
exposures: {table: exposures.csv, unit: user_id, variant: variant, time: exposed_at}
eligible: {table: exposures.csv, unit: user_id, time: exposed_at}
classification: {type: onboarding}
sources: {orders: {table: orders.csv, unit: user_id, time: ordered_at}}
metrics: {conversion: {kind: proportion, source: orders}}
"""
STATSIG_REPLIES = statsig.replies(
    exposures=statsig.exposures(Control=_UNITS // 2, Test=_UNITS // 2),
    results={"id-Test": statsig.pulse([statsig.row("Conversion", 0.15, 0.2, units=(_UNITS // 2, _UNITS // 2))])},
)


def write_demo(folder: Path, units: int) -> Path:
    """What the pages use of `truelift demo`'s folder. Its skill is set up, but has not been crash-tested."""
    with patch.object(demo, "SHOP", replace(demo.SHOP, units=units)):
        truelift.analyze(demo.write_project(folder), out=folder / "readout", report=False)
    pipeline, spec = write_sample(folder / "crash-test")
    init_skill("discount-effect", pipeline, folder / "crash-test/skill", spec, force=False)
    return folder


def write_own_files(folder: Path, notion) -> str:
    """A sound experiment in which 15% and 20% buy, in every form that a page asks for. Returns its page in Notion."""
    users = [
        (user, user % 2, datetime(2026, 3, 2, 18) + timedelta(user // 40 % _DAYS), user // 2 % 20 < 3 + user % 2)
        for user in range(_UNITS)
    ]
    exposures = "".join(f"{user},{('Control', 'Test')[arm]},{time}\n" for user, arm, time, _ in users)
    orders = "".join(f"{user},{time},{10 + user % 7}\n" for user, _, time, buys in users if buys)
    errors = "".join(f"{user},{('old', 'new')[arm]},{user % 3}\n" for user, arm, _, _ in users)
    page = notion.add_page("Checkout readout", paragraph(_CLAIM))
    daily = _UNITS // _DAYS
    counts = [[f"2026-03-{day + 1:02}", 1, daily, daily, day * daily, day * daily, 0] for day in range(1, _DAYS + 1)]
    files = {
        "exposures.csv": f"user_id,variant,exposed_at\n{exposures}",
        "orders.csv": f"user_id,ordered_at,amount\n{orders}",
        "users.csv": f"user_id,arm,errors\n{errors}",
        "team.yaml": _TEAM_SPEC,
        "write-up.md": _CLAIM,
        "page.json": json.dumps({"object": "page_markdown", "id": page, "markdown": _CLAIM}),
        "replies/experiment.json": json.dumps(STATSIG_REPLIES["experiment"]),
        "replies/results.json": json.dumps(STATSIG_REPLIES["results"]["id-Test"]),
        "rows.json": json.dumps(counts),
    }
    sample_repo.write(lay(folder, files))
    return notion.link(page)
