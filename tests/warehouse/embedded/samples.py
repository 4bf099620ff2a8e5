"""One small table whose result is known by hand, and ways to read a file."""

import csv
from pathlib import Path

import openpyxl
import pytest

import truelift
from truelift.spec import Spec, Table
from truelift.warehouse.embedded.engine import Embedded
from truelift.warehouse.relations import RowFilter, Wanted
from truelift.warehouse.templates import Sql

ROWS = [["user_id", "arm", "revenue"], [1, "C", 1.5], [2, "C", 2.5], [3, "Tö", 3.5], [4, "Tö", 1204.5]]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
EXPECTED = ({"C": 2, "Tö": 2}, {"revenue": (2.0, 604.0)})


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def summary(source, **options):
    """The arms' sizes, and each metric's value in control and treatment."""
    results = truelift.analyze(source, **{"variant": "arm", "control": "C"} | options)
    return results.arms, {row.metric: (row.control.value, row.treatment.value) for row in results.overall}


def refusal(action, *arguments, **options):
    with pytest.raises(truelift.TrueliftError) as caught:
        action(*arguments, **options)
    return str(caught.value)


def column_of(folder, cells, delimiter=","):
    """A CSV with these cells in its column `v`."""
    with (folder / "column.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["row", "v"], *enumerate(cells)])
    return folder / "column.csv"


def read(path, kind, timezone="UTC", **settings):
    """The column `v` as the analysis gets it."""
    with Embedded(Spec.model_construct(timezone=timezone)) as engine:
        table = engine.open(Sql("t"), Table(table=str(path), **settings), Path(), ["v"])
        column = table.require("v", "the column")
        rows = engine.read(table, [column], RowFilter(table, Path(), engine.dialect))
        rows.relation([Wanted(Sql("ts"), column, kind)])
        return [value for (value,) in engine.rows("Reading", Sql("SELECT ts FROM t"))]
