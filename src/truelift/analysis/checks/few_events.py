"""Too few events, units or clusters for the normal approximation."""

import numpy as np

from truelift import wording
from truelift.analysis.judging.evidence import Evidence
from truelift.outcome import Outcome, warn_of
from truelift.stats.arrays import Floats, quietly

_ENOUGH = 10


def check(evidence: Evidence) -> Outcome:
    fewest = {name: float(_informative(evidence, name).min(initial=np.inf)) for name in evidence.metrics}
    thin = [name for name, count in fewest.items() if round(count, 6) < _ENOUGH]
    problem = (
        f"Some arm has fewer than {_ENOUGH} events or {evidence.randomised}s for {wording.joined(thin)}, "
        "so p-values and intervals are rough."
    )
    return warn_of([problem] if thin else [], "Every metric has enough events in every arm.", {"metrics": thin})


@quietly
def _informative(evidence: Evidence, name: str) -> Floats:
    """For each arm with data, how many observations carry the metric."""
    estimate, plan = evidence.estimates[name], evidence.cells.plan.metrics[name]
    count, value = estimate.independent[0], estimate.value[0]
    if evidence.metrics[name].kind == "proportion":
        count = np.minimum(count, estimate.n[0] * np.minimum(value, 1 - value))
    elif not plan.quantile and not evidence.cells.plan.size:
        moments = evidence.cells.moments(plan)[0].pool(1)
        mean, variance = moments.mean[:, 0], moments.covariance[:, 0, 0]
        if evidence.cells.extremes(plan.outcome)[0] == 0:
            count = np.nan_to_num(count * mean**2 / (mean**2 + variance))  # as many equal events as vary this much
    return np.asarray(count[estimate.n[0] > 0])
