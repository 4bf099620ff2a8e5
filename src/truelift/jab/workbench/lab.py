"""The lab: asks for runs of the pipeline on miniatures, and never makes the same run twice."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import median

from truelift.jab.design import Design
from truelift.jab.runner.answer import Answer
from truelift.jab.runner.checkers import CheckRecord
from truelift.jab.runner.run import Failure
from truelift.jab.stones.throws import Throw


@dataclass(frozen=True)
class Job:
    """A run to make. Jobs with the same `draw` get the same random numbers, which makes them a pair."""

    draw: int
    throws: tuple[Throw, ...] = ()
    varied: bool = False


@dataclass(frozen=True)
class Observation:
    truth: dict[str, float]
    answer: Answer
    failure: Failure | None = None
    checks: tuple[CheckRecord, ...] = ()
    seconds: dict[str, float] = field(default_factory=dict)
    n_rows: int = 0
    not_applied: str = ""
    """Why the job's stones changed nothing, if so."""

    @property
    def lost(self) -> list[str]:
        """The estimands that have no finite estimate."""
        return [name for name in self.truth if not math.isfinite(self.answer.estimate(name))]

    @property
    def is_sound(self) -> bool:
        return not self.failure and not self.lost

    def agrees_with(self, other: "Observation") -> bool:
        checks = [check.gist for check in self.checks] == [check.gist for check in other.checks]
        return checks and self.truth == other.truth and self.answer.agrees_with(other.answer)


Perform = Callable[[Sequence[Job]], Mapping[Job, Observation]]
"""Makes runs. It leaves out those for which the time budget did not last."""


class Lab:
    def __init__(self, design: Design, perform: Perform) -> None:
        self.design = design
        self.observed: dict[Job, Observation] = {}
        self.out_of_time = False
        self.activity = ""
        """What the runs are for, in words that name no stone."""
        self._perform = perform

    @property
    def usual_seconds(self) -> float:
        """Of one run."""
        return median(sum(seen.seconds.values()) for seen in self.observed.values())

    def observe(self, jobs: Iterable[Job]) -> None:
        # Early draws first, so that every series has its share should time run out.
        wanted = sorted((job for job in dict.fromkeys(jobs) if job not in self.observed), key=lambda job: job.draw)
        if wanted and not self.out_of_time:
            self.observed.update(self._perform(wanted))
        self.out_of_time |= any(job not in self.observed for job in wanted)

    def seen(self, jobs: Iterable[Job]) -> list[Observation]:
        """The observations of `jobs`, up to the first that is missing."""
        return [self.observed[job] for job in takewhile(self.observed.__contains__, jobs)]


def series(count: int, throws: tuple[Throw, ...] = (), *, varied: bool = False) -> list[Job]:
    return [Job(draw, throws, varied) for draw in range(count)]
