"""Commentary that has passed `check`, kept beside results.json and shown with each number linked to its source."""

from pathlib import Path
from typing import Literal, NamedTuple

from markupsafe import Markup

from truelift.claims.records import Claim
from truelift.documents import read_json, validated
from truelift.report import shell
from truelift.results import Record, Results

FILE_NAME = "commentary.json"
_MAX_BYTES = 10_000_000


class Saved(Record):
    format: Literal[1] = 1
    text: str


class Commentary(NamedTuple):
    text: str
    claims: list[Claim]

    def html(self) -> Markup:
        from truelift.report.marked import Mark, marked_html

        traced = list(enumerate((claim for claim in self.claims if claim.source), 1))
        marks = [Mark(claim.span, "pass", f"source-{number}", claim.message) for number, claim in traced]
        return shell.fragment("commentary.html", prose=marked_html(self.text, marks), traced=traced, text=self.text)


def saved_text(folder: Path) -> str | None:
    file = folder / FILE_NAME
    return validated(Saved, read_json(file, max_bytes=_MAX_BYTES), file).text if file.is_file() else None


def passing(text: str | None, results: Results) -> Commentary | None:
    """Checked each time that it is shown, since the results may have changed under it."""
    if text is None:
        return None
    from truelift.claims.strict.rules import check_commentary

    checked = check_commentary(text, results)
    return Commentary(text, checked.claims) if checked.verdict == "pass" else None
