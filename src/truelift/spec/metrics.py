"""One metric of a spec."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from truelift.documents import Section
from truelift.spec.values import AnyCase, Duration, Filled, Names, Share, Window

Kind = Literal["proportion", "mean", "ratio", "quantile"]
Missing = Annotated[Literal["zero", "drop"], AnyCase]

_KEYS_OF_SOME_KINDS: dict[str, tuple[Kind | None, ...]] = {
    "source": ("proportion", "mean", "quantile"),
    "value": (None, "proportion", "mean", "quantile"),
    "missing": (None, "proportion", "mean", "quantile"),
    "numerator": ("ratio",),
    "denominator": ("ratio",),
    "q": ("quantile",),
    "per": ("quantile",),
    "cap": ("mean",),
    "sd": ("mean",),
    "pre": (None, "proportion", "mean"),
}


class Metric(Section):
    kind: Annotated[Kind, AnyCase] | None = None  # a column of 0s and 1s is a proportion, any other a mean
    source: Filled | None = None
    value: Filled | None = None
    numerator: Filled | None = None
    denominator: Filled | None = None
    q: Annotated[Share, Field(gt=0, lt=1)] | None = None
    per: Annotated[Literal["unit", "event"], AnyCase] | None = None
    window: Window | None = None
    delay: Duration | None = None
    cap: Annotated[Share, Field(gt=0, le=1)] | None = None
    pre: Filled | None = None
    sd: Filled | None = None
    missing: Missing | None = None
    better: Annotated[Literal["higher", "lower"], AnyCase] = "higher"
    margin: Annotated[Share, Field(gt=0, lt=1)] | None = None
    aliases: Names = ()
    description: str | None = None

    @model_validator(mode="after")
    def _keys_fit_the_kind(self) -> Self:
        for key, kinds in _KEYS_OF_SOME_KINDS.items():
            if getattr(self, key) is not None and self.kind not in kinds:
                raise ValueError(f"`{key}` needs `kind: {' or '.join(filter(None, kinds))}`.")
        if self.kind == "ratio" and not (self.numerator and self.denominator):
            raise ValueError("a ratio needs a `numerator` and a `denominator`, each the name of a metric.")
        if self.kind != "ratio" and not (self.source or self.value):
            raise ValueError("give a `source` of events, or the column to read as `value`.")
        if self.kind == "quantile" and self.q is None:
            raise ValueError("a quantile needs `q`, such as 0.95.")
        if self.per == "event" and not self.per_event:
            raise ValueError("a quantile per event needs a `source` and a `value`.")
        return self

    @property
    def reach(self) -> timedelta:
        """How long after exposure a unit's value is known."""
        return (self.delay or timedelta()) + (self.window or timedelta())

    @property
    def per_event(self) -> bool:
        return self.kind == "quantile" and self.per != "unit" and bool(self.source and self.value)
