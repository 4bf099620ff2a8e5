"""Exit 0 only for a tool call that a guarded agent is known to be allowed. Standard library, Python 3.9."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

ENGINE = "mcp__plugin_truelift_engine__"
FILE_TOOLS = ("Read", "Grep", "Glob")
TOOLS = {
    "planner": (*FILE_TOOLS, f"{ENGINE}submit_plan"),
    "judge": (f"{ENGINE}read_lineup",),
    "analyst": (*FILE_TOOLS, f"{ENGINE}run_blind"),
    **dict.fromkeys(
        ("statistician", "data-engineer", "business-analyst"), (f"{ENGINE}read_slice", f"{ENGINE}submit_review")
    ),
}
# Claude Code's own: one loads a tool's schema, and the other delivers the agent's report.
PLUMBING = ("ToolSearch", "SubagentHandback")
# What the analyst may open in a skill folder. The rest is the record of what was planted.
LOADED_SKILL = ("SKILL.md", "checks")
# Git has copies of hidden files, and Claude Code's folder has other agents' transcripts.
STORES = (".git", ".claude")
MOST_ENTRIES = 20_000
SECONDS = 20  # Claude Code lets a call through when its hook times out, so this one ends first


class Refused(Exception):
    """The message is shown to the agent."""


class View:
    """The part of the disk that an agent may read: the project, without its skill folders and stores."""

    def __init__(self, project: Path, transcripts: Path, *, loads_skill: bool) -> None:
        self.project, self._transcripts, self._loads_skill = project, transcripts, loads_skill

    def require(self, given: Path, *, with_contents: bool) -> None:
        path = given.resolve()
        if not self._is_open(path):
            raise Refused(f"{given} is closed to you. Work from the project's own code and data.")
        if with_contents and path.is_dir() and not self._is_open_throughout(path):
            names = sorted(entry.name + "/" * entry.is_dir() for entry in path.iterdir() if entry.name[0] != ".")
            raise Refused(f"{given} holds files that are closed to you. Set `path` to one of {names[:40]}")

    def _is_open(self, path: Path) -> bool:
        if not path.is_relative_to(self.project) or path.is_relative_to(self._transcripts):
            return False
        skills = [folder for folder in (path, *path.parents) if is_skill(folder)]
        if skills:
            return self._loads_skill and all(path != s and path.relative_to(s).parts[0] in LOADED_SKILL for s in skills)
        return not any(part.lower() in STORES for part in path.relative_to(self.project).parts)

    def _is_open_throughout(self, folder: Path) -> bool:
        found = list(islice(self._ways_down(folder), MOST_ENTRIES + 1))
        return len(found) <= MOST_ENTRIES and all(found)

    def _ways_down(self, top: Path) -> Iterator[bool]:
        """For each entry at any depth, through links too, whether it is open."""
        waiting, seen = [top], {top}
        while waiting:
            for entry in os.scandir(waiting.pop()):
                if not (entry.is_dir() or entry.is_symlink() or entry.name.lower() in STORES):
                    yield True
                    continue
                path = Path(entry).resolve()
                is_open = self._is_open(path)
                yield is_open
                if is_open and entry.is_dir() and path not in seen:
                    seen.add(path)
                    waiting.append(path)


def is_skill(folder: Path) -> bool:
    """One that has only plans so far has a round and no state."""
    marks = ("history/state.json", "history/round-001", "antibodies.json")
    return any(os.path.lexists(folder / mark) for mark in marks)


def check(event: dict) -> None:
    agent, tool, arguments = event["agent_type"].removeprefix("truelift:"), event["tool_name"], event["tool_input"]
    if tool in PLUMBING:
        return
    if tool not in TOOLS[agent]:
        raise Refused(f"{tool} is closed to you. Your tools are {', '.join(TOOLS[agent])}.")
    if tool in FILE_TOOLS:
        check_files(event, loads_skill=agent == "analyst")
    elif f"{ENGINE}read_slice" in TOOLS[agent] and arguments.get("reviewer") != agent.replace("-", "_"):
        raise Refused(f"Only your own slice is open to you. Pass reviewer: {agent.replace('-', '_')}.")


def check_files(event: dict, *, loads_skill: bool) -> None:
    tool, arguments = event["tool_name"], event["tool_input"]
    project, transcripts = Path(os.environ["CLAUDE_PROJECT_DIR"]).resolve(), Path(event["transcript_path"]).parent
    view = View(project, transcripts.resolve(), loads_skill=loads_skill)
    place = arguments["file_path"] if tool == "Read" else arguments.get("path") or "."
    pattern = arguments.get("pattern" if tool == "Glob" else "glob") or ""
    if re.search(r"(^|[\s,{!])[/~]|\.\.|\\", pattern):
        raise Refused("A pattern must stay below `path`: no leading / or ~, no .. and no backslash.")
    given = Path(event["cwd"], Path(place.strip()).expanduser())
    # Claude Code drops `link/..` as text, where the system would follow the link first.
    for reading in {given, Path(os.path.normpath(given))}:
        view.require(reading, with_contents=tool != "Read")
    # For a missing file, Claude Code tries other spellings of the name, which have not been checked.
    if not given.exists():
        raise Refused(f"{given} does not exist.")


if __name__ == "__main__":
    if hasattr(signal, "alarm"):
        signal.alarm(SECONDS)
    try:
        check(json.load(sys.stdin.buffer))
    except Refused as refusal:
        sys.exit(str(refusal))
