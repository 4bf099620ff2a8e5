"""Links to Statsig's console. Only the experiment's id is taken from one; it is never followed."""

import re
from urllib.parse import unquote

from truelift.errors import TrueliftError, listing

LINK = re.compile(
    r"(?:https?://|(?<![\w./@=-]))(?:[a-z]{1,20}\.)?(?:console|app)\.statsig\.com/(?:[\w-]+/){0,2}experiments/([\w.%-]+)",
    re.IGNORECASE,
)
_STRUCK_OUT = re.compile(r"~~[^~\n]+~~")


def find_experiment(text: str) -> str | None:
    """The id of the one experiment that the text links to."""
    text = re.sub(r"\\([_.-])", r"\1", _STRUCK_OUT.sub(" ", text))
    text = re.sub(r"\[[^][\n]*\](?=\(https?://[a-z.]*statsig\.com/)", " ", text)  # a link's label is often cut short
    found = list(dict.fromkeys(filter(None, (unquote(link).rstrip(".") for link in LINK.findall(text)))))
    if len(found) > 1:
        raise TrueliftError(
            f"The document links to several Statsig experiments: {listing(found)}. Name one with --statsig."
        )
    return found[0] if found else None
