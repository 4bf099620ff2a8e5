"""Statsig's Console API for one experiment, and builders of its replies."""

import math
from datetime import date, timedelta
from statistics import NormalDist

from tests.services.server import RefusedError, Reply, Server

KEY = "console-7Hq2LmX90aZtUv4R"
START = date(2026, 3, 2)
_AUDIT = {
    "description": "",
    "idType": "userID",
    "createdTime": 1772400000000,
    "creatorName": "Console API",
    "creatorID": "api",
    "creatorEmail": None,
    **dict.fromkeys(("lastModifierID", "lastModifiedTime", "lastModifierEmail", "lastModifierName")),
}


def group(name, size, **fields):
    return {"id": f"id-{name}", "name": name, "size": size, "parameterValues": {"layout": name}} | fields


def experiment(**fields):
    """Ran from 09:00 on START, in Statsig's day, for 14 days."""
    return {
        **_AUDIT,
        "id": "checkout_v2",
        "name": "Checkout v2",
        "status": "decision_made",
        "hypothesis": "One page converts better",
        "tags": [],
        "startTime": 1772470800000,
        "endTime": 1772470800000 + 13 * 86_400_000,
        "decisionTime": None,
        "decisionReason": None,
        "duration": 14,
        "allocation": 100,
        "layerID": None,
        "controlGroupID": "id-Control",
        "groups": [group("Control", 50), group("Test", 50)],
        "targetingGateID": None,
        "inlineTargetingRulesJSON": "{}",
        "primaryMetrics": [{"name": "Conversion", "type": "user_warehouse"}],
        "secondaryMetrics": [],
        "defaultConfidenceInterval": "95",
        "bonferroniCorrection": False,
        "healthCheckStatus": "PASSED",
        "healthChecks": [health("has_balanced_exposures", "PASSED")],
    } | fields


def health(kind, status):
    return {"name": kind.replace("_", " "), "description": "As it says.", "status": status, "type": kind}


def row(name, control, test, *, units=(20_000, 20_000), sd=None, direction="increase", **fields):
    """A proportion, unless `sd` is given."""
    errors = [(sd or math.sqrt(p * (1 - p))) / math.sqrt(n) for p, n in zip((control, test), units, strict=True)]
    change, error = test - control, math.hypot(*errors)
    half = NormalDist().inv_cdf(0.975) * error
    return {
        "metricID": f"{name}::user_warehouse",
        "metricName": name,
        "directionality": direction,
        "controlMean": control,
        "testMean": test,
        "controlStd": errors[0],
        "testStd": errors[1],
        "controlUnits": units[0],
        "testUnits": units[1],
        "absoluteChange": change,
        "confidenceIntervalDelta": half,
        "percentChange": 100 * change / control,
        "percentConfidenceIntervalDelta": 100 * half / control,
        "pValue": 2 * NormalDist().cdf(-abs(change) / error),
    } | fields


def pulse(primary, secondary=(), ds="2026-03-15"):
    return {"ds": ds, "primaryMetrics": list(primary), "secondaryMetrics": list(secondary)}


def exposures(days=14, **totals):
    """Even growth to each group's total, after a day at zero."""
    return [
        {
            "groupID": f"id-{name}",
            "groupName": name,
            "results": [
                {"date": str(START + timedelta(day - 1)), "exposures": total * day // days} for day in range(days + 1)
            ],
        }
        for name, total in totals.items()
    ]


def when(kind, operator=None, value=None, **fields):
    given = {"type": kind, "operator": operator, "targetValue": value} | fields
    return {key: value for key, value in given.items() if value is not None}


def rule(*conditions, passes=100, environments=None):
    return {"name": "Audience", "passPercentage": passes, "conditions": list(conditions), "environments": environments}


def gate(name, *rules, **fields):
    state = {"isEnabled": True, "status": "In Progress", "type": "TEMPORARY", "typeReason": "NONE", "checksPerHour": 0}
    return {**_AUDIT, "id": name, "name": name, **state, "rules": list(rules)} | fields


def segment(name, *rules):
    content = {"type": "rule_based", "rules": list(rules)} if rules else {"type": "id_list"}
    return {**_AUDIT, "id": name, "isEnabled": True, **content}


def replies(**parts):
    """A clear win on conversion, as `fetch` gives it."""
    return {
        "experiment": experiment(),
        "exposures": exposures(Control=20_000, Test=20_000),
        "results": {"id-Test": pulse([row("Conversion", 0.1, 0.107)])},
        "gates": {},
        "segments": {},
        "failures": {},
    } | parts


class Statsig(Server):
    """Serves `self.replies`. What it sent is kept in `self.sent`, as (path in the OpenAPI file, body)."""

    rate = (10, 100)
    routes = (
        ("GET", r"/console/v1/experiments/([^/]+)", "_experiment"),
        ("GET", r"/console/v1/experiments/([^/]+)/pulse_results", "_results"),
        ("GET", r"/console/v1/experiments/([^/]+)/cumulative_exposures", "_exposures"),
        ("GET", r"/console/v1/(gates|segments)/([^/]+)", "_gate"),
    )

    def __init__(self, **options):
        super().__init__(**options)
        self.replies, self.sent = replies(), []

    @property
    def environment(self):
        return {"STATSIG_API_URL": self.url, "STATSIG_CONSOLE_KEY": KEY}

    def authorise(self, request):
        if (key := request.headers.get("statsig-api-key")) != KEY:
            raise RefusedError(401, f"Not an active console key. Key: {key}")

    def error(self, status, message):
        return Reply(status, {"status": status, "message": message})

    def _send(self, path, data, name=None):
        if data is None or name not in (None, self.replies["experiment"]["id"]):
            raise RefusedError(404, "Not found.")
        self.sent.append((f"/console/v1/{path}", {"message": "ok", "data": data}))
        return self.sent[-1][1]

    def _experiment(self, _, name):
        return self._send("experiments/{id}", self.replies["experiment"], name)

    def _results(self, request, name):
        if request.query.get("control") != "id-Control" or request.query.get("test") not in self.replies["results"]:
            raise RefusedError(400, "control and test must be ids of groups.")
        return self._send("experiments/{id}/pulse_results", self.replies["results"][request.query["test"]], name)

    def _exposures(self, _, name):
        return self._send("experiments/{id}/cumulative_exposures", self.replies["exposures"], name)

    def _gate(self, _, kind, name):
        return self._send(f"{kind}/{{id}}", self.replies[kind].get(name))
