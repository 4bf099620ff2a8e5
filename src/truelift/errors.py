"""The one error that truelift raises for bad input, and help in wording it."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches

DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LONGEST_QUOTE = 80


class TrueliftError(Exception):
    """The job could not run. The message names the cause and the fix; the CLI prints it and exits with 2."""


def explained(error: OSError) -> str:
    """For a refusal by the system that no code nearer to it has put into words."""
    place = f" ({error.filename})" if error.filename else ""
    if error.errno in DISK_IS_FULL:
        return f"{error.strerror}{place}. Free some space where the output goes and in the temporary folder (TMPDIR)."
    return f"{error.strerror or error}{place}."


def quoted(value: object) -> str:
    """A user's name or value as it appears in a message."""
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…")


def listing(values: Iterable[object], limit: int = 12) -> str:
    """The first few of a user's names or values, for a message."""
    everything = list(values)
    shown = ", ".join(map(quoted, everything[:limit]))
    return shown + (f" and {len(everything) - limit:,} more" if len(everything) > limit else "")


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` was most likely meant to be."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold()[:_LONGEST_QUOTE], by_folded, n=1)
    return by_folded[close[0]] if close else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """What to say after reporting that `name` is unknown: the near miss, and what there is."""
    choices = list(known)
    closest = near_miss(name, choices)
    guess = f"Did you mean {quoted(closest)}? " if closest else ""
    return f"{guess}Choose from {listing(choices)}." if choices else "There are none to choose from."
