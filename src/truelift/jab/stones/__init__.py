"""Stones: the ways in which real data is damaged. One a file."""

from truelift.jab.stones.base import Stone
from truelift.jab.stones.batch_shift import BatchShift
from truelift.jab.stones.correlated_block import CorrelatedBlock
from truelift.jab.stones.duplicates import Duplicates
from truelift.jab.stones.heavy_tails import HeavyTails
from truelift.jab.stones.measurement_error import MeasurementError
from truelift.jab.stones.mnar_missing import MnarMissing
from truelift.jab.stones.outliers import Outliers
from truelift.jab.stones.rare_category import RareCategory
from truelift.jab.stones.target_leakage import TargetLeakage
from truelift.jab.stones.type_corruption import TypeCorruption
from truelift.jab.stones.unit_mix import UnitMix

STONES: tuple[type[Stone], ...] = (
    CorrelatedBlock,
    MnarMissing,
    Duplicates,
    Outliers,
    BatchShift,
    MeasurementError,
    TargetLeakage,
    UnitMix,
    HeavyTails,
    RareCategory,
    TypeCorruption,
)

__all__ = ["STONES", "Stone"]
