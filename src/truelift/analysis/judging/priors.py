"""The prior on lift for each metric: as stated, or fitted from past results."""

from pathlib import Path

import numpy as np

from truelift.errors import TrueliftError
from truelift.files import expanded
from truelift.results import FILE_NAME, Results
from truelift.spec import Spec

_FEWEST_PAST_EFFECTS = 5


def priors_for(spec: Spec, folder: Path) -> dict[str, tuple[float, float]]:
    """Mean and standard deviation by metric. One with little past of its own takes that of all metrics.

    A guardrail gets none: it is there to catch the large harm that a prior would not believe.
    """
    if spec.prior is None:
        return {}
    names = [name for name in spec.metrics if spec.role(name) != "guardrail"]
    if spec.prior.sd is not None:
        return dict.fromkeys(names, (spec.prior.mean, spec.prior.sd))
    from truelift.stats.bayes import fit_prior_sd

    place = folder / expanded(spec.prior.folder or "")
    past = _past_lifts(place, spec.id)
    everything = [effect for effects in past.values() for effect in effects]
    if len(everything) < _FEWEST_PAST_EFFECTS:
        raise TrueliftError(
            f"A prior needs at least {_FEWEST_PAST_EFFECTS} past effects, and the {FILE_NAME} files under {place} "
            f"hold {len(everything)} from other valid experiments. Add more, or state one: `prior: {{sd: 0.05}}`."
        )
    own = {name: past[name] for name in names if len(past.get(name, ())) >= _FEWEST_PAST_EFFECTS}
    return {name: (0.0, fit_prior_sd(*np.array(own.get(name, everything)).T)) for name in names}


def _past_lifts(place: Path, own_id: str) -> dict[str, list[tuple[float, float]]]:
    """Each lift with its variance. An experiment that was analyzed twice counts once, by its fullest run."""
    runs = [Results.load(file) for file in sorted(place.rglob(f"*{FILE_NAME}"))]
    fullest = {run.id: run for run in sorted(runs, key=lambda run: sum(run.arms.values())) if run.id != own_id}
    lifts: dict[str, list[tuple[float, float]]] = {}
    for run in fullest.values():
        for row in run.overall:
            if row.lift and row.standard_error and row.control.value and run.decision[row.variant].action != "invalid":
                lifts.setdefault(row.metric, []).append(
                    (row.lift.estimate, (row.standard_error / row.control.value) ** 2)
                )
    return lifts
