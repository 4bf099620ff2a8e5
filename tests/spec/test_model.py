from datetime import datetime
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truelift.documents import read_yaml, validated
from truelift.errors import TrueliftError
from truelift.spec import Exposures, Metric, Source, Spammers, Spec
from truelift.spec.load import Options, spec_from_document

BASE = {
    "id": "x",
    "exposures": {"table": "e.csv", "unit": "user", "variant": "arm", "time": "at"},
    "control": "a",
    "sources": {"orders": {"table": "o.csv", "unit": "user", "time": "at"}},
    "metrics": {"m": {"kind": "mean", "source": "orders"}},
}


@pytest.fixture
def typed(tmp_path):
    def spec_with(text):
        (tmp_path / "s.yaml").write_text(text)
        return validated(Spec, BASE | read_yaml(tmp_path / "s.yaml"), "s.yaml")

    return spec_with


@pytest.mark.parametrize(
    ("text", "place", "expected"),
    [
        ("control: 007", "control", "007"),
        ("control: no", "control", "no"),
        ("id: 1e3", "id", "1e3"),
        ("split: {on: 1, off: 1e0, 01: 2}", "split", [{"split": {"on": 1, "off": 1, "01": 2}}]),
        ("split: {a: 95%, b: 5 %, c: 0}", "split", [{"split": {"a": 0.95, "b": 0.05, "c": 0}}]),
        ("split: a=95, b=5", "split", [{"split": {"a": 95, "b": 5}}]),
        ("window: 2 Weeks", "window", "14d"),
        ("window: 1.5d", "window", "36h"),
        ("start: 2026/3/1", "start", "2026-03-01"),
        ("start: 2026-03-01T10:00Z", "start", "2026-03-01T10:00:00+00:00"),
        ("timezone: europe/berlin", "timezone", "Europe/Berlin"),
        ("alpha: 10%", "alpha", 0.1),
        ("test: Welch", "test", "welch"),
        ("segments: country", "segments", ["country"]),
        ("segments: [NO, 2024, NO]", "segments", ["NO", "2024"]),
        ("all_columns: yes", "all_columns", True),
        ("planned_effect: 150%", "planned_effect", "150%"),
        ("metrics: {m: {kind: mean, value: v, cap: 99.9%}}", "metrics.m.cap", 0.999),
        ("metrics: {m: {kind: Mean, source: orders, delay: 0}}", "metrics.m.delay", "0d"),
    ],
)
def test_reads_what_people_type(typed, text, place, expected):
    spec = typed(text)
    assert reduce(dict.get, place.split("."), spec.as_document()) == expected
    assert validated(Spec, spec.as_document(), "stored") == spec


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("Window: 7d", "Did you mean 'window'"),
        ("metrics: {m: {kind: mean, sorce: orders}}", "in `metrics.m`, unknown key 'sorce'. Did you mean 'source'"),
        ("exposures: {table: e.csv}", "`exposures.variant` is missing"),
        ("exposures: e.csv", "`key: value` pairs"),
        ("exposures: {table: '', variant: arm}", "is empty"),
        ("exposures: {table: a, sql: b, variant: arm}", "either `table` or `sql`"),
        ("exposures: {table: a, variant: arm, encoding: hex}", "not an encoding"),
        ("exposures: {table: a, variant: arm, time: at}", "`exposures.unit` is missing"),
        ("exposures: {table: a, variant: arm, unit: user}", "or set `start`"),
        ("metrics: {m: }", "not nothing"),
        ("segments: {a: b}", r"a list like \[a, b\]"),
        ("window: 7", "not a duration"),
        ("window: 1m", "not a duration"),
        ("window: -1d", "not a duration"),
        ("window: 0d", "holds no events"),
        ("window: 999999999w", "limit of 3650 days"),
        ("start: 01/03/2026", "year first"),
        ("start: 2026-02-30", "not a date"),
        ("{start: 2026-03-02, end: 2026-03-01}", "before `start`"),
        ("timezone: Europe/Berln", "Did you mean 'Europe/Berlin'"),
        ("timezone: localtime", "not a time zone"),
        ("alpha: 0.95", "0.5"),
        ("alpha: 0,05", "valid number"),
        ("alpha: nan", "finite"),
        ("planned_effect: 5", "would mean 500%"),
        ("prior: {sd: 5}", "would mean 500%"),
        ("prior: {mean: 0}", "either `sd`"),
        ("split: {a: 50%, b: 50}", "every share with a % sign"),
        ("split: {a: 0, b: 0}", "its share"),
        ("split: {a: -1, b: 2}", "greater than or equal to 0"),
        ("split: [{from: 2026-03-02, split: {a: 1}}, {from: 2026-03-01, split: {a: 1}}]", "rising order"),
        ("primary: [n]", "not a metric"),
        ("{primary: m, guardrails: m}", "under both"),
        ("spammers: {action: exclude}", "say who they are"),
        ("spammers: {source: orders}", "`max_events`"),
        ("metrics: {m: {kind: mean, source: order}}", "Did you mean 'orders'"),
        ("metrics: {m: {kind: proportion, value: v, cap: 0.9}}", "`cap` needs `kind: mean`"),
        ("metrics: {m: {kind: quantile, value: v}}", "needs `q`"),
        ("metrics: {m: {kind: quantile, value: v, q: 95}}", "or 95%"),
        ("metrics: {m: {kind: ratio, numerator: m, denominator: m}}", "not a mean or proportion"),
        ("metrics: {m: {value: v, margin: 1%}}", "under `guardrails`"),
        pytest.param(f"segments: {list(range(51))}", "limit of 50", id="segments"),
        pytest.param("metrics: " + str({n: {"value": "v"} for n in range(501)}), "limit of 500", id="metrics"),
    ],
)
def test_names_the_cause(typed, text, pattern):
    with pytest.raises(TrueliftError, match=pattern):
        typed(text)


def test_a_date_covers_its_whole_day_in_the_specs_zone(typed):
    spec = typed("{timezone: Europe/Berlin, end: 2026-03-29}")  # the clocks go forward, so it has 23 hours
    assert spec.first_instant(spec.end) == datetime(2026, 3, 28, 23)
    assert spec.instant_after(spec.end) == datetime(2026, 3, 29, 22)


KEYS = sorted({key for model in (Exposures, Source, Metric, Spammers) for key in model.model_fields} | {"m", "split"})
ANYTHING = st.recursive(
    st.none() | st.sampled_from(["", "0", "m", "orders", "7d", "5%", "2026-03-01", "mean", "1e999", "a=1"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*KEYS, None]), inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(list(Spec.model_fields)), ANYTHING)
def test_any_value_gives_a_spec_that_can_be_stored_or_a_message(key, value):
    try:
        spec = spec_from_document(BASE | {key: value}, Options(), "s.yaml")
    except TrueliftError as error:
        assert "\n" not in str(error)
    else:
        assert validated(Spec, spec.as_document(), "stored") == spec
