"""Time and memory at the real size, extrapolated from a few small runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import psutil
from pydantic import Field

from truelift.errors import TrueliftError
from truelift.jab.folder.storage import Document, Stored
from truelift.jab.runner.processes import MEGABYTE

_MODELS = {1.0: "linear", 1.5: "superlinear", 2.0: "quadratic", 3.0: "cubic"}
_GROWTH_MARGIN = 1.5
_CHECKPOINT_SHARE = 0.25
_LONGEST_STALL = 5


class StageCost(Stored):
    id: str
    seconds: float = Field(ge=0, allow_inf_nan=False)
    peak_mem_mb: float | None = Field(None, ge=0, allow_inf_nan=False)


class RunCost(Stored):
    """The part of a run.json that timing reads."""

    n_rows: int = Field(ge=1)
    crashed: bool = False
    stages: list[StageCost] = Field(min_length=1)

    def or_quicker(self, other: "RunCost") -> "RunCost":
        """Each stage from the run in which it was quicker."""
        pairs = zip(self.stages, other.stages, strict=True)
        return self.model_copy(update={"stages": [min(pair, key=lambda stage: stage.seconds) for pair in pairs]})


@dataclass(frozen=True)
class Forecast:
    model: str
    value: float
    low: float
    high: float

    @property
    def range(self) -> list[float]:
        return [round(self.low, 2), round(self.high, 2)]


def extrapolate(rows: Sequence[int], costs: Sequence[float], target: int, *, jitter: float, floor: float) -> Forecast:
    """Fit cost = start-up + slope * rows^power, where each measurement may be off by its noise.

    Start-up dwarfs the work in a small run, so growth counts only as far as it stands out from that noise.
    """
    sizes, measured = np.array(rows, dtype=float), np.array(costs)
    noise = max(jitter * float(measured.min()), floor, _noise_shown(sizes, measured))
    growth, last = float(measured[-1] - measured[0]), float(measured[-1])
    power = _power(sizes / sizes[-1], measured, noise)

    def at_target(rise: float, power: float, margin: float = 1) -> float:
        share = ((target / sizes[-1]) ** power - 1) / (1 - (sizes[0] / sizes[-1]) ** power)
        return max(last + max(rise, 0) * float(share) * margin, 0)

    value = at_target(growth, power)
    least = at_target(growth - noise, max(1, power - 0.5), 1 / _GROWTH_MARGIN)
    # A slow first run, as from a cold disk, must not hide the growth after it.
    most = at_target(last - float(measured.min()) + noise, power, _GROWTH_MARGIN)
    ends = (least, value, most)
    model = _MODELS[power] if growth > noise else "constant"
    return Forecast(model, value, max(min(ends) - noise, 0), max(ends) + noise)


def fit_timing(runs: Sequence[RunCost], target_n: int, ram_mb: float | None = None) -> Document:
    by_rows = {run.n_rows: run for run in sorted(runs, key=lambda run: run.n_rows) if not run.crashed}
    if len(by_rows) < 2:
        raise TrueliftError("Extrapolating takes finished runs at two sizes or more. Add a run of another size.")
    rows, stages = list(by_rows), [run.stages for run in by_rows.values()]
    if len({tuple(stage.id for stage in run) for run in stages}) > 1:
        raise TrueliftError("These runs have different stages. Give runs of one pipeline.")
    ram_mb = ram_mb or psutil.virtual_memory().total / MEGABYTE
    fits = {costs[0].id: _fit_stage(rows, costs, target_n, ram_mb) for costs in zip(*stages, strict=True)}
    total = sum(fit["seconds"] for fit in fits.values())
    low, high = (sum(fit["seconds_range"][end] for fit in fits.values()) for end in (0, 1))
    costly = next((name for name, fit in fits.items() if fit["seconds"] > _CHECKPOINT_SHARE * total), None)
    return {
        "target_n": target_n,
        "sizes": rows,
        "extrapolated": True,
        "low_confidence": len(rows) < 3 or high > 4 * low,
        "total_seconds": round(total, 2),
        "total_range": [round(low, 2), round(high, 2)],
        "checkpoint_before": costly,
        "checkpoint_reason": costly and f"the first stage with over {_CHECKPOINT_SHARE:.0%} of the time",
        "stages": fits,
        "message": (
            f"At {target_n:,} rows a run may take {low:,.1f} to {high:,.1f} s. This is an extrapolation "
            f"from runs of {rows[0]:,} to {rows[-1]:,} rows: it misses costs that show only at scale."
        ),
    }


def is_worth_repeating(runs: Sequence[RunCost]) -> bool:
    """Whether the largest run shows growth that one stall of the machine could explain."""
    if len({run.n_rows for run in runs}) < 2:
        return False
    fits = fit_timing(runs, runs[-1].n_rows)["stages"].values()
    is_quick = sum(stage.seconds for stage in runs[-1].stages) < _LONGEST_STALL
    return any(fit["superlinear"] or (is_quick and fit["model"] != "constant") for fit in fits)


def _fit_stage(rows: Sequence[int], costs: Sequence[StageCost], target: int, ram_mb: float) -> Document:
    time = extrapolate(rows, [cost.seconds for cost in costs], target, jitter=0.1, floor=0.005)
    peaks = [cost.peak_mem_mb for cost in costs if cost.peak_mem_mb]
    memory = extrapolate(rows, peaks, target, jitter=0.02, floor=1) if len(peaks) == len(rows) else None
    superlinear = time.model not in ("constant", "linear")
    flags = {
        "time grows faster than the data": superlinear,
        "may need more than half of the memory": memory is not None and memory.high > ram_mb / 2,
    }
    return {
        "model": time.model,
        "seconds": round(time.value, 3),
        "seconds_range": time.range,
        "mem_model": memory and memory.model,
        "peak_mem_mb": memory and round(memory.value, 1),
        "peak_mem_range": memory and memory.range,
        "superlinear": superlinear,
        "flags": [flag for flag, is_raised in flags.items() if is_raised],
        "measured": [
            {"n_rows": count, "seconds": cost.seconds, "peak_mem_mb": cost.peak_mem_mb}
            for count, cost in zip(rows, costs, strict=True)
        ],
    }


def _noise_shown(sizes: np.ndarray, costs: np.ndarray) -> float:
    """True cost neither falls nor levels off as the rows grow, so either of those is the machine's doing."""
    above_a_line = costs - np.interp(sizes, sizes[[0, -1]], costs[[0, -1]])
    return float(max(np.max(costs[:-1] - costs[1:]), 2 * above_a_line.max()))


def _power(sizes: np.ndarray, costs: np.ndarray, noise: float) -> float:
    """The power that fits best, where even the noise cannot put the points on a straight line."""

    def misfit(power: float) -> float:
        line = np.polynomial.Polynomial.fit(sizes**power, costs, 1)
        return float(np.abs(line(sizes**power) - costs).max())

    return 1.0 if misfit(1) <= noise or costs[-1] - costs[0] <= noise else min(_MODELS, key=misfit)
