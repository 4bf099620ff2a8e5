"""Plans for tests."""

from truelift.jab.funnel.plans import Plan


def plan(name, stages=("clean", "fit"), assumptions=(), **choices):
    decisions = [{"id": key, "choice": choice, "why": f"{key} matters"} for key, choice in choices.items()]
    return Plan(name=name, stages=[{"id": stage} for stage in stages], decisions=decisions, assumptions=assumptions)


THREE = [
    plan("statistician", missing="impute", model="least squares"),
    plan("referee", missing="drop", model="least squares"),
    plan("outsider", missing="Drop", model="least squares"),
]
