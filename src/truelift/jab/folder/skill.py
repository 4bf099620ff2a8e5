"""The skill folder: a pipeline's spec, checkers and history. Every path in it is relative, so it can move."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from truelift.console import say
from truelift.documents import MAX_BYTES, validated
from truelift.errors import TrueliftError, quoted
from truelift.files import locked, read_text, write_files
from truelift.jab import BUDGET
from truelift.jab.antibodies.record import Antibodies, Antibody
from truelift.jab.folder import fingerprint
from truelift.jab.folder.storage import Stored, now, read_json, read_stored, to_json, write_json
from truelift.jab.grading.classes import Class
from truelift.jab.inputs import RealData
from truelift.jab.pipeline import Pipeline
from truelift.jab.runner.checkers import Checker, Checkers
from truelift.jab.spec import STARTER, Spec, read_spec
from truelift.jab.user_code import find_file

if TYPE_CHECKING:
    from truelift.jab.design import Design

FORMAT = 1

Fingerprint = dict[str, str]
"""A hash each for the pipeline, the spec and the checkers."""


class BaselineRecord(Stored):
    fingerprint: Fingerprint
    verdict: Class


class Acceptance(Stored):
    reason: str
    added: str


class State(Stored):
    format: int = FORMAT
    name: str
    pipeline_yaml: str
    spec_source: str | None = None
    """The file that the spec was copied from. The files that the spec names are beside it."""
    scratch_files: list[str] = Field(default_factory=list)
    """What the pipeline writes in its own folder, which is therefore no part of it."""
    baseline: BaselineRecord | None = None
    accepted: dict[str, Acceptance] = Field(default_factory=dict)
    updated: str = ""


@dataclass(frozen=True)
class Subject:
    """What is under test."""

    pipeline: Pipeline
    design: "Design"
    skill_dir: Path
    checkers: Checkers


class Skill:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.history = folder / "history"
        self.spec_file = folder / "sim" / "spec.yaml"
        self.crash_test_file = self.history / "crash-test.json"
        self.change_note = self.history / ".change.json"
        self._state_file = self.history / "state.json"
        self._antibodies_file = folder / "antibodies.json"

    @property
    def exists(self) -> bool:
        return self._state_file.is_file()

    @contextmanager
    def lock(self, *, creating: bool = False) -> Iterator["Skill"]:
        """Keep other commands out. Read the skill only once inside."""
        if not creating:
            self.require_existence()
        with locked(self.history / ".lock", on_wait=lambda: say(f"Waiting for another command on {self.folder}.")):
            self._finish_broken_change()
            try:
                yield self
            finally:
                self._finish_broken_change()

    def _finish_broken_change(self) -> None:
        if self.change_note.exists():
            from truelift.jab.antibodies.changes import finish_change  # which reads a Skill, so it imports this module

            with suppress(TrueliftError, OSError):  # the note stays for the next command
                finish_change(self)

    @cached_property
    def state(self) -> State:
        self.require_existence()
        stored = read_json(self._state_file)
        if isinstance(stored, dict) and isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
            raise TrueliftError(f"{self.folder} was written by a later truelift. Upgrade truelift.")
        return validated(State, stored, self._state_file)

    def save(self) -> None:
        self.state.updated = now()
        self.state.pipeline_yaml = self._relative(self.pipeline_file)  # SkillJab's is absolute
        write_json(self._state_file, self.state)

    @property
    def pipeline_file(self) -> Path:
        return self._from_here(self.state.pipeline_yaml)

    @cached_property
    def pipeline(self) -> Pipeline:
        if not self.pipeline_file.is_file():
            raise TrueliftError(
                f"The pipeline of {self.folder} is no longer at {self.pipeline_file}. "
                "Run `truelift jab init --force` with its new place; checkers and history are kept."
            )
        return Pipeline(self.pipeline_file)

    @cached_property
    def spec(self) -> Spec:
        return read_spec(self.spec_file)

    @cached_property
    def design(self) -> "Design":
        return _read_design(self.spec_file, self._spec_source.parent)

    @property
    def _spec_source(self) -> Path:
        return self._from_here(self.state.spec_source) if self.state.spec_source else self.spec_file

    def notes(self) -> list[str]:
        """Say so if the user may be editing a spec that is no longer the one in use."""
        source = self._spec_source
        if not source.is_file() or _spec_text(source) == _spec_text(self.spec_file):
            return []
        return [f"{self.spec_file} is in use, and {source} differs from it. `init --force --spec` copies anew."]

    @cached_property
    def antibodies(self) -> Antibodies:
        return read_stored(Antibodies, self._antibodies_file) if self._antibodies_file.exists() else Antibodies()

    def save_antibodies(self) -> None:
        write_json(self._antibodies_file, self.antibodies.model_dump(exclude_unset=True))

    def checkers(self, pipeline: Pipeline) -> Checkers:
        """Each stage's own checkers, and those that antibodies add to it."""
        found = {stage.id: [self._find(name, pipeline) for name in stage.checks] for stage in pipeline.stages}
        for antibody in self.antibodies.antibodies:
            if antibody.check and not antibody.check.off:
                for stage, checker in self.checkers_of(antibody, pipeline):
                    found.get(stage, []).append(checker)
        return {stage: list(dict.fromkeys(listed)) for stage, listed in found.items()}

    def checkers_of(self, antibody: Antibody, pipeline: Pipeline) -> list[tuple[str, Checker]]:
        """An antibody's checker at each of its stages."""
        checker, stock = self._find(antibody.script, pipeline), bool(antibody.check and antibody.check.stock)
        places = antibody.places(pipeline.stages[0].id)
        return [(stage, replace(checker, early=early, stock=stock)) for stage, early in places]

    def miniature_files(self) -> dict[str, Path]:
        """The name of the file that each input's miniature is written to."""
        miniature = self.design.miniature().renamed(self.pipeline.inputs_for(self.design.tables))
        return self.pipeline.input_files(Path(), {name: layout.suffix for name, layout in miniature.layouts.items()})

    def subject(self) -> Subject:
        return Subject(self.pipeline, self.design, self.folder.resolve(), self.checkers(self.pipeline))

    def fingerprint(self) -> Fingerprint:
        pipeline, checkers = self.pipeline, self.checkers(self.pipeline)
        scratch = {pipeline.folder / name for name in self.state.scratch_files}
        files = fingerprint.pipeline_files(pipeline.path, [stage.out for stage in pipeline.stages])
        files = {file for file in files if fingerprint.is_source(file) or scratch.isdisjoint([file, *file.parents])}
        scripts = {checker.path for listed in checkers.values() for checker in listed}
        homes = {script.parent for script in scripts} - {pipeline.folder}
        helpers = {file for home in homes for file in filter(fingerprint.is_source, home.glob("*"))}
        helpers |= set(fingerprint.files_under(self.folder.resolve() / "checks"))
        placement = {stage: [checker.label for checker in listed] for stage, listed in checkers.items()}
        history = self.history.resolve()
        spec_homes = (self.spec_file.parent, self._spec_source.parent)
        user_files = [find_file(name, spec_homes) for name in self.spec.user_code]
        return {
            "pipeline": fingerprint.hash_of(file for file in files if not file.is_relative_to(history)),
            "spec": fingerprint.hash_of(user_files, self.spec.model_dump_json(exclude_unset=True)),
            "checkers": fingerprint.hash_of(scripts | helpers, json.dumps(placement)),
        }

    def initialise(self, name: str, pipeline: Pipeline, spec: Path | None, draft: str | None = None) -> None:
        """Create the folder, or point it at another pipeline or spec. Checkers and history are kept.

        A `draft` is the text of a spec that is in no file yet.
        """
        contents = {}
        changes: dict[str, str | None] = {"name": name, "pipeline_yaml": self._relative(pipeline.path)}
        if draft and not spec:
            changes["spec_source"] = None
        if draft or spec or not self.spec_file.exists():
            text = draft or (_spec_text(spec) if spec else STARTER)
            old = _spec_text(self.spec_file) if self.spec_file.exists() else text
            if old != text:  # first, so that a kill between the two loses no edit
                contents[self.spec_file.with_name("spec.previous.yaml")] = old
            contents[self.spec_file] = text
        if spec and spec.resolve() != self.spec_file.resolve():
            changes["spec_source"] = self._relative(spec.parent.resolve() / spec.name)
        self.state = self.state.model_copy(update=changes) if self.exists else State.model_validate(changes)
        starters = {
            self._antibodies_file: to_json({"name": name, "version": 0, "description": "", "antibodies": []}) + "\n",
            self.folder / "checks" / ".gitkeep": "",
            self.history / ".gitignore": ".lock\nclean-runs.json\n",
        }
        write_files(contents | {path: text for path, text in starters.items() if not path.exists()})
        self.save()

    def require_existence(self) -> None:
        if not self.exists:
            raise TrueliftError(f"{self.folder} is not a skill folder. Create it with `truelift jab init`.")

    def _find(self, script: str, pipeline: Pipeline) -> Checker:
        places = [home / script for home in (self.folder.resolve(), pipeline.folder)]
        return Checker(script, next(filter(os.path.isfile, places), places[0]))

    def _relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder.resolve())).as_posix()

    def _from_here(self, path: str) -> Path:
        return Path(os.path.normpath(self.folder.resolve() / path))


def init_skill(
    name: str, pipeline_file: Path, folder: Path | None, spec: Path | None, *, force: bool, like: RealData | None = None
) -> Skill:
    from truelift.jab.antibodies.changes import changing  # which reads a Skill, so it imports this module

    if folder is None and not re.fullmatch(r"\w[\w .-]*", name):
        raise TrueliftError(f"{quoted(name)} cannot name a folder. Use letters, digits and dashes.")
    pipeline = Pipeline(pipeline_file)
    skill = Skill(folder or Path(".claude", "skills", name))
    draft = drafted_spec(skill, pipeline, spec, like) if force or not skill.exists else None
    with skill.lock(creating=True):
        if skill.exists and not force:
            raise TrueliftError(f"{skill.folder} is already a skill folder. Add --force to set it up again.")
        with changing(skill):
            skill.initialise(name, pipeline, spec, draft)
    return skill


def drafted_spec(
    skill: Skill | None, pipeline: Pipeline, spec: Path | None, like: RealData | None, budget: float = BUDGET
) -> str | None:
    """The text of a lifelike spec that is to be made or completed. Refuses a bad spec before anything is written."""
    if like and spec:
        raise TrueliftError("--like builds a spec. Give either it or --spec.")
    given = _read_design(spec).spec if spec else None
    if not (like or spec) and skill and skill.spec_file.exists():
        given = read_spec(skill.spec_file)
    source = like or (given if given and given.awaits_estimates else None)
    if source is None:
        return None
    from truelift.jab.like.build import spec_like, spec_matched

    home = skill.folder if skill else None
    if isinstance(source, RealData):
        return spec_like(source, pipeline, home, budget)
    return spec_matched(source, pipeline, home, budget)


def _read_design(spec: Path, *also_in: Path) -> "Design":
    from truelift.jab.design import Design  # loads NumPy and runs the user's code, and `status` needs neither

    return Design.read(spec, *also_in)


def _spec_text(file: Path) -> str:
    return read_text(file, max_bytes=MAX_BYTES)
