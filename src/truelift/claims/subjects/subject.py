"""What a statement is about, and how sure that is."""

from enum import IntEnum
from typing import NamedTuple

from truelift.claims.sentences.tokens import Choices

EVERYONE: Choices = (None,)  # the segment of the overall rows


class Hold(IntEnum):
    """How firmly a statement is tied to its metric."""

    FOREIGN = 0  # it names something that the results lack
    DOUBTFUL = 1  # a match verifies it, and a mismatch proves nothing
    LOOSE = 2  # from an earlier paragraph: a mismatch counts unless another metric fits
    FIRM = 3


class Subject(NamedTuple):
    """Each field holds the candidates, the likeliest first. With none, any will do."""

    metrics: Choices = ()
    arms: Choices = ()
    segments: Choices = EVERYONE
    hold: Hold = Hold.DOUBTFUL
    is_narrowed: bool = False  # to people or days that the results do not single out
    is_elsewhere: bool = False  # beyond doubt, so that even a match is chance
    is_broken_down: bool = False  # it stands under talk of segments, so it may not be about everyone
    keeps_spammers: bool = False
    is_sole: bool = False  # the one primary metric, in a text that has spoken of no other
    is_named: bool = False  # its own sentence or cell names the metric
    viewpoints: tuple[bool, ...] = (False,)  # whether it tells how control did against the treatment

    @property
    def rests_on_sole(self) -> bool:
        """Nothing ties it to its metric but that there is one primary metric."""
        return self.is_sole and self.hold == Hold.LOOSE

    def at_most(self, hold: Hold) -> "Subject":
        return self._replace(hold=min(self.hold, hold))

    def narrowed_if(self, is_narrowed: bool) -> "Subject":
        return self._replace(is_narrowed=True) if is_narrowed else self
