"""Rounds: stones chosen by one party and run blind by another. Only `private/` names them."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, Stored, now, read_stored, write_all_json, write_json
from truelift.jab.grading.classes import Class

_FOLDER_NAME = re.compile(r"round-(\d+)")


@dataclass(frozen=True)
class Round:
    number: int
    folder: Path

    @property
    def private(self) -> Path:
        return self.folder / "private"

    @property
    def manifest_file(self) -> Path:
        return self.private / "stones.json"

    @property
    def verdict_file(self) -> Path:
        return self.folder / "verdict.json"

    @property
    def named_verdict_file(self) -> Path:
        return self.private / "verdict.json"

    @property
    def reveal_file(self) -> Path:
        return self.folder / "revealed.json"

    def verdict(self) -> Document | None:
        return _read_document(self.verdict_file)

    def make_private_folder(self) -> None:
        try:
            self.private.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise TrueliftError(f"Cannot create {self.private}: {error.strerror}.") from None


def all_rounds(skill: Skill) -> list[Round]:
    _, folders, _ = next(os.walk(skill.history), ("", [], []))
    matches = filter(None, map(_FOLDER_NAME.fullmatch, folders))
    rounds = [Round(int(match[1]), skill.history / match[0]) for match in matches]
    return sorted(rounds, key=lambda found: found.number)


def new_round(skill: Skill) -> Document:
    with skill.lock():
        created = start_round(skill)
    return {"round_dir": created.folder, "round": created.number}


def start_round(skill: Skill) -> Round:
    """The caller holds the skill's lock."""
    number = max((found.number for found in all_rounds(skill)), default=0) + 1
    created = Round(number, skill.history / f"round-{number:03d}")
    created.make_private_folder()
    (created.folder / "plans").mkdir()
    write_json(created.folder / "round.json", {"round": number, "created": now()})  # git keeps no empty folder
    return created


def plant_stones(
    skill: Skill,
    number: int | None,
    names: Sequence[str],
    *,
    level: float | None,
    seed: int | None,
    after_stage: str | None,
    doses: object,
) -> Document:
    with skill.lock():
        current = find_round(skill, number)
        skill.pipeline.require_table_after(after_stage)
        seed = current.number if seed is None else seed
        throws = skill.design.catalogue.throws(names, level=level, seed=seed, after_stage=after_stage, doses=doses)
        current.make_private_folder()
        # The verdict was about other stones. What it found stays among the findings.
        outdated = (current.verdict_file, current.named_verdict_file, current.reveal_file)
        write_all_json({current.manifest_file: [throw.entry() for throw in throws]}, derived=outdated)
    return {"round": current.number, "written": len(throws), "stones": list(names)}


def show_round(skill: Skill, number: int | None, *, reveal: bool) -> Document:
    with skill.lock():
        current = find_round(skill, number)
        public = current.verdict()
        if public is None:
            raise TrueliftError(f"Round {current.number} has not been run. Run `truelift jab round run`.")
        public.pop("stones", None)  # SkillJab kept them here
        public["label"] = current.folder.name
        if not reveal:
            return public
        named = _read_document(current.named_verdict_file) or current.verdict() or {}
        write_json(current.reveal_file, {"revealed": now()})
    return public | named


def is_clean(verdict: Document) -> bool:
    return verdict.get("class") in (Class.HARMLESS, Class.CAUGHT, Class.CRASHED)


def find_round(skill: Skill, number: int | None) -> Round:
    rounds = [found for found in all_rounds(skill) if number in (None, found.number)]
    if not rounds:
        which = "no round yet" if number is None else f"no round {number}"
        raise TrueliftError(f"{skill.folder} has {which}. Start one with `truelift jab round new`.")
    return rounds[-1]


def _read_document(file: Path) -> Document | None:
    return read_stored(Stored, file).model_dump() if file.exists() else None
