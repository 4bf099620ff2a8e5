"""truelift beside one hand-written query, on a Trino coordinator with a worker.

python -m tests.servers start --worker
python -m benchmarks.speed.cluster [--events 20000000]
"""

import math
import secrets
import shutil
import sys
from pathlib import Path

import pyarrow.parquet

import truelift
from benchmarks.harness import TRUELIFT, parser_of, print_row, run, side_by_side
from tests import servers
from tests.warehouses import declare_in_hive, trino

HERE = Path(__file__).parent
BY_HAND = """
import pathlib, sys, trino
cursor = trino.dbapi.connect("127.0.0.1", int(sys.argv[1]), "by_hand", catalog="hive", schema=sys.argv[2]).cursor()
print(cursor.execute(pathlib.Path(sys.argv[3]).read_text()).fetchall()[-1][1])
"""
WORK_BY_NODE = """
SELECT node_id, SUM(split_cpu_time_ms), SUM(physical_input_bytes)
FROM system.runtime.tasks
WHERE query_id = (
  SELECT MAX(query_id) FROM system.runtime.queries WHERE source = 'truelift' AND query LIKE '%mean_v_0%'
)
GROUP BY node_id
ORDER BY node_id
"""


def load(folder: Path, schema: str, events: int) -> int:
    """How many events the tables hold."""
    run([sys.executable, "-m", "benchmarks.speed.data", folder, "logs", math.ceil(events / 9.9)])
    trino(f"CREATE SCHEMA hive.{schema}")
    for name in ("exposures", "events"):
        (folder / name).mkdir()
        file = (folder / f"{name}.parquet").rename(folder / name / "rows.parquet")
        declare_in_hive(f"hive.{schema}.{name}", pyarrow.parquet.read_schema(file), file.parent)
    return trino("SELECT COUNT(*) FROM events", schema)[0][0]


def main() -> None:
    parser = parser_of(__doc__)
    parser.add_argument("--events", type=int, default=20_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments, state, schema = parser.parse_args(), servers.running(), f"bench_{secrets.token_hex(4)}"
    if "worker" not in state.get("nodes", ()):
        sys.exit("First run: python -m tests.servers start --worker")
    folder, port = Path(state["folder"], schema), state["ports"]["trino"]
    folder.mkdir()
    events = load(folder, schema, arguments.events)
    address = f"trino://{servers.USER}@127.0.0.1:{port}/hive/{schema}"
    commands = {
        "hand": [sys.executable, "-c", BY_HAND, port, schema, HERE / "by_hand.sql"],
        "ours": [TRUELIFT, "analyze", HERE / "logs.yaml", "--warehouse", address, "--no-report", "--out", folder],
    }
    costs, results = side_by_side(commands, arguments.repeats), truelift.Results.load(folder)
    ours = next(row for row in results.overall if row.metric == "waiting").control.value
    if not math.isclose(ours, float(costs["hand"].output), rel_tol=1e-9):
        sys.exit(f"The two sides disagree: {ours} and {costs['hand'].output}.")
    ratio = f"{costs['ours'].seconds / costs['hand'].seconds:.2f}x its time"
    print_row(f"{events:,} events on two Trino nodes", costs["ours"], f"one query: {costs['hand']}", ratio)
    for node, milliseconds, read in trino(WORK_BY_NODE):
        print(f"{node}: {milliseconds / 1000:.1f} s of CPU and {read / 1e6:.0f} MB read, in the query that measures")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
