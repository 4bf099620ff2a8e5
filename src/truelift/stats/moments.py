"""Counts, means and central moments of a few variables: all that leaves the database."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from truelift.stats.arrays import Floats, Ints


@dataclass(frozen=True)
class Moments:
    """For any array of groups, the moments of k variables. Central moments divide by n.

    An empty group has zeros throughout.
    """

    n: Floats  # [groups]
    mean: Floats  # [groups, k]
    covariance: Floats  # [groups, k, k]
    third: Floats | None = None  # [groups, k, k, k]

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """The moments of `values[..., unit, variable]`."""
        n, rows = values.shape[-2], np.ascontiguousarray(values.swapaxes(-1, -2), dtype=float)
        anchor = rows[..., :1].sum(-1, keepdims=True)  # as in `pool`; 0 when there are no units
        centred = rows - anchor
        shift = centred.sum(-1, keepdims=True) / max(n, 1)
        centred -= shift

        def with_each(products: Floats) -> Floats:
            return np.asarray(products @ centred.swapaxes(-1, -2) / max(n, 1))

        third = np.stack([with_each(centred * centred[..., [i], :]) for i in range(values.shape[-1])], -3)
        return cls(np.full(values.shape[:-2], float(n)), (anchor + shift)[..., 0], with_each(centred), third)

    @classmethod
    def concatenate(cls, parts: "list[Moments]") -> "Moments":
        thirds = [part.third for part in parts if part.third is not None]
        return cls(
            np.concatenate([part.n for part in parts]),
            np.concatenate([part.mean for part in parts]),
            np.concatenate([part.covariance for part in parts]),
            np.concatenate(thirds) if thirds else None,
        )

    def __getitem__(self, index: Any) -> "Moments":
        """Index the leading axes."""
        third = None if self.third is None else self.third[index]
        return Moments(self.n[index], self.mean[index], self.covariance[index], third)

    def take(self, rows: Ints) -> "Moments":
        """Index the first axis, where -1 stands for an empty group."""
        taken = self[rows]
        present = (rows >= 0).reshape(rows.shape + (1,) * (self.n.ndim - 1))
        return Moments(taken.n * present, taken.mean, taken.covariance, taken.third)

    def pool(self, axis: int) -> "Moments":
        """Merge the groups along an axis, counted from the front (Pébay 2008, SAND2008-6212, section 3)."""
        n = self.n.sum(axis, keepdims=True)
        weight = (self.n / np.maximum(n, 1))[..., None]
        # Offsets from one real group's mean keep a constant exactly constant, and a huge mean harmless.
        anchor = np.take_along_axis(self.mean, self.n.argmax(axis, keepdims=True)[..., None], axis)
        shift = (weight * (self.mean - anchor)).sum(axis, keepdims=True)
        offset = self.mean - anchor - shift
        covariance = (weight[..., None] * (self.covariance + outer(offset))).sum(axis)
        third = None
        if self.third is not None:
            about_pooled = self.third + third_from_offset(offset, self.covariance)
            third = (weight[..., None, None] * about_pooled).sum(axis)
        mean = np.where(n[..., None] > 0, anchor + shift, 0)
        return Moments(n.squeeze(axis), mean.squeeze(axis), covariance, third)

    def without(self, groups: Ints, values: Floats) -> "Moments":
        """A row of groups less some of their units, each given by its group and values. Drops third moments."""
        count, k = values.shape
        n = np.vstack([self.n, -np.eye(len(self.n))[groups]])  # pooling a count of -1 takes a unit out
        mean = np.vstack([self.mean[None], np.broadcast_to(values[:, None], (count, *self.mean.shape))])
        covariance = np.vstack([self.covariance[None], np.zeros((count, len(self.n), k, k))])
        rest = Moments(n, mean, covariance).pool(0)
        return Moments(rest.n, rest.mean, np.where(np.eye(k, dtype=bool), np.abs(rest.covariance), rest.covariance))

    def project(self, weights: Floats) -> "Moments":
        """The moments of the linear combinations in the rows of `weights[..., new, old]`."""
        third = self.third
        if third is not None:
            for _ in range(3):
                third = np.einsum("...ai,...ijk->...jka", weights, third)
        mean = np.einsum("...ai,...i->...a", weights, self.mean)
        covariance = weights @ self.covariance @ weights.swapaxes(-1, -2)
        return Moments(np.broadcast_to(self.n, mean.shape[:-1]), mean, covariance, third)


def outer(offset: Floats) -> Floats:
    return offset[..., :, None] * offset[..., None, :]


def third_from_offset(offset: Floats, covariance: Floats) -> Floats:
    """What a third moment gains when it is taken around a point that the mean is `offset` from."""
    cross = offset[..., :, None, None] * (covariance + outer(offset) / 3)[..., None, :, :]
    return cross + cross.swapaxes(-3, -2) + cross.swapaxes(-3, -1)
