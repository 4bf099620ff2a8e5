"""Tables that were once read wrongly, or not at all."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import truelift
from tests.warehouse.embedded.samples import refusal, summary, write

SPEND = [round(1.37 * row, 2) for row in range(1, 41)]
USERS = "id,arm,spend\n" + "".join(f"u{row},{'CT'[row % 2]},{spend}\n" for row, spend in enumerate(SPEND))


def segments(source, column):
    results = truelift.analyze(source, variant="arm", control="C", metric="spend", segment=column)
    return {row.segment[column]: row.control.n + row.treatment.n for row in results.comparisons if row.segment}


def frame(**columns):
    return pd.DataFrame({"arm": ["C", "T"] * 20, "spend": SPEND, **columns})


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_spellings_of_a_segment_are_one_under_the_most_common(suffix, tmp_path):
    odd = ["SMART TV", " smart tv", "Smart  TV\u00a0", "\uff33mart TV", "\u00a0", None]
    getattr(frame(device=["Smart TV"] * 20 + ["Phone"] * 14 + odd), f"to_{suffix}")(tmp_path / f"t.{suffix}")
    assert segments(tmp_path / f"t.{suffix}", "device") == {"Phone": 14, "Smart TV": 24, None: 2}


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.cut(range(40), [-1, 9, 35]), {"(-1, 9]": 10, "(9, 35]": 26, None: 4}),
        (pd.arrays.IntervalArray.from_tuples([(0, 1)] * 10 + [(1, 2)] * 30), {"(0, 1]": 10, "(1, 2]": 30}),
        (pd.PeriodIndex(["2026-01"] * 10 + ["2026-02"] * 30, freq="M"), {"2026-01": 10, "2026-02": 30}),
        (pd.arrays.SparseArray([1] * 10 + [0] * 30), {"0": 30, "1": 10}),
        (pd.Categorical([1] * 10 + ["many"] * 30), {"1": 10, "many": 30}),
    ],
)
def test_the_types_that_only_pandas_has(column, expected):
    assert segments(frame(band=column), "band") == expected


@pytest.mark.parametrize("total", [f"{sum(SPEND):.2f}", f'"{sum(SPEND):,.0f}"'])
def test_a_sum_with_no_label_is_refused_where_it_would_be_a_unit(total, tmp_path):
    path = write(tmp_path / "t.csv", f"{USERS},T,{total}\n")
    assert "sum of the column 'spend'" in refusal(summary, path, decimal=".")
    assert summary(path, unit="id", decimal=".")[0] == {"C": 20, "T": 20}
    path = write(tmp_path / "t.csv", f"{USERS},,{total}\n")
    assert summary(path, decimal=".")[0] == {"C": 20, "T": 20}
    assert "sum of the column 'spend'" in refusal(truelift.power, path, decimal=".")


@pytest.mark.parametrize("values", [[*SPEND, 2 * sum(SPEND)], [*np.tile([1, -1], 20), 1, 1], [0] * 30 + [1, 1, 2]])
def test_a_whale_or_a_chance_sum_is_a_unit(values, tmp_path):
    path = write(tmp_path / "t.csv", "arm,v\n" + "".join(f"{'CT'[row % 2]},{v}\n" for row, v in enumerate(values)))
    assert sum(summary(path)[0].values()) == len(values)


@pytest.mark.parametrize("title", ['"spend\n(USD)"', '"spend (USD)\r"', "spend (USD)"])
def test_no_mix_of_line_ends_loses_rows(title, tmp_path):
    """Excel ends rows with CRLF, and breaks the lines of a wrapped cell with LF."""
    for first, other in product(["\n", "\r\n", "\r"], repeat=2):
        rows = other.join(['C,1,"a\nb"', "C,3,", "T,5,", "T,7,", ""])
        found = summary(write(tmp_path / "t.csv", f"arm,{title},note{first}{rows}"), metric="spend (USD)")
        assert found == ({"C": 2, "T": 2}, {"spend (USD)": (2, 6)})
