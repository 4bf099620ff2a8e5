"""What a check returns."""

from typing import Any, NamedTuple

from truelift.results import Check, Status

FAIL_BELOW, WARN_BELOW = 0.001, 0.01


class Outcome(NamedTuple):
    status: Status
    message: str
    values: dict[str, Any]

    def named(self, check_id: str) -> Check:
        return Check(id=check_id, **self._asdict())


def skipped(reason: str) -> Outcome:
    return Outcome("skipped", reason, {})


def warn_of(problems: list[str], otherwise: str, values: dict[str, Any]) -> Outcome:
    return Outcome("warn", " ".join(problems), values) if problems else Outcome("pass", otherwise, values)
