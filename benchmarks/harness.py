"""Time whole processes side by side, so that what is reported is a ratio from one run."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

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


def run(command: Sequence[object], exit_code: int = 0) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
