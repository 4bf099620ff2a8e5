"""What `power` and `calibrate` are asked, as people type it in a flag or a keyword."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from truelift.documents import Section
from truelift.spec.model import MAX_ARMS, Test
from truelift.spec.values import Alpha, AnyCase, ArmName, Magnitude, Share, Weight, parse_split

_MOST_UNITS = 10**15
_LEAST_SHARE = 1e-6


def numbered_arms(count: int) -> list[str]:
    return ["control", *(["treatment"] if count == 2 else (f"treatment_{number}" for number in range(1, count)))]


def _as_named_shares(split: Any) -> Any:
    """`90/10`, `[90, 10]` or `A=90,B=10` as a mapping."""
    if isinstance(split, str) and "=" not in split:
        split = split.replace(",", "/").replace(":", "/").split("/")
    if isinstance(split, list | tuple):
        return dict(zip(numbered_arms(len(split)), split, strict=False))
    return parse_split(split)


def _as_shares_of_one(split: dict[str, float]) -> dict[str, float]:
    if not 2 <= len(split) <= MAX_ARMS:
        raise ValueError(f"give the shares of 2 to {MAX_ARMS} arms, control first, like 90/10.")
    total = sum(split.values())
    if min(split.values()) < _LEAST_SHARE * total:
        raise ValueError("an arm's share is past the limit of one in a million.")
    return {arm: share / total for arm, share in split.items()}


def _not_zero(effect: float) -> float:
    if not effect:
        raise ValueError("no test finds an effect of 0. Give the least effect that would matter.")
    return effect


def _not_a_bare_percentage(lift: Any) -> Any:
    """Whoever types 10 means 10%, not a rise to eleven times as much."""
    if str(lift).partition(".")[0].isdecimal() and int(str(lift).partition(".")[0]) >= 2:
        raise ValueError(f"write {lift} with its % sign, or as a fraction such as 0.05.")
    return lift


Shares = Annotated[
    dict[ArmName, Annotated[Weight, Field(gt=0)]], BeforeValidator(_as_named_shares), AfterValidator(_as_shares_of_one)
]
Change = Annotated[Weight, Field(ge=-1e60, le=1e60), AfterValidator(_not_zero)]


class _Allocated(Section):
    split: Shares | None = None
    arms: Annotated[int, Field(ge=2, le=MAX_ARMS)] | None = None

    @model_validator(mode="after")
    def _one_allocation(self) -> Self:
        if self.split and self.arms and len(self.split) != self.arms:
            raise ValueError(f"`split` has {len(self.split)} arms, but `arms` is {self.arms}. Give one of them.")
        return self

    def allocation(self, control: str = "control") -> dict[str, float] | None:
        """Each arm's share if any was given, control first: the arm of that name, or else the first."""
        if not self.split:
            return dict.fromkeys(numbered_arms(self.arms), 1 / self.arms) if self.arms else None
        return dict(sorted(self.split.items(), key=lambda arm: arm[0].casefold() != control.casefold()))


class CalibrationQuestion(_Allocated):
    splits: Annotated[int, Field(ge=100, le=100_000)] = 1000
    seed: Annotated[int, Field(ge=0)] = 0


class PowerQuestion(_Allocated):
    """An effect asks for the size, a size for the effect, and both for the power."""

    lift: Annotated[Change, BeforeValidator(_not_a_bare_percentage)] | None = None
    diff: Change | None = None
    units: Annotated[int, Field(ge=4, le=_MOST_UNITS)] | None = None
    days: Annotated[int, Field(ge=1, le=3650)] | None = None
    units_per_day: Annotated[float, Field(ge=1e-3, le=_MOST_UNITS)] | None = None
    power: Annotated[Share, Field(gt=0, lt=1)] | None = None

    @model_validator(mode="after")
    def _leaves_one_unknown(self) -> Self:
        if self.lift and self.diff:
            raise ValueError("give the effect either as `lift` (relative) or as `diff` (absolute), not both.")
        if self.units and self.days:
            raise ValueError("give the size either as `units` or as `days`, not both.")
        if self.has_effect and self.has_size and self.power:
            raise ValueError("an effect and a size settle the power. Leave out the one of the three that you ask for.")
        return self

    @property
    def has_effect(self) -> bool:
        return bool(self.lift or self.diff)

    @property
    def has_size(self) -> bool:
        return bool(self.units or self.days)


class Figures(Section):
    """A metric of which there is no data at hand."""

    rate: Annotated[Share, Field(ge=1e-12, lt=1)] | None = None
    mean: Magnitude | None = None
    sd: Annotated[Magnitude, Field(gt=0)] | None = None
    alpha: Alpha = 0.05
    test: Annotated[Test, AnyCase] = "skew_corrected"

    @model_validator(mode="after")
    def _rate_or_mean(self) -> Self:
        given = [figure is not None for figure in (self.rate, self.mean, self.sd)]
        if given not in ([True, False, False], [False, True, True]):
            raise ValueError("give either `rate` (such as 5%), or `mean` and `sd`, or a spec or a table to measure.")
        return self
