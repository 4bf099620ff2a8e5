"""Tables as a workbook or as JSON lines, in which each cell has a type of its own."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from html import escape
from pathlib import Path

from truelift.jab.tables.table import Column, Table, is_numeric

Cell = str | float | bool | datetime | None

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_PARTS = {"workbook": "sheet.main", "worksheets/sheet1": "worksheet", "styles": "styles"}
_STYLES = (
    '<fonts count="1"><font/></fonts><fills count="1"><fill><patternFill patternType="none"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="2"><xf/><xf numFmtId="22" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
)
_DAY_ZERO = datetime.fromisoformat("1899-12-30")


def json_lines(table: Table, types: Mapping[str, str]) -> str:
    records = (dict(zip(table, row, strict=True)) for row in _rows(table, types))
    return "".join(json.dumps(record, ensure_ascii=False, default=str) + "\n" for record in records)


def write_workbook(path: Path, table: Table, types: Mapping[str, str], sheet: str, title_rows: int) -> None:
    """The least that Office Open XML (ECMA-376) asks of a workbook with one sheet."""
    rows: list[tuple[Cell, ...]] = [*[("Miniature",)] * title_rows, tuple(table), *_rows(table, types)]
    data = "".join(_xml_row(number, row) for number, row in enumerate(rows, 1))
    kinds = "".join(
        f'<Override PartName="/xl/{part}.xml" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in _PARTS.items()
    )
    links = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    sheets = f'<sheets><sheet name="{escape(sheet)}" sheetId="1" r:id="worksheet"/></sheets>'
    files = {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{links}{kinds}</Types>',
        "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relations(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}">{sheets}</workbook>',
        "xl/styles.xml": f"<styleSheet {_MAIN}>{_STYLES}</styleSheet>",
        "xl/worksheets/sheet1.xml": f"<worksheet {_MAIN}><sheetData>{data}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)


def _rows(table: Table, types: Mapping[str, str]) -> Iterator[tuple[Cell, ...]]:
    return zip(*(_typed(column, types.get(name)) for name, column in table.items()), strict=True)


def _typed(column: Column, kind: str | None) -> list[Cell]:
    if not is_numeric(column):
        return [_from_text(text, kind) for text in column.tolist()]
    numbers = (int(value) if value.is_integer() else value if value == value else None for value in column.tolist())
    return [str(number) if kind == "VARCHAR" and number is not None else number for number in numbers]


def _from_text(text: str, kind: str | None) -> Cell:
    if kind == "BOOLEAN" and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if kind == "TIMESTAMP":
        with suppress(ValueError):
            return datetime.fromisoformat(text).replace(tzinfo=None)
    return text or None


def _xml_row(number: int, row: tuple[Cell, ...]) -> str:
    cells = "".join(_xml(f"{_column_letters(index)}{number}", cell) for index, cell in enumerate(row))
    return f'<row r="{number}">{cells}</row>'


def _xml(place: str, cell: Cell) -> str:
    if isinstance(cell, datetime):
        return f'<c r="{place}" s="1"><v>{(cell - _DAY_ZERO).total_seconds() / 86_400}</v></c>'
    if isinstance(cell, str):
        return f'<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{escape(cell)}</t></is></c>'
    if isinstance(cell, bool):
        return f'<c r="{place}" t="b"><v>{cell:d}</v></c>'
    return "" if cell is None else f'<c r="{place}"><v>{cell}</v></c>'


def _column_letters(index: int) -> str:
    return (_column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _relations(**targets: str) -> str:
    listed = (f'<Relationship Id="{kind}" Type="{_RELATION}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(listed)}</Relationships>'
