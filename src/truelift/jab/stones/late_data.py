"""Events that had not arrived yet when the table was read."""

from truelift.jab.stones.base import Rng, Size
from truelift.jab.stones.logs import DAY, Log, LogStone


class LateData(LogStone):
    id = "late_data"
    character = "The Straggler"
    symptom = "The last days look quiet, so rates and effects shrink, though no day is empty."
    hint = "Do rows land only once a payment settles, or a phone is next online?"

    mean_days: Size

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"mean_days": 7 * level}

    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        arrives = orders.seconds + self.mean_days * DAY * rng.standard_exponential(len(orders))
        return orders.take(arrives <= orders.seconds.max())
