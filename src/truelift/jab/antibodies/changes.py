"""A change to a skill touches several files. A note of it lets the next command finish one that was killed."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from truelift.files import alone_in
from truelift.jab.antibodies.rendering import write_skill
from truelift.jab.folder import fingerprint
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Stored, read_stored, write_json
from truelift.jab.runner.mirror import remove

_LIBRARY = re.compile(r"stock_[0-9a-f]{8}")


class _Note(Stored):
    provisional: dict[str, str] = Field(default_factory=dict)
    """Files that go unless an antibody names them, each with a hash that shows a later edit."""


@contextmanager
def changing(skill: Skill) -> Iterator[None]:
    """For a block that saves what SKILL.md shows. The caller holds the skill's lock."""
    if not skill.change_note.exists():
        write_json(skill.change_note, _Note())
    yield
    finish_change(skill)


def note_provisional(skill: Skill, script: str, content: bytes = b"") -> None:
    """Call it before the file is written, or before the record lets go of it."""
    note = _read_note(skill)
    note.provisional[script] = _digest(content)
    write_json(skill.change_note, note)


def finish_change(skill: Skill) -> None:
    """Bring the checkers and SKILL.md in line with the records on disk, whatever `skill` holds in memory."""
    saved = Skill(skill.folder)
    if provisional := _read_note(saved).provisional:
        with alone_in(saved.folder / "checks"):  # which clears away drafts
            for script, digest in provisional.items():
                file = saved.folder / script
                if file.is_file() and _digest(file.read_bytes()) == digest:
                    _delete_unless_named(saved, script)
            _delete_unused_libraries(saved)
    write_skill(saved)
    saved.change_note.unlink(missing_ok=True)


def discard_script(skill: Skill, script: str) -> None:
    """Delete a checker that truelift wrote, unless it is in use, and any stock library that nothing imports now."""
    _delete_unless_named(skill, script)
    _delete_unused_libraries(skill)


def _delete_unless_named(skill: Skill, script: str) -> None:
    in_use = {antibody.script for antibody in skill.antibodies.antibodies}
    in_use |= {name for stage in skill.pipeline.stages for name in stage.checks}
    if script not in in_use and (skill.folder / script).resolve().parent == (skill.folder / "checks").resolve():
        (skill.folder / script).unlink(missing_ok=True)


def _delete_unused_libraries(skill: Skill) -> None:
    checks = skill.folder / "checks"
    used = {file.parent for user in checks.glob("*.py") for file in fingerprint.script_files(user)}
    for library in checks.glob("stock_*"):
        if _LIBRARY.fullmatch(library.name) and library not in used:
            remove(library)


def _read_note(skill: Skill) -> _Note:
    return read_stored(_Note, skill.change_note) if skill.change_note.exists() else _Note()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
