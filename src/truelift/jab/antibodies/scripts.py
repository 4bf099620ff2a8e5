"""The checker scripts that truelift writes into a skill folder."""

import compileall
import hashlib
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from pprint import pformat

from truelift.files import write_files
from truelift.jab.antibodies.changes import note_provisional
from truelift.jab.antibodies.recipes import Rung
from truelift.jab.antibodies.stock.sample import Known
from truelift.jab.folder.skill import Skill

_STOCK = Path(__file__).with_name("stock")
_ALWAYS_KNOWN = ("file", "outcome", "features")


def write_script(skill: Skill, name: str, source: str, suffix: str = ".py") -> str:
    """Write a checker under a free name, and return its path. It stays only if an antibody comes to name it."""
    # The prefix keeps it from shadowing a module that its neighbours import.
    stem = f"check_{re.sub(r'[^a-z0-9]+', '_', name.lower())[:40].strip('_')}".rstrip("_")
    names = (f"checks/{stem}{f'_{number}' if number > 1 else ''}{suffix}" for number in count(1))
    script = next(name for name in names if not (skill.folder / name).exists())
    note_provisional(skill, script, source.encode())
    write_files({skill.folder / script: source})
    return script


def write_stock(skill: Skill, rung: Rung, tables: Sequence[Known]) -> str:
    library = _write_library(skill)
    settings = "".join(f", {key}={value!r}" for key, value in rung.settings.items())
    lines = [
        f'"""Fires when: {rung.trigger}\n\nAfter an edit, run `truelift jab antibody prove`.\n"""\n',
        f"from {library}.{rung.rule} import find",
        f"from {library}.running import Known, run\n",
        "TABLES = [",
        *(_spelled(known, (*_ALWAYS_KNOWN, *rung.knows)) for known in tables),
        "]\n",
        f"run(find, TABLES{settings})\n",
    ]
    source = "\n".join(lines)
    # One checker may answer several stones.
    same = (file for file in sorted((skill.folder / "checks").glob("*.py")) if file.read_bytes() == source.encode())
    return next((f"checks/{file.name}" for file in same), "") or write_script(skill, rung.rule, source)


def _write_library(skill: Skill) -> str:
    """Named after its content, so that a later release never changes what an earlier proof was about."""
    sources = {file.name: file.read_text(encoding="utf-8") for file in sorted(_STOCK.glob("*.py"))}
    name = f"stock_{hashlib.sha256(ascii(sources).encode()).hexdigest()[:8]}"
    files = {skill.folder / "checks" / name / file: text for file, text in sources.items()}
    files[skill.folder / "checks" / name / ".gitignore"] = "__pycache__/\n"
    if absent := {file: text for file, text in files.items() if not file.exists()}:
        note_provisional(skill, f"checks/{name}")
        write_files(absent)
    # Where Python is told to write no bytecode, compiling would be most of each check's time.
    compileall.compile_dir(skill.folder / "checks" / name, quiet=2)
    return name


def _spelled(known: Known, fields: Sequence[str]) -> str:
    values = {field: getattr(known, field) for field in fields if getattr(known, field)}
    texts = {field: pformat(value, width=100, compact=True, sort_dicts=False) for field, value in values.items()}
    lines = (
        f"        {field}={text.replace(chr(10), chr(10) + ' ' * (9 + len(field)))},\n" for field, text in texts.items()
    )
    return f"    Known(\n{''.join(lines)}    ),"
