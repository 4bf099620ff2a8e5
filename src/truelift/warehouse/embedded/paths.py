"""The files that a `table:` means, and their format."""

import glob
import re
from pathlib import Path
from typing import Literal

from truelift.errors import TrueliftError, listing, near_miss, quoted

Format = Literal["text", "spreadsheet", "Parquet", "JSON"]

_FORMATS: dict[Format, str] = {
    "text": ".csv .tsv .txt",
    "spreadsheet": ".xlsx .xlsm .xlsb .xls .ods",
    "Parquet": ".parquet .pq .parq",
    "JSON": ".jsonl .ndjson .json",
}
_ADVICE_BY_SUFFIX = {
    ".zip .zst .bz2 .xz .7z .tar .tgz .rar": "Unpack it first; only gzip (.gz) is read as it is.",
    ".duckdb .ddb": "Give it as --warehouse duckdb://FILE, and name the table in it.",
    ".feather .arrow .avro .orc .pkl .pickle .sqlite .db .numbers .rds .rdata .sav .dta": "Save it as Parquet or CSV.",
}


def files_at(folder: Path, place: Path) -> list[Path]:
    """One file, all those under a folder, or those that a glob matches."""
    path = folder / place
    if re.match(r"[a-z][a-z0-9+]+:/", place.as_posix()):
        raise TrueliftError("Tables are read from local files, not from addresses. Download the file first.")
    try:
        if files := [path] if path.is_file() else _matches(folder, place):
            return files
        if path.exists():
            raise TrueliftError(f"{path} holds no files to read. Name a file, or a folder of them.")
        closest = near_miss(path.name, [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else [])
    except OSError as error:
        raise TrueliftError(f"Cannot read {quoted(path)}: {error.strerror}.") from None
    advice = f"Did you mean {quoted(closest)}?" if closest else "Check the path."
    raise TrueliftError(f"{path} does not exist. {advice}")


def format_of(path: Path) -> Format:
    """By the suffix. A file with an unknown one is taken for delimited text."""
    suffix = _suffix(path)
    for suffixes, advice in _ADVICE_BY_SUFFIX.items():
        if suffix in suffixes.split():
            raise TrueliftError(f"{path} is a {suffix} file, which cannot be read as a table. {advice}")
    return next((name for name, suffixes in _FORMATS.items() if suffix in suffixes.split()), "text")


def common_format(label: str, paths: list[Path]) -> Format:
    formats = {format_of(path) for path in paths}
    if len(formats) > 1:
        raise TrueliftError(f"{label} matches files of several formats ({listing(sorted(formats))}). Narrow it.")
    return formats.pop()


def as_pattern(path: Path) -> str:
    """DuckDB reads every path as a glob, so `data [1].csv` has to be escaped."""
    return glob.escape(str(path))


def _matches(folder: Path, place: Path) -> list[Path]:
    if (folder / place / "_delta_log").is_dir():
        raise TrueliftError(f"{folder / place} is a Delta table, whose files include deleted rows. Export it first.")
    if (folder / place).is_dir():
        folder, place = folder / place, Path("**", "*")
    matched = glob.iglob(str(place), root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob enters hidden folders)
    named = set(place.parts)
    found = {folder / match for match in matched if not _is_leftover(Path(match), named)}
    return sorted(filter(Path.is_file, found))


def _is_leftover(path: Path, named: set[str]) -> bool:
    """Spark's `_SUCCESS` and `_temporary/`, and the lock file of an open workbook."""
    is_table = any(_suffix(path) in suffixes.split() for suffixes in _FORMATS.values())
    in_staging = "_temporary" in set(path.parts) - named
    return in_staging or path.name.startswith("~$") or (path.name.startswith("_") and not is_table)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
