"""Units that are logged in both arms."""

import numpy as np

from truelift.jab.stones.base import Rng, Share
from truelift.jab.stones.logs import ARM, CONTROL, HOUR, TREATMENT, Log, LogStone, has_bought

_WITHOUT_BUYING = 0.2  # buyers log in, and so change their assignment far more often than others


class BothArms(LogStone):
    id = "both_arms"
    character = "The Double Agent"
    symptom = "Units that count in both arms make the arms alike, and the effect shrinks."
    hint = "Could a second device, a login or a default before the flags load put someone in the other arm?"

    frac: Share

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"frac": 0.7 * level}

    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        firsts = exposures.firsts()
        other = np.where(firsts.table[ARM] == CONTROL, TREATMENT, CONTROL).astype(object)
        later = np.minimum(firsts.seconds + rng.integers(1, HOUR, len(firsts)), exposures.seconds.max())
        chance = self.frac * np.where(has_bought(firsts, orders), 1, _WITHOUT_BUYING)
        return exposures.plus(firsts.at(later, **{ARM: other}).take(rng.random(len(firsts)) < chance))
