"""What the docs say that the messy experiment's numbers mean, worked out row by row in pandas."""

import numpy as np
import pandas as pd

from tests import messy

DAY = messy.DAY


def units(first_day="2026-03-01", last_day="2026-03-14"):
    """One row a unit, from its first exposure, with its attributes."""
    rows = messy.frames()["exposures"].query("experiment == 'ours' and env == 'prod'")
    rows = rows[rows.variant.notna() & ~rows.variant.isin(["", "NA"]) & rows.user_id.notna()]
    rows = rows[(rows.exposed_at >= first_day) & (rows.exposed_at < pd.Timestamp(last_day) + DAY)]
    rows = rows[rows.groupby("user_id").variant.transform("nunique") == 1]
    first = rows.sort_values("exposed_at").drop_duplicates("user_id").set_index("user_id")
    return first[first.variant.isin(messy.ARMS)].join(messy.frames()["users"].set_index("id"))


def events(name):
    rows = messy.frames()[name]
    if name == "loads":
        return rows[rows.page == "checkout"].rename(columns={"loaded_at": "ts"})
    rows = rows[rows.order_id.isna() | ~rows.duplicated("order_id")]
    return rows.rename(columns={"ordered_at": "ts"}).assign(amount=rows.amount.astype(float))


def in_window(people, rows, begins=0, ends=7):
    """The events from `begins` days after each unit's exposure to just before `ends`."""
    rows = rows.join(people[["exposed_at", "variant"]], on="user_id", how="inner")
    since = rows.ts - rows.exposed_at
    return rows[(since >= begins * DAY) & (since < ends * DAY)]


def total(people, name, column=None, begins=0, ends=7):
    grouped = in_window(people, events(name), begins, ends).groupby("user_id")
    return (grouped[column].sum() if column else grouped.size()).reindex(people.index, fill_value=0).astype(float)


def closed(people, days=7, as_of="2026-03-19"):
    return people[people.exposed_at + days * DAY <= pd.Timestamp(as_of) + DAY]


def capped(values, q):
    return values.clip(upper=np.quantile(values[values != 0], q))
