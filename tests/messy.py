"""One small experiment whose logs have every flaw that analyze must get right, and specs that exercise them."""

from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import yaml

UNITS = 2400
ARMS = ["control", "b", "x'; drop \\ \"é"]
ODD_COLUMN = "a\"b'; drop %s"
START = pd.Timestamp("2026-03-01")
DAY = pd.Timedelta(days=1)

BASE = {
    "id": "ours",
    "exposures": {
        "table": "exposures.parquet",
        "unit": "user_id",
        "variant": "variant",
        "time": "exposed_at",
        "experiment": "experiment",
        "where": "env = 'prod'",
    },
    "units": {"table": "users.parquet", "unit": "id"},
    "control": "control",
    "split": dict.fromkeys(ARMS, 1),
    "start": "2026-03-01",
    "end": "2026-03-14",
    "as_of": "2026-03-19",
    "window": "7d",
    "sources": {
        "orders": {"table": "orders.parquet", "unit": "user_id", "time": "ordered_at", "id": "order_id"},
        "loads": {"table": "loads.parquet", "unit": "user_id", "time": "loaded_at", "where": "page = 'checkout'"},
    },
    "metrics": {
        "conversion": {"kind": "proportion", "source": "orders"},
        "revenue": {"kind": "mean", "source": "orders", "value": "amount"},
    },
}
EVERY_KIND = BASE["metrics"] | {
    "orders": {"kind": "mean", "source": "orders"},
    "capped": {"kind": "mean", "source": "orders", "value": "amount", "cap": 0.95},
    "items": {"kind": "mean", "source": "orders", "value": "items", "cap": 0.9},
    "order_value": {"kind": "ratio", "numerator": "revenue", "denominator": "orders"},
    "d1": {"kind": "proportion", "source": "loads", "delay": "1d", "window": "1d"},
    "m1": {"kind": "proportion", "source": "loads", "delay": "30d", "window": "30d"},
    "load_p90": {"kind": "quantile", "source": "loads", "value": "ms", "q": 0.9, "better": "lower"},
    "waiting_p50": {"kind": "quantile", "source": "loads", "value": "ms", "q": 0.5, "per": "unit"},
    "score": {"kind": "mean", "value": "score", "missing": "drop"},
    "score_or_zero": {"kind": "mean", "value": "score", "missing": "zero"},
}


def some(*names):
    return {name: EVERY_KIND[name] for name in names}


_TIMES = ("ordered_at", "ordered_zoned", "ordered_on", "ordered_ms", "ordered_text", "ordered_local", "ordered_ymd")
_PER_UNIT = {"table": "people.parquet", "variant": "variant"}
ONE_TABLE = dict.fromkeys(("units", "start", "end", "as_of", "window", "sources", "split"))
CHANGES = {
    "every kind": {"metrics": EVERY_KIND, "guardrails": ["load_p90"], "segments": ["viewport", "country"]},
    "cuped": {
        "lookback": "10d",
        "metrics": some("conversion", "revenue", "orders", "order_value", "capped")
        | {"score": {"kind": "mean", "value": "score", "pre": "past_score", "missing": "drop"}},
    },
    "ramp": {
        "split": [{"from": day, "split": BASE["split"]} for day in ("2026-03-01", "2026-03-06")],
        "metrics": some("revenue", "load_p90"),
    },
    "no dates": dict.fromkeys(("start", "end", "as_of", "split", "window")),
    "no as_of": {"as_of": None, "end": "2026-03-05", "window": "2d"},
    "unfinished": {"end": "2026-04-30", "as_of": "2026-03-10 12:30", "window": "36h"},
    "times": {
        "timezone": "America/New_York",
        "sources": {name: BASE["sources"]["orders"] | {"time": name} for name in _TIMES},
        "metrics": {name: {"kind": "mean", "source": name, "value": "items"} for name in _TIMES},
    },
    "spammers excluded": {"spammers": {"action": "exclude", "column": "is_bot", "source": "loads", "max_events": 9}},
    "spammers capped": {"spammers": {"action": "cap", "ids": {"table": "bots.parquet", "unit": "id"}}},
    "clusters": {"cluster": "team", "metrics": some("conversion", "revenue", "load_p90"), "segments": ["country"]},
    "wide segments": {"segments": ["viewport", "city", "age", "is_bot", "height", ODD_COLUMN]},
    "text ids": {
        "units": {"table": "users.parquet", "unit": "text_id"},
        "segments": ["country"],
        "metrics": BASE["metrics"] | {"age": {"value": "age_text", "missing": "drop"}},
    },
    "one table": ONE_TABLE | {"exposures": _PER_UNIT, "metrics": None, "missing": "zero"},
    "whales": ONE_TABLE | {"exposures": _PER_UNIT, "metrics": {"spend": {"value": "spend"}}},
    "totals": ONE_TABLE
    | {
        "exposures": {"table": "totals.parquet", "variant": "variant", "count": "visitors", "time": "day"},
        "metrics": {"bought": {"value": "bought"}, "spend": {"kind": "mean", "value": "spend", "sd": "spend_sd"}},
    },
}


def write_spec(folder, changes, name="experiment.yaml"):
    document = {key: value for key, value in (BASE | changes).items() if value is not None}
    (folder / name).write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
    return folder / name


@cache
def frames():
    random = np.random.default_rng(5)
    users = _users(random)
    first = START + _spread(random, UNITS, -1, 16)
    first = first.where(users.id != 1, START).where(users.id != 2, START + 14 * DAY - pd.Timedelta(microseconds=1))
    arm = np.array(ARMS)[users.team % 3]
    return {
        "exposures": _exposures(random, users.id, arm, first),
        "users": users[users.id % 97 != 0],
        "orders": _orders(random, users.id, first),
        "loads": _loads(random, users.id, first),
        "bots": users.loc[users.is_bot, ["id"]].iloc[[0, 0, 1, 2, 3, 4, 5, 6]],
        "padded": pd.DataFrame({"id": users.text_id.str.zfill(6)}),
        "people": _people(random, arm),
        "totals": _totals(random),
    }


def tables():
    return {name: pa.Table.from_pandas(frame, preserve_index=False) for name, frame in frames().items()}


def write_files(folder, other_tables=None):
    for name, table in (other_tables or tables()).items():
        pyarrow.parquet.write_table(table, folder / f"{name}.parquet")


def _spread(random, n, first_day, last_day):
    return pd.Series(pd.to_timedelta(random.integers(first_day * 86_400e6, last_day * 86_400e6, n), "us"))


def _with_gaps(random, values, share=0.05):
    return pd.Series(values).mask(random.random(len(values)) < share)


def _users(random):
    ids, age = np.arange(1, UNITS + 1), random.integers(18, 90, UNITS)
    return pd.DataFrame(
        {
            "id": ids,
            "text_id": ids.astype(str),
            "country": _with_gaps(random, random.choice(["DE", "NA", "us", "US", "Åland", ""], UNITS)),
            "city": [f"city {number}" for number in random.integers(0, 80, UNITS)],
            "age": age,
            "age_text": np.where(ids % 50 == 0, "NA", age.astype(str)),
            "height": random.choice([1.5, 1.75, 2.0], UNITS),
            "is_bot": ids % 60 == 0,
            "team": ids // 8,
            ODD_COLUMN: random.choice(["</script>", "100%", "a\\b'"], UNITS),
        }
    )


def _exposures(random, ids, arm, first):
    past = random.normal(50, 10, UNITS)
    rows = pd.DataFrame(
        {
            "user_id": ids.astype("Int64"),
            "variant": arm,
            "exposed_at": first,
            "experiment": "ours",
            "env": "prod",
            "viewport": _with_gaps(random, random.choice(["mobile", "desktop", " tablet "], UNITS)),
            "score": _with_gaps(random, past + random.normal(0, 5, UNITS)),
            "past_score": _with_gaps(random, past, 0.4),
        }
    )

    def again(count, **changes):
        some = rows.sample(count, random_state=random)
        return some.assign(exposed_at=some.exposed_at + _spread(random, count, 0, 3).to_numpy()).assign(**changes)

    flawed = [
        again(500, viewport="tv"),
        again(30, variant="b"),
        *(again(5, variant=blank) for blank in (None, "NA", "")),
        again(5, user_id=pd.NA),
        again(5, exposed_at=pd.NaT),
        again(7, variant="holdout", user_id=range(9001, 9008)),
        again(200, variant="b", experiment="theirs"),
        again(200, variant="b", env="staging"),
    ]
    types = {"user_id": "Int64", "exposed_at": "datetime64[us]", "variant": "str"}
    return pd.concat([rows, *flawed]).astype(types).sample(frac=1, random_state=random)


def _orders(random, ids, first):
    who = random.choice(UNITS, 6000, p=(keen := random.gamma(0.4, 1, UNITS)) / keen.sum())
    after = _spread(random, len(who), -12, 10)
    after[:300] = pd.to_timedelta(np.resize([0, -1, 7 * 86_400e6, 7 * 86_400e6 - 1], 300), "us")  # a window's edges
    at = (first[who].reset_index(drop=True) + after).astype("datetime64[us]")
    zoned = at.dt.tz_localize("UTC")
    amounts = [Decimal(f"{amount:.2f}") for amount in random.lognormal(3, 1, len(who))]
    rows = pd.DataFrame(
        {
            "order_id": _with_gaps(random, np.arange(len(who))).astype("Int64"),
            "user_id": ids.to_numpy()[who],
            "amount": _with_gaps(random, amounts, 0.02),
            "items": random.integers(0, 6, len(who), dtype="int32"),
            "ordered_at": at,
            "ordered_zoned": zoned,
            "ordered_on": at.dt.date,
            "ordered_ms": at.astype("int64") // 1000,
            "ordered_text": zoned.dt.tz_convert("Europe/Berlin").map(pd.Timestamp.isoformat),
            "ordered_local": at.dt.strftime("%Y-%m-%d %H:%M:%S"),
            "ordered_ymd": at.dt.strftime("%Y%m%d").astype(int),
        }
    )
    return pd.concat([rows, rows.sample(150, random_state=random)])


def _loads(random, ids, first):
    who = np.repeat(np.arange(UNITS), random.poisson(6, UNITS))
    at = first[who].reset_index(drop=True) + _spread(random, len(who), -1, 8)
    at[0] = pd.Timestamp("2099-01-01")
    ms = np.exp(random.normal(6, 0.4, UNITS)[who] + random.normal(0, 0.4, len(who))).round()
    columns = {"user_id": ids.to_numpy()[who], "loaded_at": at.astype("datetime64[us]")}
    pages = random.choice(["checkout", "home"], len(who), p=[0.8, 0.2])
    return pd.DataFrame(columns | {"ms": _with_gaps(random, ms, 0.02), "page": pages})


def _people(random, arm):
    spend = random.lognormal(1, 0.5, UNITS)
    spend[np.flatnonzero(arm == "b")[:5]] = 120
    return pd.DataFrame(
        {
            "variant": arm,
            "bought": random.random(UNITS) < 0.3,
            "thirds": random.integers(0, 2, UNITS, dtype="int32"),
            "spend": spend,
            "single": random.normal(0, 1, UNITS).astype("float32"),
            "price": _with_gaps(random, [Decimal(f"{cents / 100:.2f}") for cents in random.integers(0, 999, UNITS)]),
            "far_from_zero": 10**9 + random.integers(0, 1000, UNITS),
            "huge": random.integers(0, 9 * 10**18, UNITS),
            "constant": 0.1,
        }
    )


def _totals(random):
    days, visitors = np.repeat(pd.date_range(START, periods=5).date, 3), random.integers(900, 1000, 15)
    sums = {"bought": random.binomial(visitors, 0.1), "spend": random.normal(9, 0.3, 15), "spend_sd": 8.5}
    return pd.DataFrame({"day": days, "variant": ARMS * 5, "visitors": visitors} | sums)
