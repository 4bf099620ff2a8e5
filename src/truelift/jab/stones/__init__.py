"""Stones: the ways in which real data is damaged. One a file, which is named after it."""

from collections.abc import Collection

from truelift.errors import TrueliftError, quoted, suggestion

# Names and not classes, so that `status` can tell what is untried without loading NumPy.
BUILT_IN = (
    "correlated_block",
    "mnar_missing",
    "duplicates",
    "outliers",
    "batch_shift",
    "measurement_error",
    "target_leakage",
    "unit_mix",
    "heavy_tails",
    "rare_category",
    "type_corruption",
)
BY_GENERATOR: dict[str, tuple[str, ...]] = {
    "experiment_logs": (
        "lost_exposures",
        "both_arms",
        "bots",
        "duplicated_events",
        "shifted_zone",
        "late_data",
        "undeclared_ramp",
    ),
    # A PLINK file has no units, labels or typed cells.
    "genotypes": (
        *(name for name in BUILT_IN if name not in ("unit_mix", "rare_category", "type_corruption")),
        "allele_flip",
        "sample_swap",
    ),
}
"""The whole catalogue of each generator that has stones of its own."""


def built_in_for(generator: str) -> tuple[str, ...]:
    return BY_GENERATOR.get(generator, BUILT_IN)


def require_stone(name: str, known: Collection[str]) -> None:
    if name not in known:
        raise TrueliftError(f"There is no stone {quoted(name)}. {suggestion(name, known)}")
