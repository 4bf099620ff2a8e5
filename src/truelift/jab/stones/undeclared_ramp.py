"""A treatment that began on a small share of the traffic, which nobody wrote down."""

from truelift.jab.stones.base import Rng, Share
from truelift.jab.stones.logs import ARM, TREATMENT, Log, LogStone


class UndeclaredRamp(LogStone):
    id = "undeclared_ramp"
    character = "The Slow Starter"
    symptom = "The arms hold different mixes of days, so a change in who visits passes for an effect."
    hint = "Did the treatment start small and get more traffic later?"

    held_back: Share
    until: Share = 0.5

    @staticmethod
    def dose(level: float) -> dict[str, float]:
        return {"held_back": 0.9 * level}

    def damage(self, exposures: Log, orders: Log, rng: Rng) -> Log:
        firsts = exposures.firsts()
        start, end = firsts.seconds.min(), firsts.seconds.max()
        is_early = (firsts.table[ARM] == TREATMENT) & (firsts.seconds < start + self.until * (end - start))
        return exposures.without(firsts.units[is_early & (rng.random(len(firsts)) < self.held_back)])
