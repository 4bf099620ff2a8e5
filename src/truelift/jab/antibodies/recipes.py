"""Which stock rule answers which stone, and what to say about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Rung:
    """A rule at one setting."""

    rule: str
    trigger: str
    settings: Mapping[str, object] = field(default_factory=dict)
    knows: tuple[str, ...] = ()
    """What it needs of the miniature, beside the outcome and the features."""
    least_level: float | None = None


@dataclass(frozen=True)
class Recipe:
    title: str
    mitigation: str
    rungs: tuple[Rung, ...] = ()
    """The one that assumes least about healthy data comes first."""
    unseen: str = ""
    """Why no look at the data alone can reveal the stone, if so."""
    drifts: bool = False
    """Whether it shows against a miniature that has the real data's distributions."""


def _missing(trigger: str, **settings: float) -> Rung:
    return Rung(
        "missing", f"Empty cells fall on rows that differ from the rest{trigger}.", settings, ("others", "empty")
    )


DRIFT = Rung("drift", "A column's level, spread or tails differ from the miniature's.", knows=("bands",))

RECIPES = {
    "target_leakage": Recipe(
        "A column knows the outcome",
        "Name the model's columns one by one, and only those known before the outcome.",
        (Rung("leak", "A column outside the model's follows the outcome closely.", knows=("others", "related")),),
    ),
    "correlated_block": Recipe(
        "Several columns measure the same thing",
        "Keep one column of the group, or combine them before the fit.",
        (Rung("lookalikes", "Columns that the miniature lacks nearly copy a feature.", knows=("others",)),),
    ),
    "mnar_missing": Recipe(
        "Values are missing for a reason",
        "Find out why they are missing. Model that or bound its effect, and do not just drop the rows.",
        (
            _missing(""),
            _missing(", or on over 8% more rows than in the miniature", most_empty=0.08),
            _missing(", or on over 1% more rows than in the miniature", most_empty=0.01),
        ),
    ),
    "duplicates": Recipe(
        "Rows are repeated",
        "Keep one row for each key before the fit, or cluster the standard errors by that key.",
        (Rung("repeats", "Whole rows repeat far more than chance allows.", {"with_twins": True}, ("fine", "keys")),),
    ),
    "outliers": Recipe(
        "A few values are wild",
        "Trace them to their source. Blank placeholders, and cap or down-weight what is real.",
        (Rung("spikes", "A few values stand far beyond a gap, in otherwise ordinary rows.", knows=("others",)),),
        drifts=True,
    ),
    "unit_mix": Recipe(
        "Part of a column is in another unit",
        "Convert every source to one unit as it is loaded, and assert the column's range.",
        (
            Rung("two_scales", "Part of a feature is on a far larger scale, and the outcome does not follow it."),
            Rung("two_scales", "Part of a feature is on a far larger scale.", {"needs_link": False}),
        ),
        drifts=True,
    ),
    "type_corruption": Recipe(
        "Some cells are typed oddly",
        "Parse strictly, and stop at a cell that does not parse. Trim labels and fold their case.",
        (Rung("typos", "A column of numbers holds text, or one label is spelled in two ways."),),
    ),
    "rare_category": Recipe(
        "A label is new",
        "List the labels that the model expects, and decide what happens to any other.",
        (Rung("new_labels", "A few rows have a label that the miniature lacks.", knows=("labels",)),),
    ),
    "allele_flip": Recipe(
        "Batches count opposite alleles",
        "Align every batch to one reference before merging, and compare allele frequencies between batches.",
    ),
    "sample_swap": Recipe(
        "Phenotypes belong to other people",
        "Join by id and never by row order. Compare recorded sex and known relatives with the genotypes.",
    ),
    "heavy_tails": Recipe(
        "The tails are heavy",
        "Cap the outcome, or use a robust or rank-based estimator.",
        unseen="Healthy data can have tails just as heavy, so a checker for them would stop good runs.",
        drifts=True,
    ),
    "measurement_error": Recipe(
        "A feature is noisy",
        "Measure a sample twice to learn its reliability, and correct for that.",
        unseen="A noisy feature looks just like an exact one with a weaker effect.",
        drifts=True,
    ),
    "batch_shift": Recipe(
        "A hidden batch moves a feature and the outcome",
        "Record the site, device or period of each row, and adjust for it.",
        unseen="A batch that no column records looks just like a real effect.",
        drifts=True,
    ),
}


MOST_RUNGS = max(len(recipe.rungs) + recipe.drifts for recipe in RECIPES.values())


def rungs_for(stone: str, *, strict: bool) -> tuple[Rung, ...]:
    recipe = RECIPES.get(stone)
    return (*recipe.rungs, *([DRIFT] if strict and recipe.drifts else [])) if recipe else ()
