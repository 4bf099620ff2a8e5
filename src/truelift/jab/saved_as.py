"""Real files that are saved unlike the miniature, which is the only way that the pipeline was seen to read them."""

import codecs
import csv
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from truelift.errors import quoted
from truelift.files import staged
from truelift.jab.antibodies.stock.reading import separator_of
from truelift.jab.folder.skill import Skill
from truelift.jab.inputs import TEXT_SUFFIXES
from truelift.jab.tables.files import Layout
from truelift.jab.tables.styles import Style

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_LONGEST_HEADER = 2**20
_HEAD_CHARACTERS = 2**21
_GROUPED = re.compile(r"[^\w,]{0,2}[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


def tested_layouts(skill: Skill) -> dict[str, Layout]:
    """How the miniature of each text input is written."""
    miniature = skill.design.miniature().renamed(skill.pipeline.inputs_for(skill.design.tables))
    return {
        name: miniature.layouts.get(name, Layout()).suited_to(file.suffix.lower())
        for name, file in skill.miniature_files().items()
        if file.suffix.lower() in TEXT_SUFFIXES
    }


def drop_byte_order_mark(copy: Path, tested: Layout) -> None:
    """Most readers take the mark for a part of the first column's name, and may then leave that column out."""
    if tested.encoding == "utf-8" and _first_line(copy).startswith(codecs.BOM_UTF8):
        with staged(copy) as (draft,), copy.open("rb") as marked, draft.open("wb") as plain:
            marked.seek(len(codecs.BOM_UTF8))
            shutil.copyfileobj(marked, plain)


def differences(files: Mapping[str, Path], tested: Mapping[str, Layout]) -> Iterator[str]:
    for name, layout in tested.items():
        header = _first_line(files[name])
        is_wide = header.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        separator = separator_of(header.decode("latin-1"))
        found, usual = _SEPARATORS.get(separator), _SEPARATORS.get(layout.separator)
        if is_wide and not layout.encoding.startswith("utf-16"):
            yield f"{files[name].name} is UTF-16 text, which the pipeline was not tested on. Save it as UTF-8."
        elif found and usual and found != usual and separator.encode() in header:
            yield f"{files[name].name} has {found} between its cells. Save it with {usual}, as the miniature is."
        elif found and _has_padded_names(header, separator):
            yield f"{files[name].name} has spaces around its columns' names. Remove them if the pipeline does not."
        elif grouped := next(_with_thousands_commas(files[name], separator, layout), None):
            yield (
                f"{files[name].name} has thousands commas in the column {quoted(grouped[0])}, as in "
                f"{quoted(grouped[1])}, which the pipeline was not tested on. Save the numbers without them."
            )


def _with_thousands_commas(file: Path, separator: str, tested: Layout) -> Iterator[tuple[str, str]]:
    """Each such column among the first rows, with one of its cells."""
    if tested.decimal == "," or not _first_line(file):
        return
    with file.open(encoding="utf-8-sig", errors="replace") as opened, suppress(csv.Error):
        names, *rows = [*csv.reader(opened.readlines(_HEAD_CHARACTERS), delimiter=separator)] or [[]]
        for place, name in enumerate(names):
            cells = [row[place] for row in rows if place < len(row) and "," in row[place]]
            style = tested.styles.get(name, Style(holds_numbers=True))
            if cells and style.holds_numbers and style.thousands != "," and all(map(_GROUPED.fullmatch, cells)):
                yield name, cells[0]


def _has_padded_names(header: bytes, separator: str) -> bool:
    names = re.sub('"[^"]*"', "name", header.decode("latin-1")).rstrip("\r\n").split(separator)
    return any(name != name.strip(" ") for name in names)


def _first_line(file: Path) -> bytes:
    if not file.is_file() or file.suffix.lower() not in TEXT_SUFFIXES:
        return b""
    with file.open("rb") as opened:
        return opened.readline(_LONGEST_HEADER)
