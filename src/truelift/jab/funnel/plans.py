"""Plans for one analysis, written apart, and the map of where they differ."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from truelift.errors import TrueliftError, quoted
from truelift.jab.folder.storage import Document, Lenient
from truelift.jab.funnel.records import Name, Text, Texts, read_record
from truelift.jab.funnel.spelling import authors_by_text, folded

MOST_PLANS = 26
_SUFFIXES = (".json", ".yaml", ".yml")


class PlanStage(Lenient):
    id: Name = Field(description="A short name for the step, such as clean or fit.")
    name: Text = ""
    tool: Text = ""
    lang: Text = ""
    inputs: Any = None
    outputs: Any = None
    params: Any = None


class Decision(Lenient):
    id: Name = Field(description="A short name for the question, such as missing_values.")
    question: Text = ""
    choice: Name = Field(description="The option taken, in a few words.")
    alternatives: Texts = Field(default_factory=list)
    why: Text = ""


class Plan(Lenient):
    name: Text = ""
    persona: Text = ""
    constraint: Text = ""
    deliverable: Text = ""
    stages: list[PlanStage] = Field(default_factory=list, max_length=200)
    decisions: list[Decision] = Field(default_factory=list, max_length=200)
    assumptions: Texts = Field(default_factory=list)
    one_check: Text = Field("", description="The check to run if there were time for only one.")
    retraction_notice: Text = Field("", description="What the notice would say if the result were withdrawn.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.stages and not self.decisions:
            raise ValueError("a plan needs `stages` or `decisions`. Add them.")
        return self


@dataclass
class Question:
    """One decision, as every plan that faced it answered."""

    id: str
    answers: list[tuple[str, Decision]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return next((decision.question for _, decision in self.answers if decision.question), self.id)

    @property
    def choices(self) -> dict[str, list[str]]:
        return authors_by_text((decision.choice, plan) for plan, decision in self.answers)


def read_plans(paths: Sequence[Path]) -> list[Plan]:
    """From files, or folders of them. A plan with no name of its own takes its file's."""
    files = plan_files(paths)
    _require_few(files)
    plans = [read_record(Plan, file) for file in files]
    uses = Counter(folded(plan.name) for plan in plans)
    return uniquely_named(
        [
            plan if plan.name and uses[folded(plan.name)] == 1 else plan.model_copy(update={"name": file.stem})
            for plan, file in zip(plans, files, strict=True)
        ]
    )


def plan_files(paths: Sequence[Path]) -> list[Path]:
    return list({file.resolve(): file for path in paths for file in _files_at(path)}.values())


def uniquely_named(plans: Sequence[Plan]) -> list[Plan]:
    """The plans under names that differ, so that no vote is lost."""
    _require_few(plans)
    by_name: dict[str, Plan] = {}
    for position, plan in enumerate(plans, 1):
        name = plan.name or plan.persona or f"plan {position}"
        while folded(name) in by_name:
            name = f"{name} ({position})"
        by_name[folded(name)] = plan.model_copy(update={"name": name})
    return list(by_name.values())


def questions(plans: Sequence[Plan]) -> list[Question]:
    """Two decisions are one when their ids match, or when two plans ask the same question under different ids."""
    by_id: dict[str, Question] = {}
    by_wording: dict[str, Question] = {}
    for plan in plans:
        own_ids = {folded(decision.id) for decision in plan.decisions}
        for decision in plan.decisions:
            alike = by_wording.get(folded(decision.question))
            is_free = alike and folded(alike.id) not in own_ids and plan.name not in dict(alike.answers)
            question = by_id.setdefault(folded(decision.id), alike if alike and is_free else Question(decision.id))
            question.answers.append((plan.name, decision))
            if decision.question:
                by_wording.setdefault(folded(decision.question), question)
    return list({question.id: question for question in by_id.values()}.values())


def diff_plans(plans: Sequence[Plan]) -> Document:
    """The divergence map. `hotspots` has the most contested decisions first, then the stages that some plan lacks."""
    plans = uniquely_named(plans)
    names = [plan.name for plan in plans]
    decisions = {question.id: _divergence(question, names) for question in questions(plans)}
    stages = {
        stage: {"present_in": present, "divergent": len(present) < len(plans), "tools": _tools(plans, stage)}
        for stage, present in authors_by_text((stage.id, plan.name) for plan in plans for stage in plan.stages).items()
    }
    assumptions = authors_by_text((text, plan.name) for plan in plans for text in plan.assumptions if text)
    contested = sorted(decisions.items(), key=lambda item: -item[1]["n_options"])
    return {
        "plans": names,
        "decisions": decisions,
        "stages": stages,
        "assumptions": assumptions,
        "unique_assumptions": {text: holders for text, holders in assumptions.items() if len(holders) == 1},
        "hotspots": list(dict.fromkeys(name for name, found in [*contested, *stages.items()] if found["divergent"])),
    }


def _divergence(question: Question, names: Sequence[str]) -> Document:
    choices, silent = question.choices, [name for name in names if name not in dict(question.answers)]
    return {
        "question": question.text,
        "choices": choices,
        "divergent": bool(silent) or any(len(voters) < len(names) for voters in choices.values()),
        "not_addressed_by": silent,
        "n_options": len(choices),
    }


def _tools(plans: Sequence[Plan], stage_id: str) -> dict[str, list[str]]:
    wanted = folded(stage_id)
    return authors_by_text(
        (s.tool, plan.name) for plan in plans for s in plan.stages if s.tool and folded(s.id) == wanted
    )


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in _SUFFIXES)
    if not files:
        raise TrueliftError(f"{quoted(path)} holds no plan. Put one JSON or YAML file in it for each.")
    return files


def _require_few(plans: Sequence[object]) -> None:
    if not 1 <= len(plans) <= MOST_PLANS:
        raise TrueliftError(f"Give from 1 to {MOST_PLANS} plans, not {len(plans):,}.")
