"""Fetch all that Statsig's Console API has on one experiment. It is only read, never changed."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from truelift.documents import validated
from truelift.errors import TrueliftError, quoted
from truelift.reviewing.services.background import in_background
from truelift.reviewing.services.keys import STATSIG
from truelift.reviewing.services.session import ServiceError, Session
from truelift.reviewing.services.statsig.links import find_experiment
from truelift.reviewing.services.statsig.shapes import Experiment, Exposures, Gate, Group, payload

MAX_GATES = 100
_AT_ONCE = 12  # the results of ten arms, the exposures and a gate
_VERSION = "20240601"


def fetch(experiment_id: str) -> dict[str, Any]:
    """The replies' `data`: `experiment`, `exposures`, and by id `results`, `gates` and `segments`.

    Only the experiment itself must be readable. Why another part is missing is kept in `failures`.
    """
    name = find_experiment(experiment_id) or experiment_id.strip()
    headers = {"STATSIG-API-KEY": STATSIG.key(), "STATSIG-API-VERSION": _VERSION}
    with Session(STATSIG, headers) as http:
        return _Fetch(http, name).everything()


class _Fetch:
    def __init__(self, http: Session, name: str) -> None:
        self._http, self._name, self._workers = http, name, threading.Semaphore(_AT_ONCE)
        self._failures: dict[str, str] = {}

    def everything(self) -> dict[str, Any]:
        reply = self._experiment()
        experiment = validated(Experiment, reply, f"Statsig's reply on {quoted(self._name)}")
        exposures = in_background(self._get, "experiments", self._name, "cumulative_exposures")
        pending = {
            group.key: in_background(self._results, experiment, group, exposures) for group in experiment.treatments
        }
        gates = self._gates(experiment)
        results = {key: self._outcome(f"results/{key}", future) for key, future in pending.items()}
        return {
            "experiment": reply,
            "exposures": self._outcome("exposures", exposures),
            "results": {key: data for key, data in results.items() if data is not None},
            **gates,
            "failures": self._failures,
        }

    def _experiment(self) -> Any:
        try:
            return self._get("experiments", self._name)
        except ServiceError as error:
            if error.status == 404:
                raise TrueliftError(
                    f"Statsig has no experiment {quoted(self._name)}. Give the id that the console's address shows, "
                    "and a key of the same project."
                ) from None
            if error.status == 403:
                raise TrueliftError(
                    f"The key may not read {quoted(self._name)}. Give {STATSIG.key_variable} read access."
                ) from None
            raise

    def _results(self, experiment: Experiment, group: Group, exposures: Future[Any]) -> Any:
        corrections = {
            "applyBonferroniPerVariant": experiment.bonferroni_correction,
            "applyBonferroniPerMetric": experiment.bonferroni_correction_per_metric,
            "applyBenjaminiHochbergPerMetric": experiment.benjamini_hochberg_per_metric,
            "applyBenjaminiHochbergPerVariant": experiment.benjamini_hochberg_per_variant,
        }
        query = {
            "control": _id_of(experiment.control, exposures),
            "test": _id_of(group, exposures),
            "confidence": f"{experiment.confidence:g}",
            **{name: str(is_on).lower() for name, is_on in corrections.items() if is_on is not None},
        }
        return self._get("experiments", self._name, "pulse_results", **query)

    def _gates(self, experiment: Experiment) -> dict[str, dict[str, Any]]:
        """The targeting gate and all that it and the inline rules refer to, a level at a time."""
        found: dict[str, dict[str, Any]] = {"gates": {}, "segments": {}}
        wanted = [("gates", experiment.targeting_gate_id), *experiment.inline_gate.refers_to]
        asked: set[tuple[str, str]] = set()
        while level := [key for key in dict.fromkeys(wanted) if key[1] and key not in asked][: MAX_GATES - len(asked)]:
            asked.update(level)
            wanted = []
            for (kind, name), future in [(key, in_background(self._get, *key)) for key in level]:
                if (reply := self._outcome(f"{kind}/{name}", future)) is not None:
                    found[kind][name] = reply
                    with suppress(TrueliftError):  # the view reports it
                        wanted += validated(Gate, reply, name).refers_to
        return found

    def _outcome(self, part: str, future: Future[Any]) -> Any:
        try:
            return future.result()
        except TrueliftError as error:
            self._failures[part] = str(error)
            return None

    def _get(self, *path: str, **query: str) -> Any:
        if not all(part.strip(".") and part.isprintable() for part in path):
            raise TrueliftError(f"{quoted(path[1])} is not a Statsig id. Give the one in the console's address.")
        with self._workers:
            reply = self._http.get("/".join(quote(part, safe="") for part in path), params=query or None)
        return payload(reply.json())


def _id_of(group: Group, exposures: Future[Any]) -> str:
    """The experiment may leave out a group's id, which its exposures give."""
    if group.id:
        return group.id
    series = validated(Exposures, {"groups": exposures.result()}, "Statsig's exposures").of(group)
    if not series or not series.group_id:
        raise TrueliftError(f"Statsig gives no id for the group {quoted(group.name)}.")
    return series.group_id
