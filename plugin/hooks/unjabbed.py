"""Warn when a shell command runs a pipeline that is not jabbed. The arguments are the project's skill folders."""

from __future__ import annotations

import json
import re
import shlex
import sys
from pathlib import Path

SCRIPT = re.compile(r"[\w.+-]+\.(?:py|r|rmd|qmd|sh|bash|awk|jl|sql|pl|rb|js|ts|m|do|sas|smk|nf)\b", re.IGNORECASE)
# Programs that take a script's name without running it.
ONLY_LOOK = re.compile(
    r"cat|head|tail|less|more|ls|wc|grep|rg|sed|find|diff|git|echo|printf|cp|mv|rm|chmod|touch|stat|file|tee"
    r"|ruff|black|mypy|vim?|nano|code"
)
SECONDS = 20


def names_run(command: str) -> set[str]:
    """The file names in those parts of a command line that may run them."""
    names: set[str] = set()
    for part in re.split(r"[;|&\n]+", command):
        try:
            words = [word.rpartition("=")[2].rpartition("/")[2] for word in shlex.split(part)]
        except ValueError:  # the line was cut inside quotes
            words = SCRIPT.findall(part)
        if "truelift" in words and "run" not in words[words.index("truelift") :][:3]:
            continue  # testing or guarding a pipeline is the cure
        if words and not ONLY_LOOK.fullmatch(words[0]):
            names.update(words, SCRIPT.findall(part))
    return names


def names_of_pipeline(skill: Path) -> set[str]:
    pipeline = skill.resolve() / json.loads((skill / "history" / "state.json").read_bytes())["pipeline_yaml"]
    return {pipeline.name, *SCRIPT.findall(pipeline.read_text(encoding="utf-8", errors="replace"))}


def warning(skill: Path, running: set[str]) -> str | None:
    if running.isdisjoint(names_of_pipeline(skill)):
        return None
    import subprocess  # slow to import, and most commands have nothing to do with a pipeline

    asked = ["truelift", "jab", "status", "--skill", str(skill), "--json"]
    status = json.loads(subprocess.run(asked, capture_output=True, timeout=SECONDS, check=False).stdout)
    if status["jabbed"]:
        return None
    state = "changed since it was last tested" if status["changed"] else "is not jabbed"
    return f"truelift: the pipeline {status['name']!r} {state} ({status['reason']}). /truelift:jab tests it."


def main() -> None:
    running = names_run(json.load(sys.stdin.buffer)["tool_input"]["command"])
    warnings = []
    for skill in sys.argv[1:]:
        try:
            warnings.append(warning(Path(skill), running))
        except Exception:  # a damaged folder or a missing engine must not hide another folder's warning
            continue
    if text := "\n".join(filter(None, warnings)):
        context = {"hookEventName": "PreToolUse", "additionalContext": text}
        print(json.dumps({"systemMessage": text, "hookSpecificOutput": context}))


if __name__ == "__main__":
    main()
