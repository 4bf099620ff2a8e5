"""Synthetic tables of the shapes that analysts have, and analyses of them as pandas and statsmodels write them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from truelift.jab.design import Design
from truelift.jab.grading.baseline import run_baseline
from truelift.jab.like.build import spec_of
from truelift.jab.like.real.portrait import portray
from truelift.jab.runner.answer import Answer
from truelift.jab.workbench.lab import Lab, Observation


def players(rng, n=6000):
    keen = rng.normal(size=n)
    return {
        "input": pd.DataFrame(
            {
                "userid": np.sort(rng.choice(9_000_000, n, replace=False)),
                "version": rng.choice(["gate_30", "gate_40"], n),
                "sum_gamerounds": np.exp(2.8 + 1.5 * keen).astype(int) * (keen > -1.7),
                "retention_1": np.where(keen + rng.normal(0, 0.8, n) > 0.2, "TRUE", "FALSE"),
                "retention_7": np.where(keen + rng.normal(0, 0.8, n) > 1.15, "TRUE", "FALSE"),
            }
        )
    }


def customers(rng, n=5000):
    age = rng.normal(42, 12, n).clip(18, 90).round()
    income = np.exp(9.5 + age / 40 + rng.normal(0, 0.5, n)).round(-1)
    plan = np.array(["basic", "plus", "pro"])[np.digitize(np.log(income) + rng.normal(0, 0.6, n), [10.4, 11.2])]
    frame = {
        "customer_id": [f"C{number:06d}" for number in range(n)],
        "age": np.where(rng.random(n) < 0.08, np.nan, age),
        "income": income,
        "plan": plan,
        "smoker": rng.integers(2, size=n),
        "visits": rng.poisson(income / 20_000),
        "bill": (np.exp(3 + rng.normal(0, 0.8, n)) + income / 4000).round(2),
        "revenue": np.where(rng.random(n) < 0.3, np.exp(rng.normal(3, 1, n)), 0).round(2),
        "churned": (rng.random(n) < 0.5 - age / 150).astype(int),
    }
    return {"input": pd.DataFrame(frame)}


def shop(rng, n=8000):
    ids, joined = 1_000_000 + np.arange(n), np.datetime64("2023-01-25") + rng.geometric(0.25, n).clip(1, 13)
    device = rng.choice(["A", "I"], n, p=[0.6, 0.4])
    buyers = np.repeat(np.arange(n), rng.choice(3, n, p=[0.94, 0.05, 0.01]))
    activity = {
        "uid": ids[buyers],
        "dt": joined[buyers] + rng.choice(4, len(buyers), p=[0.7, 0.1, 0.1, 0.1]),
        "device": device[buyers],
        "spent": np.exp(rng.normal(4, 0.8, len(buyers))).round(2),
    }
    users = {"id": ids, "country": rng.choice(["USA", "BRA", "DEU"], n), "gender": rng.choice(["F", "M", None], n)}
    groups = {"uid": ids, "group": rng.choice(["A", "B"], n), "join_dt": joined, "device": device}
    return {"users": pd.DataFrame(users), "groups": pd.DataFrame(groups), "activity": pd.DataFrame(activity)}


def clicks(rng, n=1500):
    users = np.repeat(np.arange(n), rng.geometric(0.3, n))
    variant = rng.choice(["control", "new"], n)[users]
    return {"input": pd.DataFrame({"user_id": users, "variant": variant, "clicked": rng.binomial(1, 0.2, len(users))})}


def logs(rng, n=3000):
    exposed, buyers = (np.repeat(np.arange(n), counts) for counts in (rng.geometric(0.6, n), rng.poisson(0.5, n)))
    start = np.datetime64("2026-03-01T00:00:00") + rng.integers(10**6, size=n)
    exposures = {"user_id": exposed, "variant": rng.choice(["control", "treatment"], n)[exposed]}
    exposures["at"] = start[exposed] + rng.integers(1000, size=len(exposed))
    orders = {"user_id": buyers, "at": start[buyers] + rng.integers(1000, 10**6, size=len(buyers))}
    orders |= {"status": rng.choice(["paid", "refunded"], len(buyers)), "amount": rng.lognormal(3, 0.7, len(buyers))}
    return {"exposures": pd.DataFrame(exposures), "orders": pd.DataFrame(orders)}


def contrast(name, values, arms, treated, control, scale=1):
    by_arm = values.astype(float).groupby(arms)
    means, error = by_arm.mean(), float(np.sqrt((by_arm.sem()[[treated, control]] ** 2).sum()))
    estimate = means[treated] - means[control]
    return Answer(
        {name: scale * estimate}, {name: (scale * (estimate - 1.96 * error), scale * (estimate + 1.96 * error))}
    )


def retention(name, treated="gate_40", control="gate_30", scale=1, keep="sum_gamerounds >= 0"):
    def analyse(tables):
        frame = tables["input"].query(keep)
        return contrast(name, frame.retention_7 == "TRUE", frame.version, treated, control, scale)

    return analyse


def model(fit, formula, rename="{}", prepare=lambda frame: frame):
    def analyse(tables):
        fitted = getattr(smf, fit)(formula, prepare(tables["input"])).fit(**({} if fit == "ols" else {"disp": 0}))
        intervals = {rename.format(name): tuple(ends) for name, ends in fitted.conf_int().iterrows()}
        return Answer({rename.format(name): value for name, value in fitted.params.items()}, intervals)

    return analyse


def changed(analyse, change):
    return lambda tables: Answer(change(analyse(tables).estimates))


def per_user(name, summary):
    def analyse(tables):
        frame = tables["users"].merge(tables["groups"], left_on="id", right_on="uid")
        values = frame.uid.map(tables["activity"].groupby("uid").spent.agg(summary)).fillna(0)
        return contrast(name, values > 0 if summary == "size" else values, frame.group, "B", "A")

    return analyse


def order_value(tables):
    frame = tables["activity"].merge(tables["groups"], on="uid")
    return contrast("aov_diff", frame.spent, frame.group, "B", "A")


def revenue_of(keep):
    def analyse(tables):
        users = tables["exposures"].groupby("user_id").agg(variant=("variant", "first"), start=("at", "min"))
        orders = tables["orders"].join(users, on="user_id")
        orders["days"] = (pd.to_datetime(orders["at"]) - pd.to_datetime(orders.start)) / pd.Timedelta(days=1)
        revenue = orders.query(keep).groupby("user_id").amount.sum().reindex(users.index, fill_value=0)
        return contrast("lift", revenue, users.variant, "treatment", "control")

    return analyse


def click_rate(tables):
    users = tables["input"].groupby("user_id").agg(variant=("variant", "first"), clicked=("clicked", "max"))
    return contrast("lift", users.clicked, users.variant, "new", "control")


def relative(tables):
    rates = (tables["input"].retention_7 == "TRUE").groupby(tables["input"].version).mean()
    return Answer({"lift": round(100 * (rates["gate_40"] / rates["gate_30"] - 1), 1), "control_rate": rates["gate_30"]})


def retained(frame):
    return frame.assign(y=(frame.retention_7 == "TRUE").astype(int))


def imputed(frame):
    return frame.assign(
        age=frame.age.fillna(frame.age.median()), income=frame.income.clip(upper=frame.income.quantile(0.995))
    )


BILL = model("ols", "bill ~ age + income + smoker", "beta_{}")
CHURN = model("logit", "churned ~ age + visits", "beta_{}")
CORRECT = {
    "difference in rates": (players, "retention_7", retention("lift")),
    "the other way round, in points": (players, "retention_7", retention("diff", "gate_30", "gate_40", 100)),
    "among active players": (players, "retention_7", retention("lift", keep="sum_gamerounds >= 10")),
    "under any name": (players, "retention_7", retention("answer")),
    "relative lift, rounded": (players, "retention_7", relative),
    "logistic with a logarithm": (
        players,
        "retention_7",
        model("logit", "y ~ C(version) + np.log1p(sum_gamerounds)", prepare=retained),
    ),
    "least squares": (customers, "bill", BILL),
    "least squares with labels": (customers, "bill", model("ols", "bill ~ age + C(plan) + visits")),
    "imputed and capped": (customers, "bill", model("ols", "bill ~ age + income", "coef_{}", imputed)),
    "log on log": (customers, "bill", model("ols", "np.log(bill) ~ np.log(income) + age")),
    "mostly zeros": (customers, "revenue", lambda t: contrast("effect", t["input"].revenue, t["input"].smoker, 1, 0)),
    "logistic": (customers, "churned", CHURN),
    "odds ratios": (customers, "churned", changed(CHURN, lambda e: {"or_visits": np.exp(e["beta_visits"])})),
    "one of several covariates": (
        customers,
        "churned",
        changed(model("logit", "churned ~ age + np.sqrt(income) + visits"), lambda e: {"beta_age": e["age"]}),
    ),
    "Poisson": (customers, "visits", changed(model("poisson", "visits ~ age + smoker"), dict)),
    "conversion, joined": (shop, "spent", per_user("conversion_lift", "size")),
    "revenue a user, joined": (shop, "spent", per_user("lift", "sum")),
    "order value, joined": (shop, "spent", order_value),
    "orders after exposure": (logs, "amount", revenue_of("days >= 0")),
    "orders within a week": (logs, "amount", revenue_of("0 <= days < 7")),
    "orders that were not refunded": (logs, "amount", revenue_of("status != 'refunded'")),
    "a log with several rows a user": (clicks, "clicked", click_rate),
}
WRONG = {
    "a lift of the wrong sign": (players, "retention_7", retention("lift", "gate_30", "gate_40")),
    "a lift that is doubled": (players, "retention_7", retention("lift", scale=2)),
    "a constant": (players, "retention_7", lambda _: Answer({"lift": 0.1})),
    "not a number": (players, "retention_7", lambda _: Answer({"lift": np.nan})),
    "swapped coefficients": (
        customers,
        "bill",
        changed(BILL, lambda e: {"beta_age": e["beta_smoker"], "beta_smoker": e["beta_age"]}),
    ),
    "one coefficient halved": (customers, "churned", changed(CHURN, lambda e: e | {"beta_age": e["beta_age"] / 2})),
    "a flipped outcome": (customers, "churned", changed(CHURN, lambda e: {name: -value for name, value in e.items()})),
}


def baseline_of(make, outcome, analyse, seed=0):
    """The baseline of an analysis, run in this process, on a miniature like the tables that `make` draws."""

    def observe(design, job):
        miniature = design.miniature(job.draw, varied=job.varied)
        frames = {name: pd.DataFrame(table).replace("", None) for name, table in miniature.tables.items()}
        return Observation(miniature.truth, analyse(frames))

    with tempfile.TemporaryDirectory() as scratch:
        files = {}
        for name, frame in make(np.random.default_rng(seed)).items():
            files[name] = Path(scratch, f"{name}.csv")
            frame.to_csv(files[name], index=False)
        text = spec_of(portray(files, outcome, {}), lambda design, jobs: [observe(design, job).answer for job in jobs])
        Path(scratch, "spec.yaml").write_text(text.replace("seed: 42", f"seed: {seed}"))
        design = Design.read(Path(scratch, "spec.yaml"))
    return run_baseline(Lab(design, lambda jobs: {job: observe(design, job) for job in jobs})), design
