"""notebook.py for an analysis. It reads the results.json beside it, so no text of the user's is ever code in it."""

from hashlib import sha256

from truelift.report.shell import TEMPLATES

_HEADER = "# A truelift readout. Open it with `marimo edit notebook.py`. Template: {}\n"


def notebook_source() -> str:
    return _signed((TEMPLATES / "notebook.py.txt").read_text(encoding="utf-8"))


def is_untouched(source: str) -> bool:
    """Whether a notebook is as some release wrote it, with nobody's work in it."""
    return source == _signed(source.partition("\n")[2])


def _signed(body: str) -> str:
    return _HEADER.format(sha256(body.encode()).hexdigest()[:12]) + body
