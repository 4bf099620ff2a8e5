"""An event log in another time zone than the exposures, with nothing to say so."""

import math

from pydantic import Field

from truelift.jab.stones.base import Rng
from truelift.jab.stones.logs import HOUR, Log, LogStone


class ShiftedZone(LogStone):
    id = "shifted_zone"
    character = "The Jet Lag"
    symptom = "Orders of the same visit seem to come before the exposure, and fall out of the window."
    hint = "Is one table in local time and the other in UTC?"

    hours: float = Field(ge=-24, le=24)

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"hours": -math.ceil(8 * level)}

    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        return orders.at(orders.seconds + round(self.hours * HOUR))
