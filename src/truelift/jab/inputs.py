"""A pipeline's inputs and outputs on disk: each is a file, or the prefix that several files share."""

import glob
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from truelift.errors import TrueliftError, listing, quoted, suggestion

ONLY = "input"
"""The name of the table of a pipeline or a generator that names none."""
TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, ".parquet")
_TELLING_SUFFIX = re.compile(r"\.(tsv|tab|parquet|xlsx|jsonl|ndjson|\w+\.gz)$")


@dataclass(frozen=True)
class RealData:
    """What a miniature is to look like."""

    files: Sequence[str | Path]
    """One file, or NAME=FILE for each of the pipeline's inputs."""
    outcome: str
    encoding: str | None = None
    sheet: str | None = None


def may_be_prefix(path: Path) -> bool:
    return path.suffix.lower() not in (*TABLE_SUFFIXES, ".json")


def files_of(path: Path) -> list[Path]:
    """The file, the files in the folder, or else the files that have `path` as their prefix."""
    if path.exists():
        return sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return sorted(path.parent.glob(f"{glob.escape(path.name)}.*")) if may_be_prefix(path) else []


def suffix_of(path: Path) -> str:
    """What a copy of this input must end in. It is empty for a prefix."""
    if not path.is_file():
        return ""
    telling = _TELLING_SUFFIX.search(path.name.lower())
    return telling.group() if telling else ".csv"


def named_files(given: Sequence[str | Path], names: Collection[str], option: str) -> dict[str, Path]:
    """The file of each input, from an option that is given as NAME=FILE, or as FILE where there is one input."""
    found: dict[str, Path] = {}
    for word in map(str, given):
        name, has_name, file = word.partition("=")
        if name not in names or not has_name:
            name, file = _sole_input(word, names, option), word
        if name in found:
            advice = "Name several under `inputs:` in the pipeline." if len(names) == 1 else "Give each once."
            raise TrueliftError(f"{option} gives two files for the input {quoted(name)}. {advice}")
        found[name] = Path(file).expanduser()
    if absent := [name for name in names if name not in found]:
        raise TrueliftError(f"There is no file for the input {listing(absent)}. Add {option} {absent[0]}=FILE.")
    return {name: found[name] for name in names}


def require_files(files: Mapping[str, Path]) -> None:
    for file in files.values():
        if file.is_dir() or not files_of(file):
            raise TrueliftError(f"{file} is not a file. Check the path.")


def _sole_input(word: str, names: Collection[str], option: str) -> str:
    name, has_name, _ = word.partition("=")
    if has_name and not files_of(Path(word)):
        raise TrueliftError(f"The pipeline has no input {quoted(name)} under `inputs:`. {suggestion(name, names)}")
    if len(names) > 1:
        raise TrueliftError(f"The pipeline has the inputs {listing(names)}. Give each as {option} NAME=FILE.")
    return next(iter(names))
