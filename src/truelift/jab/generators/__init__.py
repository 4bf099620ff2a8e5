"""Generators of miniatures: small tables whose answer is known."""

from truelift.jab.generators.base import BuiltIn, Generator, Miniature
from truelift.jab.generators.experiment_logs import ExperimentLogs
from truelift.jab.generators.genotypes import Genotypes
from truelift.jab.generators.tabular_classification import TabularClassification
from truelift.jab.generators.tabular_regression import TabularRegression
from truelift.jab.generators.two_group_lift import TwoGroupLift

GENERATORS: tuple[type[BuiltIn], ...] = (
    TabularRegression,
    TabularClassification,
    TwoGroupLift,
    ExperimentLogs,
    Genotypes,
)

__all__ = ["GENERATORS", "Generator", "Miniature"]
