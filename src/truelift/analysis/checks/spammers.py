"""How many spammers each arm has, and whether handling them changes a verdict."""

from typing import Any

import numpy as np

from truelift import wording
from truelift.analysis.judging.evidence import Evidence, Verdicts
from truelift.analysis.measuring.cells import Cells
from truelift.outcome import FAIL_BELOW, Outcome, skipped, warn_of
from truelift.stats.counts import same_shares_p

_DONE = {"keep": "Kept", "cap": "Capped at the largest value of any other unit", "exclude": "Left out"}


def check(evidence: Evidence) -> Outcome:
    cells, action = evidence.cells, evidence.cells.plan.spammers
    if action is None:
        return skipped("No rule says who is a spammer or bot.")
    flagged, units = cells.sum("is_spammer")[0], cells.sum("units")[0]
    p = same_shares_p(list(np.stack([flagged, units - flagged]).transpose(2, 0, 1) / _alike(cells)))
    by_arm = dict(zip(cells.plan.arms, map(round, flagged.sum(1)), strict=True))
    return judged(evidence, {"action": action, "by_arm": by_arm, "p_value": None if np.isnan(p) else p})


def _alike(cells: Cells) -> float:
    """A cluster may be all spammers, so its units count as one: the mean size of a unit's cluster."""
    if not cells.plan.clustered:
        return 1.0
    sizes = [cells.total("units") / cells.total("clusters")]
    for metric in cells.plan.metrics.values():
        pooled, at = cells.moments(metric)[0].pool(0).pool(0), metric.layout.cluster_size
        if pooled.n:
            sizes.append(float(pooled.mean[at] + pooled.covariance[at, at] / pooled.mean[at]))
    return max(sizes)


def judged(verdicts: Verdicts, values: dict[str, Any]) -> Outcome:
    action, by_arm, p = values["action"], values["by_arm"], values["p_value"]
    sizes = wording.joined([f"{arm} {n:,}" for arm, n in by_arm.items()])
    summary = f"{_DONE[action]}: {wording.plural(sum(by_arm.values()), 'spammer')} ({sizes})."
    is_uneven = p is not None and p < FAIL_BELOW
    problems = [f"They are not spread evenly over the arms ({wording.p_equals(p)})."] if is_uneven else []
    if problems and action == "exclude":
        bias = "Leaving them out makes the arms differ; use `spammers: keep` or `cap`."
        return Outcome("fail", " ".join([summary, *problems, bias]), values)
    problems += [
        f"With them as they are, {kept.metric} in {kept.variant} is {kept.verdict}, not {row.verdict}."
        for row, kept in zip(verdicts.overall, verdicts.with_spammers, strict=False)
        if row.verdict != kept.verdict
    ]
    return warn_of(problems and [summary, *problems], summary, values)
