"""The peer's side of `benchmarks.speed.analysis`. It runs in a Python that has tea-tasting, and prints JSON."""

import json
import sys
import time

import tea_tasting as tt


def readout(path, backend, metrics, ratios, segments, cuped):
    """Every treatment against control, overall and in each segment value. A CSV is parsed only once."""
    before = (lambda name: f"past_{name}") if cuped else (lambda name: None)
    measured = {name: tt.Mean(name, before(name)) for name in metrics}
    measured |= {name: tt.RatioOfMeans(*parts, *map(before, parts)) for name, parts in ratios.items()}
    experiment = tt.Experiment(measured, variant="variant")
    results = [experiment.analyze(table, control="control", all_variants=True) for table in backend(path, segments)]
    return results[0]["control", "a"]["revenue"].control


def duckdb_tables(path, segments):
    import ibis

    engine = ibis.duckdb.connect()
    table = engine.read_csv(path).cache() if path.endswith(".csv") else engine.read_parquet(path)
    table = table.cast({name: "int8" for name, kind in table.schema().items() if kind.is_boolean()})
    yield table
    for column, values in segments.items():
        yield from (table.filter(table[column] == value) for value in values)


def polars_tables(path, segments):
    import polars as pl

    table = pl.read_csv(path).lazy() if path.endswith(".csv") else pl.scan_parquet(path)
    table = table.with_columns(pl.col(pl.Boolean).cast(pl.Int8))
    yield table
    for column, values in segments.items():
        yield from (table.filter(pl.col(column) == value) for value in values)


def seconds_for_p90(path):
    import polars as pl

    frame = pl.read_parquet(path, columns=["variant", "minutes"])
    experiment = tt.Experiment({"p90": tt.Quantile("minutes", 0.9, n_resamples=1000, batch=20)}, variant="variant")
    started = time.perf_counter()
    experiment.analyze(frame, control="control", all_variants=True)
    return time.perf_counter() - started


def seconds_for_splits(path, metrics):
    import polars as pl

    frame = pl.read_parquet(path, columns=metrics).cast(pl.Float64)
    experiment = tt.Experiment({name: tt.Mean(name) for name in metrics})
    started = time.perf_counter()
    experiment.simulate(frame, 1000)
    return time.perf_counter() - started


if __name__ == "__main__":
    job, arguments = sys.argv[1], json.loads(sys.argv[2])
    if job == "readout":
        arguments["backend"] = {"duckdb": duckdb_tables, "polars": polars_tables}[arguments["backend"]]
    print(json.dumps({"readout": readout, "p90": seconds_for_p90, "splits": seconds_for_splits}[job](**arguments)))
