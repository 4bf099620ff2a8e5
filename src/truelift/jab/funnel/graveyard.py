"""The graveyard: past failures, to predict before their outcome is shown."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from truelift.console import say
from truelift.documents import Section
from truelift.errors import TrueliftError
from truelift.files import expanded, write_files
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, Lenient, now, to_json
from truelift.jab.funnel.records import PACK, Text, read_record
from truelift.jab.funnel.screening import screen
from truelift.jab.funnel.similarity import similarity
from truelift.jab.funnel.spelling import folded

TEAM_VARIABLE = "TRUELIFT_GRAVEYARD"
_SHOWN = ("id", "shape", "data_type", "domain", "stage", "setting")
_OUTCOME = ("stone", "failure", "explanation")


def stage_names(shape: Any) -> Any:
    """A list as it is, and text as a list with commas."""
    return [name.strip() for name in shape.split(",") if name.strip()] if isinstance(shape, str) else shape


_Label = Annotated[str, Field(max_length=100)]
_Prose = Annotated[str, Field(max_length=2000)]


class Entry(Section):
    """A failure to bury. It names the kind of failure, and no path or value."""

    shape: Annotated[tuple[_Label, ...], BeforeValidator(stage_names)] = Field(
        min_length=1, max_length=200, description="The names of the pipeline's stages."
    )
    data_type: _Label = "tabular"
    domain: _Label = "general"
    stage: _Label = Field("", description="The stage at which it went wrong.")
    setting: _Prose = Field("", description="What the analysis was, with no hint of how it failed.")
    stone: _Label = Field("", description="The stone that is most like it.")
    failure: _Prose = Field(min_length=1, description="What was wrong with the result.")
    explanation: _Prose = Field("", description="Why, and what would have stopped it.")
    id: str = Field("", exclude=True, description="Ignored: the id comes from the content.")
    added: str = Field("", exclude=True, description="Ignored.")


class _Grave(Lenient):
    """An entry as it is stored, by any release."""

    id: Text = ""
    shape: Annotated[list[Text], BeforeValidator(stage_names)] = Field(default_factory=list)
    data_type: Text = ""
    domain: Text = ""
    stage: Text = ""
    setting: Text = ""
    stone: Text = ""
    failure: Text = ""
    explanation: Text = ""


class _Graves(Lenient):
    entries: list[_Grave] = Field(default_factory=list)


def add_entry(skill: Skill | None, entry: Entry, team: Path | None = None) -> Document:
    """Store it in the skill, and in the team's folder if there is one. Adding it again changes nothing."""
    team = _team_folder(team)
    if skill is None and team is None:
        raise TrueliftError("Say where the entry goes: --skill DIR, --team DIR or both.")
    content = entry.model_dump()
    screen(content | {"shape": ", ".join(entry.shape)}, for_a_team=team is not None)
    stored = {"id": f"g-{hashlib.sha256(to_json(content).encode()).hexdigest()[:12]}"} | content
    # The team's file has no date, so two people who add one entry add the same bytes, and git sees no conflict.
    shared = {team / f"{stored['id']}.json": to_json(stored) + "\n"} if team else {}
    stored["added"] = now()
    if skill is None:
        write_files(shared)
    else:
        with skill.lock(creating=True):
            others = [grave for grave in _own_graves(skill) if grave.id != stored["id"]]
            write_files(shared | {_own_file(skill): to_json({"entries": [*others, stored]}) + "\n"})
    return stored | {"shared_in": next(iter(shared), None)}


def search_graveyard(
    shape: Sequence[str],
    *,
    skill: Skill | None = None,
    team: Path | None = None,
    data_type: str | None = None,
    k: int = 5,
    reveal: bool = False,
) -> list[Document]:
    """The `k` failures of the most similar pipelines. Your own and your team's come first among equals."""
    if not shape:
        raise TrueliftError("--shape is empty. Give the names of your stages, such as clean,fit.")
    found: dict[object, Document] = {}
    for source, grave in _graves(skill, _team_folder(team)):
        is_other_data = data_type is not None and folded(data_type) != folded(grave.data_type)
        if score := round(similarity(shape, grave.shape) / (2 if is_other_data else 1), 2):
            shown = {key: getattr(grave, key) for key in (_SHOWN + _OUTCOME if reveal else _SHOWN)}
            found.setdefault((grave.id, grave.failure), shown | {"similarity": score, "source": source})
    return sorted(found.values(), key=lambda match: -match["similarity"])[:k]


def _graves(skill: Skill | None, team: Path | None) -> Iterator[tuple[str, _Grave]]:
    if skill:
        yield from (("skill", grave) for grave in _own_graves(skill))
    if team and not team.is_dir():
        raise TrueliftError(f"The team's graveyard {team} is not a folder. Check --team or {TEAM_VARIABLE}.")
    for file in sorted(team.glob("[!.]*.json")) if team else []:
        try:
            yield "team", read_record(_Grave, file)
        except TrueliftError as error:  # one colleague's slip should not stop everyone
            say(f"Left out: {error}")
    yield from (("starter", grave) for grave in read_record(_Graves, PACK / "graveyard.yaml").entries)


def _team_folder(given: Path | None) -> Path | None:
    named = given or os.environ.get(TEAM_VARIABLE)
    return expanded(named) if named else None


def _own_file(skill: Skill) -> Path:
    return skill.history / "graveyard.json"


def _own_graves(skill: Skill) -> list[_Grave]:
    return read_record(_Graves, _own_file(skill)).entries if _own_file(skill).exists() else []
