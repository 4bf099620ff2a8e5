"""Cells typed the way people and spreadsheets type them."""

from itertools import cycle

import numpy as np

from truelift.jab.stones.base import ColumnStone, Rng, Share, has_values, some_rows
from truelift.jab.tables.table import Aim, Table, cells, is_numeric


def _with_comma(text: str) -> str:
    """A thousands separator where there are thousands, and otherwise a decimal comma."""
    if abs(float(text)) >= 1000:
        return f"{float(text):,}" if "." in text or "e" in text else f"{int(text):,}"
    return text.replace(".", ",") if "." in text else f"{text},0"


_NUMBER_TYPOS = (_with_comma, "  {}".format, lambda _: "NA", "{} ".format)
_LABEL_TYPOS = ("{} ".format, str.swapcase, " {}".format)


class TypeCorruption(ColumnStone):
    id = "type_corruption"
    character = "The Typo"
    symptom = "A few oddly typed cells turn a column into text, or drop out without a word."
    hint = "Has the file been through a spreadsheet, another locale or manual entry?"
    lands_last = True  # other stones could no longer read the column as numbers

    frac: Share

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.1 * level}

    def damage(self, table: Table, aim: Aim, rng: Rng) -> Table:
        name = self.column(table, (*aim.features, aim.outcome), has_values)
        column = table[name]
        texts = np.array(cells(column), dtype=object)
        typos = cycle(_NUMBER_TYPOS if is_numeric(column) else _LABEL_TYPOS)
        for row, typo in zip(some_rows(column, self.frac, rng), typos, strict=False):
            texts[row] = typo(texts[row])
        return table | {name: texts}
