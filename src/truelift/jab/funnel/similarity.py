"""How alike two pipelines are, going by the names of their stages."""

import re
from collections.abc import Sequence, Set

from truelift.jab.funnel.spelling import folded

# What a stage does, and how the words for that begin.
_ROLES = {
    "load": "load read ingest import extract fetch pull query collect download input pars etl",
    "clean": "clean prep qc quality filter valid dedup imput wrangl tidy scrub munge trim",
    "join": "join merg link match combin enrich attribut",
    "transform": "transform feat normal scal standardi encod engineer pca reduc embed adstock align prun",
    "split": "split sampl assign random partition fold bucket expos",
    "aggregate": "aggreg group summar rollup count metric pivot",
    "fit": "fit model train regress estimat analy learn classif glm ols lm assoc gwas cluster forecast infer",
    "test": "test eval compar scor predict lift signif",
    "report": "report plot export publish writ output present visual",
}
_WEIGHT_OF_ROLES = 0.8


def similarity(one: Sequence[str], other: Sequence[str]) -> float:
    """From 0 to 1: mostly the overlap of what the stages do, and partly that of their very names."""
    names = _overlap(set(map(folded, one)), set(map(folded, other)))
    return _WEIGHT_OF_ROLES * _overlap(_roles(one), _roles(other)) + (1 - _WEIGHT_OF_ROLES) * names


def _roles(stages: Sequence[str]) -> set[str]:
    return {role for stage in stages for role in _roles_of(stage) or [folded(stage)]}


def _roles_of(stage: str) -> list[str]:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", stage)]
    return [role for role, stems in _ROLES.items() if any(word.startswith(tuple(stems.split())) for word in words)]


def _overlap(one: Set[str], other: Set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)
