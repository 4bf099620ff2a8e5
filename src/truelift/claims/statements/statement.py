"""What a sentence says, before it is tied to any result."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from truelift.claims.quantities import Quantity
from truelift.claims.records import Kind, Side
from truelift.claims.sentences.tokens import Token

# What words say of a test. `not_this_way` denies only a clear move in the statement's direction.
Finding = Literal["significant", "flat", "not_this_way", "within_margin"]
VALUES = ("level", "figure")  # kinds that may be an arm's value
MEASURES = ("change", *VALUES)
ESTIMATES = (*MEASURES, "interval")
OF_THE_DESIGN = ("sample_size", "duration")


@dataclass(eq=False)
class Statement:
    kind: Kind
    tokens: tuple[Token, ...]  # those that carry it, in order
    figures: tuple[Quantity, ...] = ()
    ways: frozenset[str] = frozenset()  # any of up, down, good and bad that the words allow
    finding: Finding | None = None
    side: Side | None = None
    cues: set[str] = field(default_factory=set)  # tags that bear on how it is read, such as `absolute`
    is_doubtful: bool = False  # it may mean something else, so a mismatch proves nothing
    is_faint: bool = False  # it may be no claim at all, so a mismatch is not even reported
    is_assertive: bool = False
    absorbed: list[Token] = field(default_factory=list)  # words that give a figure its sign, and claim nothing more

    def doubt(self, *, is_faint: bool = False) -> None:
        self.is_doubtful, self.is_faint = True, self.is_faint or is_faint

    @property
    def first(self) -> Token:
        return self.tokens[0]

    @cached_property
    def digits(self) -> int:
        """How many are written, hedged figures aside: the more, the less a match can be chance."""
        return sum(len(f"{abs(one.value) / one.precision:.0f}") for one in self.figures if not one.hedge)

    @property
    def span(self) -> tuple[int, int]:
        return self.tokens[0].span[0], self.tokens[-1].span[1]
