"""spec.yaml: the miniature to build, and how far an estimate may stray."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, model_validator

from truelift.documents import Section, read_yaml, validated
from truelift.jab.stones import built_in_for

LIKE = "like"
MIN_ROWS = 10
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
DEFAULT_SHARE = 0.25
_ROUNDING_ERROR = 1e-9

Positive = Annotated[float, Field(gt=0)]

STARTER = """\
generator: tabular_regression
n: 400
seed: 42
features: {numeric: 4, categorical: 1}
truth:
  intercept: 1.0
  effects: {x1: 0.8, x2: -0.5, x3: 0.0}
"""


class Tolerance(Section):
    """With both parts given, the larger one holds."""

    relative: float | None = Field(None, ge=0)
    absolute: float | None = Field(None, ge=0)

    def stated(self, truth: float) -> float:
        """What the spec allows at this truth: 0 where it says nothing."""
        return max((self.relative or 0) * abs(truth), self.absolute or 0)

    def of_bias(self, truth: float) -> float:
        share = DEFAULT_SHARE if self.relative is None and self.absolute is None else 0
        return max(self.stated(truth), share * abs(truth), _ROUNDING_ERROR * abs(truth), _ROUNDING_ERROR**1.5)

    def of_change(self, truth: float, clean_sd: float) -> float:
        return self.stated(truth) or max(self.of_bias(truth), clean_sd)


class Numeric(Section):
    mean: float = 0
    sd: Positive = 1
    min: float | None = None
    integer: bool = False


class Features(Section):
    numeric: dict[str, Numeric] = Field(max_length=MAX_COLUMNS)
    categorical: dict[str, Annotated[list[str], Field(min_length=1)]] = Field(max_length=MAX_COLUMNS)
    categories: int = 3

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, data: Any) -> Any:
        """Turn a count or a list of names into the full form."""
        if not isinstance(data, dict):
            return data
        levels = [f"c{index}" for index in range(_count(data.get("categories") or 3, "categories"))]
        return data | {
            "numeric": _named(data.get("numeric"), "numeric", prefix="x", count=4, default={}),
            "categorical": _named(data.get("categorical"), "categorical", prefix="cat", count=0, default=levels),
        }

    @model_validator(mode="after")
    def _distinct_names(self) -> "Features":
        if shared := self.numeric.keys() & self.categorical.keys():
            raise ValueError(f"{min(shared)!r} is both numeric and categorical. Rename one.")
        return self


class Spec(Section):
    name: str = ""
    description: str = ""
    generator: str = "tabular_regression"
    n: int = Field(400, ge=1)
    seed: int = Field(42, ge=0)
    sizes: tuple[Positive, ...] = (1, 3, 10)
    target_n: int | None = Field(None, ge=1)
    tolerance: Tolerance = Field(default_factory=lambda: Tolerance.model_validate({}))
    coverage: float = Field(0.95, ge=0.5, lt=1)
    features: Features = Field(default_factory=lambda: Features.model_validate({}))
    truth: dict[str, Any] = Field(default_factory=dict)
    stones: tuple[str, ...] = ()
    tables: dict[str, Any] = Field(default_factory=dict)
    correlations: tuple[Any, ...] = ()

    @model_validator(mode="after")
    def _described_one_way(self) -> "Spec":
        if self.generator == LIKE and "features" in self.model_fields_set:
            raise ValueError(f"`generator: {LIKE}` takes its columns from `tables`. Remove `features`.")
        if self.generator != LIKE and (self.tables or self.correlations):
            raise ValueError(f"`tables` and `correlations` need `generator: {LIKE}`.")
        return self

    @property
    def awaits_estimates(self) -> bool:
        """Whether it is lifelike, and does not yet say what any of the pipeline's estimates means."""
        return self.generator == LIKE and not self.truth.get("estimates")

    @property
    def has_own_generator(self) -> bool:
        return ":" in self.generator or self.generator.endswith(".py")

    @property
    def user_code(self) -> tuple[str, ...]:
        """Each `file.py:function` that the spec names."""
        return (self.generator, *self.stones) if self.has_own_generator else self.stones

    @property
    def stone_names(self) -> tuple[str, ...]:
        return (*built_in_for(self.generator), *(reference.rpartition(":")[2] for reference in self.stones))


def read_spec(path: Path) -> Spec:
    return validated(Spec, read_yaml(path), path)


def _named(given: Any, key: str, *, prefix: str, count: int, default: object) -> Any:
    if isinstance(given, dict):
        return {name: default if value is None else value for name, value in given.items()}
    if isinstance(given, list):
        return dict.fromkeys(map(str, given), default)
    total = count if given is None else _count(given, key)
    return {f"{prefix}{index + 1}": default for index in range(total)}


def _count(given: object, key: str) -> int:
    if not str(given).isdecimal() or int(str(given)) > MAX_COLUMNS:
        raise ValueError(f"`{key}` should be a whole number up to {MAX_COLUMNS:,}, not {given!r}.")
    return int(str(given))
