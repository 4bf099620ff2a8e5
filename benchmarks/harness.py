"""Time whole processes side by side, so that what is reported is a ratio from one run."""

import argparse
import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from timeit import timeit

ROOT = Path(__file__).parents[1]
TRUELIFT = str(Path(sys.executable).with_name("truelift"))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def side_by_side(
    commands: Mapping[str, Sequence[object]], repeats: int, exit_codes: Mapping[str, int] = {}
) -> dict[str, Cost]:
    """Each command's median. They take turns, after one round that warms the file cache."""
    rounds = [
        {name: run(command, exit_codes.get(name, 0)) for name, command in commands.items()} for _ in range(repeats + 1)
    ][1:]
    return {
        name: Cost(
            median(costs[name].seconds for costs in rounds),
            median(costs[name].megabytes for costs in rounds),
            rounds[-1][name].output,
        )
        for name in commands
    }


def seconds_in_turn(calls: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """The same for calls in this process."""
    rounds = [{name: timeit(call, gc.enable, number=1) for name, call in calls.items()} for _ in range(repeats + 1)]
    return {name: median(seconds[name] for seconds in rounds[1:]) for name in calls}


def run(command: Sequence[object], exit_code: int = 0) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def parser_of(docstring: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=docstring, formatter_class=argparse.RawDescriptionHelpFormatter)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
