"""Simulated tables, and writing them to files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from numpy.typing import NDArray

from truelift.errors import TrueliftError
from truelift.stats.arrays import Ints


@dataclass(frozen=True)
class Labels:
    """A column of text, held as codes so that millions of rows stay cheap."""

    codes: Ints
    names: list[str]

    def __getitem__(self, rows: Ints) -> "Labels":
        return Labels(self.codes[rows], self.names)


Table = dict[str, NDArray[Any] | Labels]


def write_table(table: Table, path: Path) -> None:
    """As Parquet or CSV, by the path's suffix."""
    arrays = {name: values.codes if isinstance(values, Labels) else values for name, values in table.items()}
    columns = [
        _text(name, values) if isinstance(values, Labels) else duckdb.ColumnExpression(name)
        for name, values in table.items()
    ]
    with duckdb.connect() as connection:
        connection.register("simulated", arrays)
        rows = connection.table("simulated").select(*columns)
        try:
            (rows.write_parquet if path.suffix == ".parquet" else rows.write_csv)(str(path))
        except duckdb.IOException as error:
            raise TrueliftError(f"Cannot write to {path.parent}. Choose another folder. ({error})") from None


def _text(name: str, labels: Labels) -> duckdb.Expression:
    place = duckdb.ColumnExpression(name) + duckdb.ConstantExpression(1)
    return duckdb.FunctionExpression("list_extract", duckdb.ConstantExpression(labels.names), place).alias(name)
