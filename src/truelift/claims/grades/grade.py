"""The outcome of holding a statement against one true figure, and the choice among several."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from truelift.claims.records import ClaimStatus, Side
from truelift.results import Comparison

RANKS: tuple[ClaimStatus, ...] = ("verified", "imprecise", "contradicted", "unverified")


class Grade(NamedTuple):
    status: ClaimStatus
    truth: Callable[[], str] | None = None  # put into words on demand, since most grades are passed over
    name: str = ""  # of the true figure
    path: str = ""
    distance: float = 0
    remark: str = ""
    side: Side | None = None
    row: Comparison | None = None

    @property
    def rank(self) -> tuple[int, float]:
        return RANKS.index(self.status), self.distance

    @property
    def is_verified(self) -> bool:
        return self.status == "verified"


NO_FIGURE = Grade("unverified")


def right_or_wrong(is_right: bool) -> ClaimStatus:
    return "verified" if is_right else "contradicted"


def best(grades: Iterable[Grade]) -> Grade:
    """The first that is verified, or else the nearest. A value that fits both arms goes to the nearer."""
    found = NO_FIGURE
    for grade in grades:
        if grade.is_verified and grade.side is None and not found.is_verified:
            return grade
        if grade.rank < found.rank:
            found = grade
    return found
