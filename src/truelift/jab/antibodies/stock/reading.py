"""A sample of a table of any size, in one pass and in little memory."""

import codecs
import csv
import gzip
import io
import random
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from itertools import chain, compress
from pathlib import Path
from typing import IO

from .sample import Sample

_MOST_ROWS = 50_000
_MOST_CELLS = 1_500_000
_FEWEST_ROWS = 2_000
_CHUNK = 2**20
_SEPARATORS = ",;\t|"
_OPENS_A_CELL = re.compile(rf'(^|[{_SEPARATORS}])"([^"]|"")*$')
_TABLE = re.compile(r"\.(csv|tsv|tab|txt|parquet)(\.gz)?$", re.IGNORECASE)


class Unreadable(Exception):
    """The checker could not look at the data, which is no pass."""


def tables_at(path: Path) -> list[Path]:
    """The file itself, or else the tables in the folder or under the prefix."""
    if path.is_file():
        return [path]
    near = path.iterdir() if path.is_dir() else (f for f in path.parent.iterdir() if f.name.startswith(f"{path.name}."))
    return sorted(file for file in near if _TABLE.search(file.name))


def read_sample(path: Path, *, with_twins: bool = False) -> Sample:
    """Random rows. `with_twins` picks them by their content, so that a row comes with all its copies."""
    with path.open("rb") as raw:
        start = raw.read(4)
    if start == b"PAR1":
        return _sample_parquet(path, with_twins)
    try:
        with _as_text(path, start) as text:
            return _sample_text(text, with_twins)
    except (csv.Error, EOFError, OSError, zlib.error) as error:
        raise Unreadable(f"{path.name} is not a table that can be read: {error}.") from None


def separator_of(header: str) -> str:
    unquoted = re.sub(r'"[^"]*"', "name", header)
    separator = max(_SEPARATORS, key=unquoted.count)
    return " " if separator not in unquoted and " " in unquoted.strip() else separator


def _as_text(path: Path, start: bytes) -> IO[str]:
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(path, "rt", encoding="utf-8-sig", errors="replace")
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return path.open(encoding="utf-16" if is_wide else "utf-8-sig", errors="replace")


def _sample_text(text: IO[str], with_twins: bool) -> Sample:
    csv.field_size_limit(2**30)
    lines = iter(text.readline, "")
    header = next(filter(str.strip, lines), "")
    if _OPENS_A_CELL.search(header):  # and is not just an inch sign
        header = _completed(header, lines)
    separator = separator_of(header)
    names = [name.strip() for name in next(_parse(header, separator), [])]
    kept, total = _thin(_records(text), _rows_to_keep(len(names)), with_twins)
    parsed = [(row, count) for (_, record), count in kept.items() for row in _parse(record, separator) if any(row)]
    # R leaves the column of row names out of the header.
    extra = int(all(len(row) == len(names) + 1 for row, _ in parsed))
    whole = [(row[extra:], count) for row, count in parsed if len(row) == len(names) + extra]
    if len(whole) < 0.9 * len(parsed):
        raise csv.Error("its rows are not as long as its first line, which should be the header")
    return Sample(names, [row for row, _ in whole], [count for _, count in whole], total, separator == ";")


def _parse(record: str, separator: str) -> Iterator[list[str]]:
    if '"' not in record:
        return iter([record.split() if separator == " " else record.rstrip("\n").split(separator)])
    return csv.reader(io.StringIO(record), delimiter=separator, skipinitialspace=True)


def _records(text: IO[str]) -> Iterator[list[str]]:
    """The lines in chunks, with those of a cell that spans several joined."""
    while lines := text.readlines(_CHUNK):
        if not any('"' in line and line.count('"') % 2 for line in lines):
            yield lines
            continue
        rest = iter(lines)
        onward = chain(rest, iter(text.readline, ""))
        yield [_completed(line, onward) for line in rest]


def _completed(line: str, onward: Iterator[str]) -> str:
    """The line, and those that it takes to close its quotes. A stray quote never closes, so there is a limit."""
    parts, is_open = [line], line.count('"') % 2
    while is_open and len(parts) < 1_000 and (more := next(onward, "")):
        parts.append(more)
        is_open ^= more.count('"') % 2
    return "".join(parts)


def _thin(chunks: Iterator[list[str]], most: int, with_twins: bool) -> tuple[Counter[tuple[int, str]], int]:
    """Give each record a ticket and keep the low ones, with a bar that falls as the file goes on."""
    kept: Counter[tuple[int, str]] = Counter()
    bar, total, draw = 2**32, 0, random.Random(0).getrandbits
    for records in chunks:
        total += len(records)
        tickets = list(map(zlib.crc32, map(str.encode, records)) if with_twins else map(draw, [32] * len(records)))
        kept.update(compress(zip(tickets, records, strict=True), map(bar.__gt__, tickets)))
        while len(kept) > most:
            bar //= 2
            kept = Counter({key: count for key, count in kept.items() if key[0] < bar})
    return kept, total


def _sample_parquet(path: Path, with_twins: bool) -> Sample:
    duckdb = import_module("duckdb")  # by name, so that a crash test does not preload it for text files
    try:
        with duckdb.connect() as database:
            table = database.read_parquet(str(path))
            total = table.shape[0]
            step = total // _rows_to_keep(len(table.columns)) + 1
            chosen = f"WHERE hash(*COLUMNS(*)) % {step} = 0 GROUP BY ALL"
            if not with_twins:
                chosen = f"QUALIFY hash(row_number() OVER ()) % {step} = 0"
            cells = f"coalesce(COLUMNS(*)::VARCHAR, ''), {'count(*)' if with_twins else 1}"
            rows = table.query("data", f"SELECT {cells} FROM data {chosen}").fetchall()
            return Sample(table.columns, [row[:-1] for row in rows], [row[-1] for row in rows], total)
    except duckdb.Error as error:
        raise Unreadable(f"{path.name} is not a Parquet file that can be read: {error}") from None


def _rows_to_keep(width: int) -> int:
    return max(_FEWEST_ROWS, min(_MOST_ROWS, _MOST_CELLS // max(width, 1)))
