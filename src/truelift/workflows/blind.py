"""What a blind agent is told. Each answer is built from named fields, and no error passes through."""

from collections.abc import Iterator
from contextlib import contextmanager

from truelift.errors import TrueliftError
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, read_stored
from truelift.jab.funnel.lineup import Lineup
from truelift.jab.steps.round_run import run_round
from truelift.jab.steps.rounds import find_round
from truelift.jab.workbench.session import Effort


def run_blind(skill: Skill, number: int | None, effort: Effort) -> Document:
    """What a real run shows: no truth, no class, no clean run to compare with, and no count of stones."""
    with _unexplained("The round could not be run. Whoever started you can see why with run_round."):
        verdict = run_round(skill, number, effort)
    failure = verdict["failure"]
    return {
        "round": verdict["round"],
        "estimates": {name: entry["estimate"] for name, entry in verdict["estimands"].items()},
        "alarms": [{"checker": alarm["script"], "message": alarm["message"]} for alarm in verdict["checks_fired"]],
        "broken_checkers": verdict["check_errors"],
        "crash": failure and {"stage": failure.stage, "reason": failure.reason, "stderr": failure.stderr},
    }


def read_lineup(skill: Skill, number: int | None) -> Document:
    with _unexplained("That round has no lineup that can be read. Check the skill folder and the round."):
        lineup = read_stored(Lineup, find_round(skill, number).folder / "lineup.json")
    return lineup.model_dump(include={"round", "question", "candidates"})


@contextmanager
def _unexplained(message: str) -> Iterator[None]:
    """An error about a hidden file may quote it."""
    try:
        yield
    except (TrueliftError, OSError):
        raise TrueliftError(message) from None
