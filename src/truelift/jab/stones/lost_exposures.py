"""Exposures that one arm fails to log."""

from truelift.jab.stones.base import Rng, Share
from truelift.jab.stones.logs import ARM, TREATMENT, Log, LogStone, has_bought


class LostExposures(LogStone):
    id = "lost_exposures"
    character = "The Bouncer"
    symptom = "One arm loses visitors who left without buying, so those who remain look better."
    hint = "Does one arm log its exposure later, after a redirect or a slower page?"

    frac: Share

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.4 * level}

    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        firsts = exposures.firsts()
        could_leave = (firsts.table[ARM] == TREATMENT) & ~has_bought(firsts, orders)
        return exposures.without(firsts.units[could_leave & (rng.random(len(firsts)) < self.frac)])
