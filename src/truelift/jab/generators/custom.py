"""A user's generator: a function that returns a table, or several by name, and `{estimand: truth}`."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truelift.errors import TrueliftError
from truelift.jab.generators.base import Miniature
from truelift.jab.inputs import ONLY
from truelift.jab.spec import Features
from truelift.jab.tables.table import Aim, as_table, holds_tables
from truelift.jab.user_code import UserFunction


@dataclass(frozen=True)
class CustomGenerator:
    function: UserFunction
    truth: dict[str, Any]
    n: int

    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature:
        seed = int(rng.spawn(1)[0].integers(2**32))
        returned = self.function(n=n, rng=rng, seed=seed, truth=deepcopy(self.truth))
        try:
            columns, estimands = returned
            given = columns if holds_tables(columns) else {ONLY: columns}
            tables = {str(name): as_table(table) for name, table in given.items()}
            truth = {str(name): float(value) for name, value in estimands.items()}
            if not truth or not all(map(math.isfinite, truth.values())):
                raise ValueError("each truth is a finite number, and there is at least one")
        except (TypeError, ValueError, AttributeError) as error:
            raise TrueliftError(f"{self.function} must return a table and {{estimand: truth}}: {error}.") from None
        strongest = sorted(truth, key=lambda estimand: -abs(truth[estimand]))
        names = [name for table in tables.values() for name in table]
        named = dict.fromkeys(name for estimand in strongest for name in names if _mentions(estimand, name))
        home, aim = next(iter(Aim(str(self.truth.get("outcome", "")), tuple(named)).among(tables).items()))
        if len(tables) > 1:
            aim = Aim(aim.outcome, tuple(name for name in named if name != aim.outcome), home)
        return Miniature(tables, truth, aim)

    def varied(self, features: Features) -> "CustomGenerator":
        """Halve each number under `truth:` that an estimand depends on. Half a rate or a spread is valid."""
        current, planted = self, self._planted(features)
        for place in _numbers(self.truth):
            candidate = replace(current, truth=_halved(current.truth, place))
            with suppress(TrueliftError):  # a count, say, which cannot be halved
                moved = candidate._planted(features)
                if moved != planted and moved.keys() == planted.keys():
                    current, planted = candidate, moved
        return current

    def _planted(self, features: Features) -> dict[str, float]:
        return self.draw(features, self.n, np.random.default_rng(0)).truth


def typed(value: Any) -> Any:
    """YAML that was read as text, with its numbers and its true and false restored."""
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    for convert in (int, float) if isinstance(value, str) else ():
        with suppress(ValueError):
            return convert(value)
    return {"true": True, "false": False}.get(str(value).lower(), value)


def _mentions(estimand: str, column: str) -> bool:
    return bool(re.search(rf"(^|[\W_]){re.escape(column)}($|[\W_])", estimand))


def _numbers(value: Any, place: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(item, (*place, key))
    elif type(value) in (int, float):
        yield place


def _halved(value: Any, place: tuple[Any, ...]) -> Any:
    if not place:
        return value / 2 or 0.25
    copy = value.copy()
    copy[place[0]] = _halved(value[place[0]], place[1:])
    return copy
