"""Each job through the command, Python and MCP, on a small table, a wide one and a year of logs.

python -m benchmarks.speed.doors [--repeats 5] [small | wide | year | jab ...]

The command is a whole process. Python and MCP are calls in a process that has made one before, as in a notebook or a
conversation; the MCP server is another process, reached over stdio.
"""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from shlex import split

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import truelift
from benchmarks.harness import ROOT, TRUELIFT, parser_of, print_header, print_row, run, seconds_in_turn

EXAMPLES = ROOT / "examples"
INPUTS = {"small": "small table", "wide": "wide table", "year": "year of logs"}
ToolCall = Callable[[str, dict[str, object]], None]


@dataclass(frozen=True)
class Job:
    title: str
    command: str
    python: Callable[[], object] | None = None
    tool: tuple[str, dict[str, object]] | None = None
    exit_code: int = 0


def experiment_jobs(name: str) -> list[Job]:
    """The write-up has a wrong claim about every metric."""
    spec, readout, text, out = f"{name}/experiment.yaml", f"{name}/readout", f"{name}/write-up.md", f"{name}/review"
    title, metrics = INPUTS[name], truelift.analyze(spec, out=readout).metrics
    claims = [f"In arm_1, {metric} rose {40 + place / 10:.1f}%." for place, metric in enumerate(metrics)]
    Path(text).write_text("\n\n".join(["# Results", *claims]))
    return [
        Job(
            f"`analyze`, {title}",
            f"analyze {spec} --out {readout}",
            partial(truelift.analyze, spec, out=readout),
            ("analyze", {"source": spec, "out": readout}),
        ),
        Job(f"`report`, {title}", f"report {readout}"),
        Job(
            f"`power`, {title}",
            f"power {spec} --lift 5%",
            partial(truelift.power, spec, lift="5%"),
            ("power", {"source": spec, "lift": "5%"}),
        ),
        Job(f"`calibrate`, {title}", f"calibrate {spec}", partial(truelift.calibrate, spec)),
        Job(
            f"`check`, {title}",
            f"check {text} --results {readout}",
            partial(truelift.check, text, readout),
            ("check_commentary", {"readout": readout, "text": Path(text).read_text()}),
            exit_code=1,
        ),
        Job(
            f"`review`, {title}",
            f"review {text} --results {readout} --out {out}",
            partial(truelift.review, text, results=readout, out=out),
            ("review", {"document": text, "results": readout, "out": out}),
            exit_code=1,
        ),
    ]


def pipeline_jobs() -> list[Job]:
    """jab has no Python interface."""
    shutil.copytree(EXAMPLES / "naive_regression", "naive")
    files = {"pipeline": "naive/pipeline.yaml", "spec": "naive/spec.yaml"}
    command = "jab crash-test {pipeline} --spec {spec}".format_map(files)
    return [Job("`jab crash-test`, an example", command, tool=("crash_test", files), exit_code=1)]


@contextlib.contextmanager
def mcp_session() -> Iterator[ToolCall]:
    client = Client(StdioServerParameters(command=TRUELIFT, args=["mcp"]))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):

        def call(tool: str, arguments: dict[str, object]) -> None:
            if (result := portal.call(client.call_tool, tool, arguments)).is_error:
                sys.exit(f"failed: {tool}: {result.content[0].text}")

        yield call


def times(job: Job, call: ToolCall, repeats: int) -> list[str]:
    doors = {
        "command": partial(run, [TRUELIFT, *split(job.command)], job.exit_code),
        "python": job.python,
        "mcp": job.tool and partial(call, *job.tool),
    }
    seconds = seconds_in_turn({door: work for door, work in doors.items() if work}, repeats)
    return [f"{seconds[door]:.2f} s" if door in seconds else "" for door in doors]


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("inputs", nargs="*", default=[*INPUTS, "jab"])
    parser.add_argument("--repeats", type=int, default=5, help="Of the small jobs. The others are timed once.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run([sys.executable, "-m", "benchmarks.speed.unlike_data", scratch])
        with contextlib.chdir(scratch), mcp_session() as call:
            print_header("Work", "Command", "Python", "MCP")
            for name in arguments.inputs:
                for job in pipeline_jobs() if name == "jab" else experiment_jobs(name):
                    print_row(job.title, *times(job, call, arguments.repeats if name == "small" else 1))


if __name__ == "__main__":
    main()
