"""Rerun the benchmarks, one after another, and print their figures.

    python -m benchmarks [speed | accuracy | robustness | NAME ...] [--work DIR] [--python PYTHON]

With no name, all are run. NAME is one script, such as speed.analysis. The peers are installed with uv, each in an
environment of its own. DIR keeps those and the simulated inputs between runs. tea-tasting needs Python 3.12 or
later; name one as PYTHON if uv finds none.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from uv import find_uv_bin

from benchmarks.harness import ROOT, parser_of

RUNS = (
    "speed.analysis",
    "speed.scaling",
    "speed.cluster",
    "speed.start",
    "speed.doors",
    "speed.review",
    "speed.review_sources",
    "speed.code_scan",
    "speed.jab",
    "speed.hooks",
    "accuracy.calibration",
    "accuracy.log_checks doses",
    "accuracy.log_checks clean --draws 50",
    "accuracy.review held_out",
    "accuracy.reconciliation",
    "accuracy.jab_baseline",
    "accuracy.like",
    "accuracy.antibodies",
    "robustness.interruptions",
    "robustness.fuzz",
)
TEA_TASTING = ("tea-tasting==2.0.0", "ibis-framework[duckdb]", "polars")
SKILLJAB = ("skilljab==0.1.2",)


def environment(folder: Path, python: str, packages: tuple[str, ...]) -> Path:
    """The folder of its programs. Its bytecode is compiled, as truelift's is."""
    uv = find_uv_bin()
    subprocess.run([uv, "venv", "-q", "--allow-existing", "--python", python, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--compile-bytecode", "--python", folder, *packages], check=True)
    return folder / "bin"


def inputs_of(name: str, work: Path, newer_python: str) -> list[object]:
    match name:
        case "speed.analysis":
            return ["--data", work, "--peer", environment(work / "tea-tasting", newer_python, TEA_TASTING) / "python"]
        case "speed.scaling":
            return ["--data", work]
        case "speed.jab":
            return ["--skilljab", environment(work / "skilljab", sys.executable, SKILLJAB) / "skilljab"]
    return []


@contextmanager
def two_trino_nodes() -> Iterator[None]:
    try:
        python("tests.servers", "start", "--worker")
        yield
    finally:
        python("tests.servers", "stop")


def python(module: str, *arguments: object) -> bool:
    return subprocess.run([sys.executable, "-m", module, *map(str, arguments)], check=False).returncode == 0


def rerun(line: str, work: Path, newer_python: str) -> bool:
    name, *arguments = line.split()
    print(f"\n## {line}\n", flush=True)
    with two_trino_nodes() if name == "speed.cluster" else nullcontext():
        return python(f"benchmarks.{name}", *arguments, *inputs_of(name, work, newer_python))


def names_of(line: str) -> set[str]:
    return {line.split()[0], line.partition(".")[0]}


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--python", default=">=3.12")
    options, known = parser.parse_args(), set().union(*map(names_of, RUNS))
    chosen = set(options.names) or known
    if unknown := chosen - known:
        parser.error(f"{min(unknown)} is none of {', '.join(sorted(known))}")
    python("compileall", "-q", ROOT / "src")
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).absolute()
        failed = [line for line in RUNS if names_of(line) & chosen and not rerun(line, work, options.python)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
