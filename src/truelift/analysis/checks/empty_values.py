"""Empty ids, times and metric values, and whether the arms lose values alike."""

import numpy as np

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.outcome import FAIL_BELOW, Outcome, warn_of
from truelift.stats.counts import same_shares_p


def check(evidence: Evidence) -> Outcome:
    excluded, study = evidence.excluded, evidence.study
    left_out = {
        ("exposure row", "no unit id"): excluded.no_unit,
        ("exposure row", "no time"): excluded.no_time,
        ("unit", "no cluster"): excluded.no_cluster,
        **{(f"{name} row", "no time"): source.no_time for name, source in study.sources.items()},
    }
    problems = [f"Left out: {wording.plural(n, what)} with {lack}." for (what, lack), n in left_out.items() if n]
    empty = {name: round(estimate.missing[0].sum()) for name, estimate in evidence.estimates.items()}
    problems += [_describe(evidence, name) for name, n in empty.items() if n and evidence.metrics[name].kind != "ratio"]
    return warn_of(problems, "No id, time or metric value is empty.", {"units_by_metric": empty})


def _describe(evidence: Evidence, name: str) -> str:
    estimate, part = evidence.estimates[name], evidence.study.spec.parts(name)[0]
    empty, drops = estimate.missing[0], part.missing == "drop" and not part.per_event
    filled = estimate.n[0] - (0 if drops else empty)
    fate = "left out" if drops else "skipped" if part.per_event and part.missing != "zero" else "counted as zero"
    is_uneven = same_shares_p([np.stack([empty, filled])]) < FAIL_BELOW
    bias = " They are more common in one arm, which can bias the result." if is_uneven else ""
    return f"{name} has empty values for {wording.plural(empty.sum(), 'unit')}, {fate}.{bias}"
