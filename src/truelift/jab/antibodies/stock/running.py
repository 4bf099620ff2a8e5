"""The checker's protocol: exit 1 to fire, and exit 2 when the data could not be looked at."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .reading import Unreadable, read_sample, tables_at
from .sample import Known, Sample

__all__ = ["Known", "run"]

Rule = Callable[..., Iterator[str]]


def run(rule: Rule, tables: Sequence[Known], *, with_twins: bool = False, **settings: object) -> None:
    """Apply a rule to the stage's inputs, which follow its output on the command line."""
    paths = [Path(word) for word in sys.argv[2:] or sys.argv[1:]]
    try:
        finding = first_finding(rule, tables, paths, with_twins=with_twins, **settings)
    except Unreadable as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    print(json.dumps({"fired": bool(finding), "message": finding}))
    sys.exit(bool(finding))


def first_finding(
    rule: Rule, tables: Sequence[Known], paths: Sequence[Path], *, with_twins: bool = False, **settings: object
) -> str:
    for known in tables:
        if finding := next(rule(_sample_of(known, paths, with_twins), known, **settings), ""):
            return f"{known.file}: {finding}" if known.file else finding
    return ""


def _sample_of(known: Known, paths: Sequence[Path], with_twins: bool) -> Sample:
    named = (path for path in paths if path.as_posix().endswith(f"/{known.file}") or path.name == known.file)
    problem = f"There is no table {known.file}".strip()
    for file in (file for path in (named if known.file else paths[:1]) for file in tables_at(path)):
        sample = read_sample(file, with_twins=with_twins).spelled_as(known)
        if absent := [name for name in known.watched if name not in sample]:
            header = ", ".join(repr(name[:40]) for name in sample.names[:5]) or "nothing"
            problem = f"{file.name} has no column {absent[0]!r}, which the miniature has. It begins with {header}"
        elif not sample.total or not (sample.rows or with_twins):
            problem = f"{file.name} has no rows"
        else:
            return sample
    raise Unreadable(f"{problem}.")
