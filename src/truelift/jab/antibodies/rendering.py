"""SKILL.md: what Claude Code loads when the pipeline is touched. Each line says what it rests on."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from truelift.console import printable, say
from truelift.errors import TrueliftError
from truelift.files import write_files
from truelift.jab.antibodies.recipes import RECIPES
from truelift.jab.antibodies.record import Evidence
from truelift.jab.antibodies.standing import Standing, standings
from truelift.jab.folder import fingerprint
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.status import status
from truelift.jab.folder.storage import Document
from truelift.jab.funnel import tree
from truelift.jab.funnel.judging import lineup_stats
from truelift.wording import joined, plural

FILE_NAME = "SKILL.md"
_NOTICE = "Rendered by truelift from `antibodies.json`. Do not edit it: use `truelift jab antibody add`."
_GENERATED = (_NOTICE.partition(".")[0].encode(), b"rendered by SkillJab")
_HERE = '--skill "${CLAUDE_SKILL_DIR}"'
_LONGEST_NAME, _LONGEST_DESCRIPTION, _LONGEST_FILE_LIST = 64, 1_024, 450
_MOST_ANTIBODIES, _MOST_DECISION_LINES, _MOST_RISKS = 55, 110, 30


def write_skill(skill: Skill) -> Path:
    """A SKILL.md that somebody wrote by hand is kept under another name."""
    file = skill.folder / FILE_NAME
    text = "\n".join(_lines(skill)) + "\n"
    old = file.read_bytes() if file.is_file() else None
    if old is not None and not any(mark in old for mark in _GENERATED):
        names = (
            file.with_name(f"SKILL.previous{'' if number == 1 else f'-{number}'}.md") for number in range(1, 10**6)
        )
        kept = file.rename(next(name for name in names if not name.exists()))
        say(f"{file} was written by hand, and is now {kept.name}.")
    if old != text.encode():
        write_files({file: text})
    return file


def _lines(skill: Skill) -> Iterator[str]:
    standing, known = status(skill), standings(skill)
    front = {"name": _name(skill), "description": _description(skill)}
    yield f"---\n{yaml.safe_dump(front, sort_keys=False, allow_unicode=True, width=10**6)}---\n"
    yield f"# {_text(skill.state.name)}, version {skill.antibodies.version}\n\n{_NOTICE}\n"
    yield "## Use\n"
    yield f"1. Run `truelift jab status {_HERE}`. If it says that something changed, this file is out of date."
    inputs = skill.pipeline.inputs
    data = " ".join(f"--data {name}=FILE" for name in inputs) if len(inputs) > 1 else "--data FILE"
    yield f"2. Run real data with `truelift jab guard {_HERE} {data}`. It stops when a checker fires."
    yield "3. When one fires, tell the user what it found. Never remove or loosen a checker to get past it."
    yield "4. After a change to the pipeline, run `truelift jab improve` with the same `--skill`."
    shown = [found for found in known if found.evidence is not Evidence.UNVERIFIED]
    shown = sorted(shown, key=lambda found: found.proof is None)[:_MOST_ANTIBODIES]
    yield from _section("Still silent", _risks(standing))
    yield from _section("Proved by simulation", _antibodies(shown, Evidence.SIMULATED))
    yield from _section("Recognised by the user", _antibodies(shown, Evidence.USER_RECOGNIZED))
    yield from _section("Accepted risks", _accepted(skill))
    yield from _section("Decisions", _decisions(skill))
    yield from _section("The judge of plans", _judge(skill))
    if left_out := len(known) - len(shown):
        yield f"\nLeft out, as unverified or for length: {left_out}. See `truelift jab antibody list {_HERE}`."


def _section(title: str, lines: Iterator[str]) -> Iterator[str]:
    if listed := list(lines):
        yield from (f"\n## {title}\n", *listed)


def _name(skill: Skill) -> str:
    plain = unicodedata.normalize("NFKD", skill.state.name).encode("ascii", "ignore").decode().lower()
    words = [word for word in re.findall(r"[a-z0-9]+", plain) if not re.search("claude|anthropic", word)]  # reserved
    return f"{'-'.join(words)[: _LONGEST_NAME - len('-jabbed')].strip('-') or 'pipeline'}-jabbed"


def _description(skill: Skill) -> str:
    lead = f"Known silent failures, proved checks and decisions for the {skill.state.name[:80]} pipeline."
    use = f"Use when reading, editing, reviewing or running {_files(skill)}, or when running it on real data."
    text = re.sub("[<>`]", "", printable(" ".join(f"{lead} {use} {skill.antibodies.description}".split())))
    return re.sub(r"-{3,}", "--", text)[:_LONGEST_DESCRIPTION].strip()


def _files(skill: Skill) -> str:
    """The declaration, then the scripts that its stages name, then its other source."""
    pipeline = skill.pipeline
    commands = " ".join(stage.cmd for stage in pipeline.stages)
    found = fingerprint.pipeline_files(pipeline.path, [stage.out for stage in pipeline.stages])
    own = [
        file for file in found if fingerprint.is_source(file) and skill.folder.resolve() / "checks" not in file.parents
    ]
    own.sort(key=lambda file: (file != pipeline.path, file.name not in commands, len(file.parts), file))
    names = [Path(os.path.relpath(file, pipeline.folder)).as_posix() for file in own]
    count = max(
        number for number in range(1, 21) if number == 1 or len(", ".join(names[:number])) <= _LONGEST_FILE_LIST
    )
    return joined(names, count)


def _risks(standing: Document) -> Iterator[str]:
    if not standing["baseline_ok"]:
        yield f"- Not known: {standing['missing'][0]}. [history/state.json]"
        return
    for stone in standing["silent"][:_MOST_RISKS]:
        recipe = RECIPES.get(stone)
        advice = f" {' '.join(filter(None, [f'{recipe.title}.', recipe.unseen, recipe.mitigation]))}" if recipe else ""
        yield f"- **{_text(stone)}** moves the result and nothing warns.{advice} [history/findings.json]"
    for label in ("inconclusive", "untried"):
        if standing[label]:
            yield f"- {label.title()}: {_text(joined(standing[label], _MOST_RISKS))}. [history/findings.json]"


def _antibodies(shown: Sequence[Standing], evidence: Evidence) -> Iterator[str]:
    for found in (found for found in shown if found.evidence is evidence):
        antibody = found.antibody
        tag = f"[{_text(antibody.id)}]"
        stage = f" (stage {_text(antibody.stage)})" if antibody.stage else ""
        yield f"- **{_text(antibody.title)}**{stage} {tag}"
        for label, words in (("Watch for", antibody.trigger), ("Why", antibody.headsup), ("Fix", antibody.mitigation)):
            if words:
                yield f"  - {label}: {_text(words)}"
        yield f"  - Evidence: {_evidence(found)}"


def _evidence(found: Standing) -> str:
    antibody, proof = found.antibody, found.proof
    in_round = f" It came up in round {_text(str(antibody.provenance.round))}." if antibody.provenance.round else ""
    checker = f"{_text(antibody.script)}, {_text(found.where)},"
    if proof is None:
        unproved = f" Its checker {checker} is not proved." if found.where else ""
        return f"the user said that they have seen this. It was not simulated.{unproved}{in_round}"
    harmful = (" that moved an estimate" if proof.harmful_only else "") + proof.doses
    when = "an earlier version of the pipeline or spec" if found.outdated else _text(proof.proved[:10])
    return (
        f"{checker} caught {proof.caught} of {proof.thrown} fresh throws of {_text(proof.stone)}{harmful}, and "
        f"fired on {proof.false_alarms} of {plural(proof.clean_runs, 'clean miniature')} (proved on {when}).{in_round}"
    )


def _accepted(skill: Skill) -> Iterator[str]:
    for stone, acceptance in list(skill.state.accepted.items())[:_MOST_RISKS]:
        yield f"- **{_text(stone)}**: {_text(acceptance.reason)} [accepted on {_text(acceptance.added[:10])}]"


def _decisions(skill: Skill) -> Iterator[str]:
    """Only the branches with confirmed evidence: a vote among plans is an opinion."""
    file = skill.folder / tree.FILE_NAME
    try:
        nodes = tree.read_tree(file).nodes if file.is_file() else []
    except TrueliftError:
        yield f"- {tree.FILE_NAME} cannot be read. `truelift jab tree show` says why."
        return
    for node in nodes:
        node.branches = [branch for branch in node.branches if any(evidence.is_fact for evidence in branch.evidence)]
    backed = tree.Tree(nodes=[node for node in nodes if node.branches])
    lines = _inert(tree.tree_markdown(backed, facts_only=True)).splitlines()
    yield from lines[:_MOST_DECISION_LINES]
    if lines[_MOST_DECISION_LINES:]:
        yield f"- The rest is in {tree.FILE_NAME}."


def _judge(skill: Skill) -> Iterator[str]:
    try:
        record = lineup_stats(skill)
    except TrueliftError:
        yield "- Its log cannot be read. `truelift jab lineup stats` says why."
        return
    if record["n_scored"]:
        yield f"- {record['message']} [history/lineup_log.json]"


def _text(text: str) -> str:
    return _inert(tree.markdown_text(text))


def _inert(markdown: str) -> str:
    """Claude Code attaches the file after an @, and fills in ${NAME} even behind a backslash."""
    return re.sub(r"(?<!\w)@|(?<=\$)\{", r"\\\g<0>", printable(markdown))
