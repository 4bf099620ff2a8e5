"""An antibody as a person or a model hands it in."""

import re
from dataclasses import dataclass
from pathlib import Path

from truelift.documents import MAX_BYTES, validated
from truelift.errors import TrueliftError, near_miss, quoted, suggestion
from truelift.files import read_text
from truelift.jab.antibodies.record import Antibody, Check, Evidence
from truelift.jab.antibodies.standing import lost_stages
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document
from truelift.jab.stones import require_stone

INPUT = "input"
_ENGINES_OWN = ("proof", "refusal", "recognized", "added", "where", "doubt", "outdated", "stored", "passed")
_SUFFIXES = {"python": ".py", "r": ".R", "shell": ".sh"}
_LONGEST_TEXT = 2_000
_AIM = ("stone", "after_stage")


@dataclass(frozen=True)
class Draft:
    antibody: Antibody
    earlier: Antibody | None
    """The one whose place it takes."""
    claims_proof: bool
    needs_proof: bool
    source: str = ""
    """The text of a checker that is not yet in the skill folder."""
    suffix: str = ".py"


def read_draft(skill: Skill, given: object) -> Draft:
    fields = _fields(given)
    earlier = _earlier(skill, fields)
    kept = earlier.model_dump(exclude_unset=True) if earlier else {}
    provenance = kept.get("provenance", {}) | fields.get("provenance", {})
    claims_proof = fields.get("evidence") == Evidence.SIMULATED
    if claims_proof:
        del fields["evidence"]
    elif "evidence" in fields:
        fields["recognized"] = fields["evidence"] == Evidence.USER_RECOGNIZED
    stored = {"evidence": Evidence.UNVERIFIED.value} | kept | fields | {"provenance": provenance}
    antibody = validated(Antibody, stored, "The antibody")
    _require_words(antibody)
    is_new_stone = not earlier or any(provenance.get(key) != kept.get("provenance", {}).get(key) for key in _AIM)
    if is_new_stone and antibody.check and antibody.provenance.stone:
        require_stone(antibody.provenance.stone, skill.spec.stone_names)
        skill.pipeline.require_table_after(antibody.provenance.after_stage or None)
    if "check" not in fields or not antibody.check:
        return Draft(antibody, earlier, claims_proof, needs_proof=is_new_stone and bool(antibody.script))
    antibody.check = _placed(skill, antibody, antibody.check)
    source, suffix = _source(skill, antibody.check)
    antibody.check = Check.model_validate(antibody.check.model_dump(exclude_unset=True, exclude={"source", "language"}))
    _require_stages(skill, antibody)
    return Draft(antibody, earlier, claims_proof, True, source, suffix)


def _fields(given: object) -> Document:
    """With the short forms spelled out, and without what only the engine may write."""
    if not isinstance(given, dict):
        raise TrueliftError('An antibody is a JSON object, such as {"title": "...", "headsup": "..."}.')
    fields = {key: value for key, value in given.items() if value not in (None, "", {}) and key not in _ENGINES_OWN}
    if "replaces" in fields:
        fields["id"] = fields["replaces"]
    provenance = fields.get("provenance", {})
    provenance = provenance if isinstance(provenance, dict) else {"trick": provenance}
    fields["provenance"] = provenance | {key: fields.pop(key) for key in _AIM if key in fields}
    known = [name for name in Antibody.model_fields if name not in _ENGINES_OWN]
    for key in fields.keys() - {*known, "replaces"}:
        if meant := near_miss(key, [*known, *_AIM]):
            raise TrueliftError(f"The antibody has the unknown key {quoted(key)}. Did you mean {quoted(meant)}?")
    if (evidence := fields.get("evidence", Evidence.UNVERIFIED)) not in list(Evidence):
        raise TrueliftError(f"{quoted(evidence)} is no class of evidence. {suggestion(str(evidence), Evidence)}")
    return fields


def _earlier(skill: Skill, fields: Document) -> Antibody | None:
    """The antibody with this id, or else a refused attempt at the same thing."""
    known = {antibody.id: antibody for antibody in skill.antibodies.antibodies}
    name, must_exist = str(fields.get("id", "")), fields.pop("replaces", None) or "title" not in fields
    if name and must_exist and name not in known:
        raise TrueliftError(f"{skill.folder} has no antibody {quoted(name)}. {suggestion(name, known)}")
    if name and name not in known and not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise TrueliftError(f"{quoted(name)} cannot be an id. Leave `id` out, and one is given.")
    if name:
        return known.get(name)
    same = (fields.get("title"), fields["provenance"].get("stone", ""))
    return next((old for old in known.values() if old.refusal and (old.title, old.provenance.stone) == same), None)


def _require_words(antibody: Antibody) -> None:
    if not antibody.title.strip():
        raise TrueliftError("An antibody needs a `title`: what goes wrong, in a few words.")
    for key in ("title", "trigger", "headsup", "mitigation"):
        if len(getattr(antibody, key)) > _LONGEST_TEXT:
            raise TrueliftError(f"The antibody's `{key}` is past the limit of {_LONGEST_TEXT:,} characters.")


def _placed(skill: Skill, antibody: Antibody, check: Check) -> Check:
    """With no stage, a checker runs just after the place where its stone lands."""
    fields = check.model_dump(exclude_unset=True, exclude={"off", "stock", "rung", "least_level"})
    stages = [stage.id for stage in skill.pipeline.stages]
    stage = check.stage or antibody.stage
    if check.at_input or check.before or check.stages or stage in stages or stage not in ("", INPUT):
        return Check.model_validate(fields)
    fields.pop("stage", None)
    if not stage and antibody.provenance.after_stage in stages[:-1]:
        return Check.model_validate(fields | {"before": stages[stages.index(antibody.provenance.after_stage) + 1]})
    return Check.model_validate(fields | {"at_input": True})


def _source(skill: Skill, check: Check) -> tuple[str, str]:
    """The text and suffix of a checker to be written into the skill. No text for one that is used where it lies."""
    extra = check.model_extra or {}
    if source := extra.get("source"):
        language = str(extra.get("language", "")).lower() or {".r": "r", ".sh": "shell"}.get(_suffix(check), "python")
        if language not in _SUFFIXES:
            raise TrueliftError(f"No checker is written in {quoted(language)}. {suggestion(language, _SUFFIXES)}")
        if not isinstance(source, str) or len(source) > MAX_BYTES or re.search("[\0\ud800-\udfff]", source):
            raise TrueliftError(f"`check.source` should be a script's text, of up to {MAX_BYTES:,} characters.")
        check.script = f"unwritten{_SUFFIXES[language]}"
        return source, _SUFFIXES[language]
    if not check.script or "\0" in check.script:
        raise TrueliftError("`check` needs a `script`, which is a path, or a `source`, which is the script's text.")
    homes = (skill.folder.resolve(), skill.pipeline.folder)
    found = next((home / check.script for home in (*homes, Path.cwd()) if (home / check.script).is_file()), None)
    if found is None:
        raise TrueliftError(
            f"The checker {quoted(check.script)} is not in {skill.folder}, beside the pipeline or here."
        )
    found = found.parent.resolve() / found.name
    if home := next((home for home in homes if found.is_relative_to(home)), None):
        check.script = found.relative_to(home).as_posix()
        return "", ""
    # From anywhere else it is copied, or the skill would not work on another machine.
    return read_text(found, max_bytes=MAX_BYTES) or "\n", found.suffix


def _suffix(check: Check) -> str:
    return Path(check.script).suffix.lower()


def _require_stages(skill: Skill, antibody: Antibody) -> None:
    if lost := lost_stages(antibody, skill.pipeline):
        known = [INPUT, *(stage.id for stage in skill.pipeline.stages)]
        raise TrueliftError(f"There is no stage {quoted(lost[0])}. {suggestion(lost[0], known)}")
