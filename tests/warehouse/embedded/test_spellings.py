from datetime import datetime

import pyarrow as pa
import pyarrow.parquet
import pytest

import truelift
from tests.warehouse.embedded.samples import column_of, read, refusal, summary, write

MOMENT, DAY = datetime(2026, 3, 14, 15, 30), datetime(2026, 3, 14)
EPOCH = 1773502200


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-2.5", "+3", ".5", "1e3", "1.234"], [1, -2.5, 3, 0.5, 1000, 1.234]),
        (["TRUE", "false", "Yes", "no", "Y", "f", "1", "0.0"], [1, 0, 1, 0, 1, 0, 1, 0]),
        (["2", "", "NA", "n/a", "#N/A", "NULL", "NaN", "None", "\\N"], [2, *[None] * 8]),
        (["1,234", "12.5"], [1234, 12.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "12,5"], [1234, 12.5]),
        (["0,123", "1,500"], [0.123, 1.5]),
        (["1 234,5", "1\u202f234,5", "1,5E+03"], [1234.5, 1234.5, 1500]),
        (["1'234.5", "−2"], [1234.5, -2]),
        (["$12.50", "-$3", "$-3", "($1,000.00)", "$(4.00)", "0"], [12.5, -3, -3, -1000, -4, 0]),
        (["12,50 €", "1.000,00\xa0€"], [12.5, 1000]),
        (["R$ 12,50"], [12.5]),
        (["12%", "-0.5 %", "0"], [0.12, -0.005, 0]),
        (["12,5%"], [0.125]),
    ],
)
def test_numbers(tmp_path, cells, expected):
    assert read(column_of(tmp_path, cells), "number") == expected


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["1,234", "12"], "--decimal"),
        (["1,234%"], "--decimal"),
        (["1.5", "2,5"], "more than one way"),
        (["12%", "12"], "more than one way"),
        (["$1", "€2"], "mixes currencies"),
        (["US$1", "A$2"], "mixes currencies"),
        *(
            (["1", odd], repr(odd))
            for odd in ["inf", "1e999", "1_000", "0x10", "12€50", "1,23,4", "1.2k", "-", "$", "<5"]
        ),
    ],
)
def test_numbers_in_doubt(tmp_path, cells, words):
    assert words in refusal(read, column_of(tmp_path, cells), "number")


@pytest.mark.parametrize("text", ["v;w\n1.234;1\n12;2\n", "v\tw\n1.234\t1,5\n12\t2\n"])
def test_a_point_is_in_doubt_in_a_european_file(tmp_path, text):
    path = write(tmp_path / "t.csv", text)
    assert "'1.234' can be read in two ways" in refusal(read, path, "number")
    assert read(path, "number", decimal=",") == [1234, 12]
    assert read(path, "number", decimal=".") == [1.234, 12]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (cell, MOMENT)
            for cell in [
                "2026-03-14 15:30:00",
                "2026-03-14T15:30",
                "2026-03-14T15:30:00.000000000Z",
                "2026-03-14 15:30:00 UTC",
                "2026-03-14T17:30:00+02:00",
                "2026-03-14 07:30:00 -0800",
                "2026-03-14 21:00+05:30",
                "2026-03-14 16:30:00 Europe/Berlin",
                "2026-03-14 03:30:00 PM",
                "2026/3/14 15:30",
                "14/03/2026 15:30",
                "14.03.26 15:30:00",
                "3/14/2026, 3:30 pm",
                "14 Mar 2026 15:30",
                "March 14, 2026, 3:30 PM",
                "Sat, 14 Mar 2026 15:30:00 GMT",
                *(str(EPOCH * unit) for unit in (1, 10**3, 10**6, 10**9)),
                f"{EPOCH}.0",
                "46095.6458333333",
            ]
        ),
        *((cell, DAY) for cell in ["2026-03-14", "20260314", "14-Mar-26", "46095", "3/14/2026 12:00 AM"]),
    ],
)
def test_times(tmp_path, cell, expected):
    assert read(column_of(tmp_path, [cell, "NA"]), "time") == [expected, None]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["01/03/2026", "02/03/2026"], "--date-order"),
        (["26/03/01", "26/03/28"], "--date-order"),
        (["13/03/2026", "03/14/2026"], "more than one way"),
        ([str(EPOCH), f"{EPOCH}000"], "more than one way"),
        (["1.7735E+12"], "rounded"),
        *(([odd], repr(odd)) for odd in ["2026-02-30", "2026-03-14 15:30:00 IST", "30:00.0", "7", "0000-00-00"]),
    ],
)
def test_times_in_doubt(tmp_path, cells, words):
    assert words in refusal(read, column_of(tmp_path, cells), "time")


@pytest.mark.parametrize(("order", "day"), [("dmy", "2003-02-01"), ("mdy", "2003-01-02"), ("ymd", "2001-02-03")])
def test_the_date_order_settles_it(tmp_path, order, day):
    assert read(column_of(tmp_path, ["01/02/03"]), "time", date_order=order) == [datetime.fromisoformat(day)]


def test_one_late_date_settles_the_order_of_all(tmp_path):
    times = read(column_of(tmp_path, ["01/03/26"] * 25_000 + ["03/14/26"]), "time")
    assert (times[0], times[-1]) == (datetime(2026, 1, 3), DAY)


def test_a_setting_that_does_not_fit_is_named(tmp_path):
    assert "`decimal` set to ','" in refusal(read, column_of(tmp_path, ["1.5"]), "number", decimal=",")
    assert "`date_order` set to 'dmy'" in refusal(read, column_of(tmp_path, ["3/14/2026"]), "time", date_order="dmy")


@pytest.mark.parametrize(
    "cells",
    [["2026-03-14 16:30"], ["2026-03-14 16:30", "2026-03-14 15:30Z"], ["14/03/2026 4:30 PM"], ["46095.6875"], [EPOCH]],
)
def test_only_times_with_no_zone_take_the_specs(tmp_path, cells):
    assert set(read(column_of(tmp_path, cells), "time", timezone="Europe/Berlin")) == {MOMENT}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", "7", "NA", "12345678901234567890123", "1e5"], None),
        (["1.0", "1.10", "1.1"], None),
        (["a.b+c@example.com", "1.0"], None),
        (["12.0", "13", "NA"], ["12", "13", "NA"]),
        (["99999", "1e+05", "1.2e+07"], ["99999", "100000", "12000000"]),
        (["999", "1,000", "1,234,500.00", "Total"], ["999", "1000", "1234500", "Total"]),
    ],
)
def test_ids(tmp_path, cells, expected):
    assert read(column_of(tmp_path, cells), "text_id") == (expected or cells)


@pytest.mark.parametrize("cell", ["1.23457E+15", "1,23457E+11", "1E+15", "1.2345678901234568e+18"])
def test_rounded_ids_are_refused(tmp_path, cell):
    assert "rounded" in refusal(read, column_of(tmp_path, ["1", cell]), "text_id")


def revenue_by_arm(folder, exposed_ids, order_ids):
    write(folder / "e.csv", "id,arm\n" + "".join(f"{one},{arm}\n" for one, arm in zip(exposed_ids, "CT", strict=True)))
    pyarrow.parquet.write_table(pa.table({"id": order_ids, "amount": [3, 5]}), folder / "o.parquet")
    spec = """
        exposures: {table: e.csv, unit: id, variant: arm}
        control: C
        sources: {orders: {table: o.parquet, unit: id}}
        metrics: {revenue: {kind: mean, source: orders, value: amount}}
    """
    (row,) = truelift.analyze(write(folder / "spec.yaml", spec)).overall
    return row.control.value, row.treatment.value


@pytest.mark.parametrize("kind", [pa.int32(), pa.float64(), pa.string(), pa.decimal128(12, 2), pa.decimal128(38, 9)])
def test_ids_of_different_types_meet(tmp_path, kind):
    assert revenue_by_arm(tmp_path, [7, 100], pa.array([7, 100], pa.int32()).cast(kind)) == (3, 5)


@pytest.mark.parametrize("padded", [" b", "b ", "b\u00a0"])
def test_one_padded_id_in_a_typed_table_is_trimmed(tmp_path, padded):
    assert revenue_by_arm(tmp_path, ["a", "b"], ["a", padded]) == (3, 5)


def test_ids_that_lost_their_zeros_in_one_table_are_refused(tmp_path):
    assert revenue_by_arm(tmp_path, ["007", "100"], ["007", "100"]) == (3, 5)
    assert "leading zeros" in refusal(revenue_by_arm, tmp_path, ["007", "100"], [7, 100])
    assert "leading zeros" in refusal(revenue_by_arm, tmp_path, ["a", "7"], ["a", "007"])


def test_which_columns_become_metrics(tmp_path):
    text = "arm,gender,zip,note,paid,share\nC,F,01,a,Y,10%\nC,F,02,b,N,30%\nT,F,03,c,Y,50%\nT,M,10,4,Y,50%\n"
    assert summary(write(tmp_path / "t.csv", text))[1] == {"paid": (0.5, 1), "share": (0.2, 0.5)}
