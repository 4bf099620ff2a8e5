"""How time and memory grow at ten times the size, and logs larger than memory under a 2 GB cap.

    python -m benchmarks.speed.scaling [--data FOLDER] [CASE ...]

The cap is `ulimit -v`, set with Linux's `prlimit`.
"""

import sys
import tempfile
from pathlib import Path

import yaml

import truelift
from benchmarks.harness import TRUELIFT, Cost, parser_of, print_header, print_row, run
from benchmarks.speed.data import METRICS, SEGMENTS, prepared
from tests.agreement import differences

CAP = 2 * 10**9
LOGS = (Path(__file__).parent / "logs.yaml").read_text()
SORTED_METRICS = {
    "p95": {"kind": "quantile", "source": "events", "value": "ms", "q": 0.95},
    "capped": {"kind": "mean", "source": "events", "value": "ms", "cap": 0.99},
}


class Bench:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch = data, scratch

    def logs(self) -> None:
        specs = [self._logs("logs", size) for size in (500_000, 5_000_000)]
        self._tenfold("Logs in Parquet, 5M to 50M events", *specs)

    def csv_logs(self) -> None:
        specs = [self._logs("text-logs", size, ".csv") for size in (200_000, 2_000_000)]
        self._tenfold("Logs in CSV with text ids, 2M to 20M events", *specs)

    def units(self) -> None:
        specs = [self._units("units", size, ".parquet") for size in (1_000_000, 10_000_000)]
        self._tenfold("A table in Parquet, 1M to 10M units", *specs)

    def csv_units(self) -> None:
        specs = [self._units("csv-units", size, ".csv") for size in (200_000, 2_000_000)]
        self._tenfold("A table in CSV, 200,000 to 2M units", *specs)

    def days(self) -> None:
        long = self._logs("long-logs", 500_000) | {"end": "2026-12-05", "as_of": "2026-12-12"}
        self._tenfold("5M events, over 28 to 280 days", self._logs("logs", 500_000), long)

    def metrics(self) -> None:
        few = self._logs("logs", 500_000)
        many = {}
        for hours in range(60, 168 + 1, 12):
            for name, metric in few["metrics"].items():
                parts = {key: f"{metric[key]}_{hours}" for key in ("numerator", "denominator") if key in metric}
                many[f"{name}_{hours}"] = metric | (parts or {"window": f"{hours}h"})
        self._tenfold("5M events, 4 to 40 metrics in 10 windows", few, few | {"metrics": many})

    def capped(self) -> None:
        self._under_cap("Parquet", ".parquet")

    def csv_capped(self) -> None:
        self._under_cap("CSV", ".csv")

    def _tenfold(self, title: str, usual: dict, tenfold: dict) -> None:
        self._analyze(usual)  # compiles the templates
        small, large = self._analyze(usual), self._analyze(tenfold)
        growth = f"{large.seconds / small.seconds:.1f}x the time, {large.megabytes / small.megabytes:.1f}x the memory"
        print_row(title, large, f"at a tenth: {small}", growth)

    def _under_cap(self, form: str, suffix: str) -> None:
        spec = self._logs("text-logs", 2_000_000, suffix)
        spec["metrics"] |= SORTED_METRICS
        free, capped = self._analyze(spec, "free"), self._analyze(spec, "capped", "prlimit", f"--as={CAP}")
        if found := differences(*(truelift.Results.load(self.scratch / out) for out in ("free", "capped"))):
            sys.exit(f"The results differ under the cap: {found}")
        title = f"Under a 2 GB cap: 20M events in {form} with text ids, a quantile and a capped metric"
        print_row(title, capped, f"with no cap: {free}", f"{capped.seconds / free.seconds:.1f}x the time, same results")

    def _logs(self, kind: str, exposures: int, suffix: str = ".parquet") -> dict:
        spec, folder = yaml.safe_load(LOGS), prepared(self.data, kind, exposures)
        for table in (spec["exposures"], spec["sources"]["events"]):
            table["table"] = str((folder / table["table"]).with_suffix(suffix))
        return spec

    def _units(self, kind: str, units: int, suffix: str) -> dict:
        exposures = {"table": str(prepared(self.data, kind, units) / f"units{suffix}"), "variant": "variant"}
        metrics = {name: {"value": name, "pre": f"past_{name}"} for name in METRICS}
        return {"exposures": exposures, "control": "control", "metrics": metrics, "segments": SEGMENTS}

    def _analyze(self, spec: dict, out: str = "out", *launcher: str) -> Cost:
        path = self.scratch / "experiment.yaml"
        path.write_text(yaml.safe_dump(spec, sort_keys=False))
        return run([*launcher, TRUELIFT, "analyze", path, "--no-report", "--out", self.scratch / out])


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("cases", nargs="*", default=[name for name in vars(Bench) if not name.startswith("_")])
    parser.add_argument("--data", type=Path, help="Keeps the simulated inputs between runs.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.data or Path(scratch)).resolve(), Path(scratch))
        print_header("Work", "truelift", "Beside", "Ratio")
        for case in arguments.cases:
            getattr(bench, case)()


if __name__ == "__main__":
    main()
