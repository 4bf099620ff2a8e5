"""truelift beside tea-tasting and beside one hand-written query.

    python -m benchmarks.speed.analysis --peer PYTHON [--data FOLDER] [CASE ...]

PYTHON is an interpreter (3.12 or later) with tea-tasting, ibis-framework[duckdb] and polars installed.
"""

import json
import math
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import polars as pl
import yaml

import truelift
from benchmarks.harness import TRUELIFT, parser_of, print_header, print_row, run, side_by_side
from benchmarks.speed.data import METRICS, RATIOS, SEGMENTS, prepared

HERE = Path(__file__).parent
BY_HAND = """
import duckdb, pathlib, sys
duckdb.sql("SET enable_progress_bar = false")
for name in ("exposures", "events"):
    duckdb.sql(f"FROM '{sys.argv[1].format(name)}'").create_view(name)
print(duckdb.sql(pathlib.Path(sys.argv[2]).read_text()).fetchall()[-1][1])
"""


class Bench:
    def __init__(self, peer: str, folder: Path, repeats: int) -> None:
        self.peer, self.folder, self.repeats = peer, folder, repeats

    def plain(self) -> None:
        self._readout("10M units, 8 metrics, 2 segment columns", SEGMENTS, cuped=False)

    def cuped(self) -> None:
        self._readout("The same with CUPED and 2 ratios", SEGMENTS, cuped=True)

    def unsegmented(self) -> None:
        self._readout("The same with no segments", [], cuped=True)

    def csv(self) -> None:
        path = prepared(self.folder, "csv-units", 2_000_000) / "units.csv"
        self._readout("2M units in CSV, with CUPED, ratios and segments", SEGMENTS, cuped=True, path=path)

    def logs(self) -> None:
        self._logs("5M exposures, 50M events, 4 metrics", prepared(self.folder, "logs", 5_000_000), ".parquet")

    def csv_logs(self) -> None:
        self._logs("2M exposures, 20M events in CSV, text ids", prepared(self.folder, "text-logs", 2_000_000), ".csv")

    def p90(self) -> None:
        path = prepared(self.folder, "units", 1_000_000) / "units.parquet"
        metrics = {"p90": {"kind": "quantile", "value": "minutes", "q": 0.9}}
        spec = self._spec(path, metrics, [])
        self._in_process("p90 of 1M units", lambda: truelift.analyze(spec), "p90", path=str(path))

    def splits(self) -> None:
        path, metrics = prepared(self.folder, "units", 10_000) / "units.parquet", METRICS[:4]
        spec = self._spec(path, {name: {"value": name} for name in metrics}, [])
        title = "1,000 A/A splits of 10,000 units, 4 metrics"
        self._in_process(title, lambda: truelift.calibrate(spec), "splits", path=str(path), metrics=metrics)

    def _logs(self, title: str, folder: Path, suffix: str) -> None:
        spec = folder / "logs.yaml"
        spec.write_text((HERE / spec.name).read_text().replace(".parquet", suffix))
        by_hand = [sys.executable, "-c", BY_HAND, folder / f"{{}}{suffix}", HERE / "by_hand.sql"]
        costs = side_by_side({"ours": self._analyze(spec), "hand": by_hand}, self.repeats)
        self._require_agreement("waiting", float(costs["hand"].output))
        ratio = f"{costs['ours'].seconds / costs['hand'].seconds:.2f}x its time"
        print_row(title, costs["ours"], f"one query: {costs['hand']}", ratio)

    def _readout(self, title: str, segments: list[str], *, cuped: bool, path: Path | None = None) -> None:
        path = path or prepared(self.folder, "units", 10_000_000) / "units.parquet"
        ratios = RATIOS if cuped else {}
        metrics = {name: {"value": name} | ({"pre": f"past_{name}"} if cuped else {}) for name in METRICS}
        metrics |= {name: {"kind": "ratio", "numerator": a, "denominator": b} for name, (a, b) in ratios.items()}
        sample = (pl.read_csv if path.suffix == ".csv" else pl.read_parquet)(path, n_rows=10_000)
        values = {column: sample[column].unique().to_list() for column in segments}
        job = {"path": str(path), "metrics": METRICS, "ratios": ratios, "segments": values, "cuped": cuped}
        commands = {backend: self._peer("readout", **job, backend=backend) for backend in ("duckdb", "polars")}
        costs = side_by_side({"ours": self._analyze(self._spec(path, metrics, segments)), **commands}, self.repeats)
        fastest = min(commands, key=lambda backend: costs[backend].seconds)
        if not cuped:  # with CUPED the peer reports adjusted arm values, and truelift raw ones
            self._require_agreement("revenue", json.loads(costs[fastest].output))
        ratio = f"{costs[fastest].seconds / costs['ours'].seconds:.1f}x faster"
        print_row(title, costs["ours"], f"tea-tasting on {fastest}: {costs[fastest]}", ratio)

    def _in_process(self, title: str, ours, job: str, **arguments: object) -> None:
        times = []
        for _ in range(self.repeats + 1):
            started = time.perf_counter()
            ours()
            times.append(time.perf_counter() - started)
        seconds, theirs = median(times[1:]), json.loads(run(self._peer(job, **arguments)).output)
        ratio = f"{theirs / seconds:.0f}x faster"
        print_row(f"{title}, in process", f"{seconds:.2f} s", f"tea-tasting: {theirs:.1f} s", ratio)

    def _spec(self, table: Path, metrics: dict, segments: list[str]) -> Path:
        exposures = {"table": table.name, "variant": "variant"}
        spec = table.with_name("experiment.yaml")
        document = {"exposures": exposures, "control": "control", "metrics": metrics, "segments": segments}
        spec.write_text(yaml.safe_dump(document))
        return spec

    def _analyze(self, spec: Path | str) -> list[object]:
        return [TRUELIFT, "analyze", spec, "--no-report", "--out", self.folder / "out"]

    def _peer(self, job: str, **arguments: object) -> list[object]:
        return [self.peer, HERE / "tea_tasting_jobs.py", job, json.dumps(arguments)]

    def _require_agreement(self, metric: str, theirs: float) -> None:
        ours = next(row for row in truelift.Results.load(self.folder / "out").overall if row.metric == metric)
        if not math.isclose(ours.control.value, theirs, rel_tol=1e-9):
            sys.exit(f"The two sides disagree on {metric}: {ours.control.value} and {theirs}.")


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("cases", nargs="*", default=[name for name in vars(Bench) if not name.startswith("_")])
    parser.add_argument("--peer", required=True)
    parser.add_argument("--data", type=Path, help="Keeps the simulated inputs between runs.")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.peer, arguments.data or Path(scratch), arguments.repeats)
        print_header("Work", "truelift", "Beside", "Ratio")
        for case in arguments.cases:
            getattr(bench, case)()


if __name__ == "__main__":
    main()
