"""Warn when a shell command runs a pipeline that is not jabbed. The arguments are the project's skill folders."""

from __future__ import annotations

import json
import re
import shlex
import sys
from pathlib import Path

SCRIPT = re.compile(r"[\w./+-]+\.(?:py|r|rmd|qmd|sh|bash|awk|jl|sql|pl|rb|js|ts|m|do|sas|smk|nf)\b", re.IGNORECASE)
# Programs that take a script's name without running it.
ONLY_LOOK = re.compile(
    r"cat|head|tail|less|more|ls|wc|grep|rg|sed|find|diff|git|echo|printf|cp|mv|rm|chmod|touch|stat|file|tee"
    r"|ruff|black|mypy|vim?|nano|code"
)
LAUNCHERS = ("uv", "poetry", "pipenv", "pixi")
SECONDS = 20


def files_run(command: str) -> set[str]:
    """The paths in those parts of a command line that may run them."""
    paths: set[str] = set()
    for part in re.split(r"[;|&\n]+", command):
        try:
            words = [word.rpartition("=")[2] for word in shlex.split(part)]
        except ValueError:  # the line was cut inside quotes
            words = SCRIPT.findall(part)
        names = [word.rpartition("/")[2] for word in words]
        names = names[2:] if names[:1] and names[0] in LAUNCHERS and names[1:2] == ["run"] else names
        if "truelift" in names and "run" not in names[names.index("truelift") :][:3]:
            continue  # testing or guarding a pipeline is the cure
        if names and not ONLY_LOOK.fullmatch(names[0]):
            paths.update(words, SCRIPT.findall(part))
    return paths


def files_of_pipeline(skill: Path) -> set[Path]:
    pipeline = skill.resolve() / json.loads((skill / "history" / "state.json").read_bytes())["pipeline_yaml"]
    scripts = SCRIPT.findall(pipeline.read_text(encoding="utf-8", errors="replace"))
    return {pipeline, *(pipeline.parent / script for script in scripts)}


def may_be(given: str, file: Path, cwd: str | None) -> bool:
    """A namesake in another folder is not the file. Where either can't be found, the name has to do."""
    if given.rpartition("/")[2] != file.name:
        return False
    return not (cwd and Path(cwd, given).is_file() and file.is_file()) or file.samefile(Path(cwd, given))


def warning(skill: Path, running: set[str], cwd: str | None) -> str | None:
    if not any(may_be(given, file, cwd) for file in files_of_pipeline(skill) for given in running):
        return None
    import subprocess  # slow to import, and most commands have nothing to do with a pipeline

    asked = ["truelift", "jab", "status", "--skill", str(skill), "--json"]
    status = json.loads(subprocess.run(asked, capture_output=True, timeout=SECONDS, check=False).stdout)
    if status["jabbed"]:
        return None
    state = "changed since it was last tested" if status["changed"] else "is not jabbed"
    return f"truelift: the pipeline {status['name']!r} {state} ({status['reason']}). /truelift:jab tests it."


def main() -> None:
    event = json.load(sys.stdin.buffer)
    command = event["tool_input"]["command"]
    running, cwd = files_run(command), None if re.search(r"\b(cd|pushd)\b", command) else event["cwd"]
    warnings = []
    for skill in sys.argv[1:]:
        try:
            warnings.append(warning(Path(skill), running, cwd))
        except Exception:  # a damaged folder or a missing engine must not hide another folder's warning
            continue
    if text := "\n".join(filter(None, warnings)):
        context = {"hookEventName": "PreToolUse", "additionalContext": text}
        print(json.dumps({"systemMessage": text, "hookSpecificOutput": context}))


if __name__ == "__main__":
    main()
