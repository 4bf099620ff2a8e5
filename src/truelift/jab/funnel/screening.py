"""Keeping paths and data values out of the graveyard. The patterns catch slips; they cannot know a name."""

import re
from collections.abc import Mapping

from truelift.errors import TrueliftError, quoted

_FILE_KINDS = "csv|tsv|tab|txt|parquet|feather|jsonl?|ya?ml|xlsx?|sql|db|py|ipynb|r|rds|sh|gz|zip|h5|pkl|vcf|bed|bam"
_NEVER = {
    "a web address": r"\b\w+://\S+|\bwww\.\S+",
    "an email address": r"\b[\w.+-]+@[\w-]+\.\w\S*",
    "a path": (
        r"(?<![\w%)/])(?:~\w*|\.{1,2})?/[\w.]\S*|\S*\\\w\S*|\b[\w.-]+/[\w.-]+/\S*"
        r"|\b(?:data|home|users|src|tmp|mnt|scratch|exports?|results)/\S+"
    ),
    "a file's name": rf"\b[\w/-]+\.(?:{_FILE_KINDS})\b",
    "an identifier": (
        r"\b(?=[a-f-]*\d)[\da-f]{8,}(?:-[\da-f]+)*\b|\b[a-z]+[_-]?\d{5,}\b|\b\d{1,3}(?:\.\d{1,3}){3}\b"
        r"|\b\d{3}[-. ]\d{2,3}[-. ]\d{4}\b"
    ),
}
_NOT_FOR_A_TEAM = {
    "a date": r"\b\d{4}-\d\d-\d\d|\b\d\d?/\d\d?/\d\d+",
    # A share or a small count says how large a failure was, and nothing about any row.
    "a data value": r"\b\w+ ?=+ ?\S+|[$€£¥] ?\d\S*|(?<![\w.,])(?>\d+(?:[.,]\d+)+|\d{3,})(?! ?%)",
    "a quoted value": r"\"[^\"]+\"|(?<!\w)'[^']+'(?!\w)|“[^”]+”",
}


def screen(fields: Mapping[str, str], *, for_a_team: bool) -> None:
    """Refuse text that holds a path or an identifier, and for a team also one that holds a value."""
    for kind, pattern in (_NEVER | _NOT_FOR_A_TEAM if for_a_team else _NEVER).items():
        for name, text in fields.items():
            if found := re.search(pattern, text, re.IGNORECASE):
                raise TrueliftError(
                    f"The entry's `{name}` seems to hold {kind}, {quoted(found[0])}. Entries get shared, so describe "
                    "the kind of failure in words, with no paths or data values."
                )
