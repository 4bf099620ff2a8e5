"""Draw the units of one small experiment, and the tables that describe them."""

import numpy as np
from scipy.special import ndtri

from truelift.simulate.tables import Labels

DAY = 86_400


class Cohort:
    """Draws are stratified within each arm, so that an arm's figures lie close to the ones asked for."""

    def __init__(self, seed, arms, start, days, allocation=1.0):
        # The readouts quote this data, and RandomState's stream is the one that NumPy promises never to change.
        self.random = np.random.RandomState(seed)
        self.sizes = list(arms.values())
        self.size = sum(self.sizes)
        self.arm = np.repeat(np.arange(len(arms)), self.sizes)
        self.start, self.days = np.datetime64(start, "us"), days
        self.allocation = np.broadcast_to(allocation, days)
        self.day = self._pick(self.allocation)
        self.users = {
            "user_id": np.arange(self.size),
            "variant": Labels(self.arm, list(arms)),
            "exposed_at": self._time(self.day),
        }

    def by_arm(self, *values):
        return np.broadcast_to(values, len(self.sizes))[self.arm]

    def segment(self, column, **shares):
        """Adds the column, and gives each unit's place among its values."""
        codes = self._pick(list(shares.values()))
        self.users[column] = Labels(codes, list(shares))
        return codes

    def happens(self, *rates, times=1):
        return (self._uniform() < self.by_arm(*rates) * times).astype(int)

    def amount(self, *means, spread=0.5):
        """Log-normal, with these means."""
        return self.by_arm(*means) * np.exp(spread * ndtri(self._uniform()) - spread**2 / 2)

    def count(self, *means, times=1):
        return self.random.poisson(self.by_arm(*means) * times)

    def with_gaps(self, values, share):
        return np.where(self._uniform() < share, np.nan, values)

    def tables(self, **columns):
        return {"users": self.users | columns}

    def timings(self, *means):
        """Two timed requests a unit."""
        return {
            "user_id": np.tile(self.users["user_id"], 2),
            "at": np.tile(self.users["exposed_at"], 2),
            "ms": np.concatenate([self.amount(*means), self.amount(*means)]).round(),
        }

    def sign_ups(self, exposed=0.99):
        """Everyone eligible, of whom `exposed` (one share, or one a day) reach the flag, and some who are not."""
        ids, days = self._eligible(exposed)
        others = len(ids) // 4
        days = np.concatenate([days, self.random.randint(0, self.days, others)])
        on_web = np.arange(others) % 2
        return {
            "user_id": np.arange(len(days)),
            "at": self._time(days),
            "os": Labels(np.concatenate([ids % 2, on_web * 2]), ["ios", "android", "web"]),
            "app_version": Labels(np.concatenate([ids % 3, 3 - on_web]), ["5.2.0", "5.3.1", "5.10.0", "5.1.9"]),
        }

    def activity(self, exposed=0.99):
        """Each eligible unit is active on its first day, and on up to three later ones."""
        ids, first = self._eligible(exposed)
        days = np.concatenate([first, *(first + self.random.randint(1, 12, len(ids)) for _ in range(3))])
        during = days < self.days
        return {"user_id": np.tile(ids, 4)[during], "at": self._time(days[during])}

    def _eligible(self, exposed):
        entered = np.bincount(self.day, minlength=self.days)
        left_out = np.round(entered * (1 / (self.allocation * exposed) - 1)).astype(int)
        days = np.concatenate([self.day, np.repeat(np.arange(self.days), left_out)])
        return np.arange(len(days)), days

    def _uniform(self):
        return np.concatenate([(self.random.permutation(size) + 0.5) / size for size in self.sizes])

    def _pick(self, weights):
        return np.searchsorted(np.cumsum(weights) / np.sum(weights), self._uniform())

    def _time(self, days):
        return self.start + (days * DAY + DAY // 2).astype("timedelta64[s]")
