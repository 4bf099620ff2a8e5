"""An A/B test as it is logged: the simulated shop's exposures and orders."""

from typing import Self

import numpy as np
from pydantic import Field

from truelift.jab.generators.base import BuiltIn, Miniature
from truelift.jab.spec import Features
from truelift.jab.stones.logs import CONTROL, EXPOSURES, ORDERS, TREATMENT, as_text
from truelift.jab.tables.table import Aim, Column, Table
from truelift.simulate import tables
from truelift.simulate.shop import Shop, Treatment, Visitors


class ExperimentLogs(BuiltIn):
    id = "experiment_logs"
    conversion: float = Field(0.1, gt=0, le=0.5)
    lift: float = Field(0.6, gt=-1, le=10)
    days: int = Field(7, ge=1, le=365)
    window_days: int = Field(7, ge=1, le=365)
    same_visit: float = Field(0.5, ge=0, le=1)
    trend: float = Field(0.5, ge=-1, le=1)

    def draw(self, features: Features, n: int, rng: np.random.Generator) -> Miniature:
        arms = {CONTROL: Treatment(), TREATMENT: Treatment(conversion=self.lift)}
        shop = Shop(n, arms, **self.model_dump(exclude={"outcome", "lift"}))
        visitors = Visitors(shop, int(rng.integers(2**63)))
        (rate, orders), (treated_rate, treated_orders) = map(shop.true_means, arms)
        return Miniature(
            {EXPOSURES: _table(visitors.exposure_log()), ORDERS: _table(visitors.order_log())},
            truth={"conversion": rate, "conversion_diff": treated_rate - rate, "orders_diff": treated_orders - orders},
            aim=Aim("amount", ("variant",), ORDERS),
        )

    def varied(self, features: Features) -> Self:
        """The effect changes sides, which moves it far whatever its size."""
        return self.model_copy(update={"conversion": self.conversion * 0.6, "lift": -0.5 if self.lift > 0 else 1.0})


def _table(log: tables.Table) -> Table:
    return {name: _column(values) for name, values in log.items()}


def _column(values: Column | tables.Labels) -> Column:
    if isinstance(values, tables.Labels):
        return np.array(values.names, dtype=object)[values.codes]
    return as_text(values) if values.dtype.kind == "M" else values.astype(float)
