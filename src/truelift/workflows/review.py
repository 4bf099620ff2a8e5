"""Review a write-up, and write what was found."""

import os
from pathlib import Path
from typing import NamedTuple

from truelift.documents import validated
from truelift.errors import TrueliftError
from truelift.files import expanded, folder_name, write_files
from truelift.results import FILE_NAME as RESULTS_FILE
from truelift.reviewing import bundle, reviewers
from truelift.reviewing.gathering.gatherer import Request, gather, reconciliation_query
from truelift.reviewing.reading.desk import Desk
from truelift.reviewing.reviewers import Review, review_at
from truelift.reviewing.services import notion
from truelift.spec.load import is_spec_file

_TABLES = (".csv", ".tsv", ".parquet", ".xlsx")


class Reviewed(NamedTuple):
    review: Review
    desk: Desk

    @classmethod
    def of(cls, gathered: bundle.Bundle) -> "Reviewed":
        desk = Desk(gathered)
        return cls(review_at(desk), desk)


def review(
    document: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    post: bool = False,
    **sources: object,
) -> Review:
    """Review a file, a Notion page or a saved bundle.json.

    The sources are the flags of `truelift review` as keywords; `results` may also be a `Results`. With `out`,
    review.json, review.md, review.html and bundle.json are written to that folder. Only `post` writes to Notion.
    """
    done = compute(document, sources, to_post=post)
    deliver(done, document, None if out is None else expanded(out), post=post)
    return done.review


def compute(document: str | os.PathLike[str], sources: dict[str, object], *, to_post: bool = False) -> Reviewed:
    name, request = os.fspath(document), validated(Request, sources, "options")
    _refuse_misplaced(request)
    if to_post and not (notion.page_id(name) or name.lower().endswith(".json")):
        raise TrueliftError("--post comments on a Notion page, but the document is a file. Pass the page's address.")
    return Reviewed.of(gather(name, request))


def _refuse_misplaced(request: Request) -> None:
    experiment, results = request.experiment, request.results
    if isinstance(results, Path) and is_spec_file(results):
        raise TrueliftError(f"{results} is a spec, so pass it as --experiment.")
    if experiment and (experiment.is_dir() or experiment.name == RESULTS_FILE or experiment.suffix in _TABLES):
        raise TrueliftError(
            f"--experiment takes a spec (.yaml), not {experiment}. "
            "Pass the folder that `truelift analyze` wrote, or its results.json, as --results."
        )


def reconciliation_sql(document: str | os.PathLike[str], sources: dict[str, object]) -> str:
    return reconciliation_query(os.fspath(document), validated(Request, sources, "options")).sql


def default_folder(done: Reviewed) -> Path:
    return Path("reviews", folder_name(done.review.id))


def deliver(done: Reviewed, document: str | os.PathLike[str], out: Path | None, *, post: bool) -> list[Path]:
    """The files come first, so that a failed post loses nothing."""
    written = _save(done, document, out) if out else []
    if post:
        from truelift.workflows.posting import post_review

        done.review.links = post_review(done.review, done.desk.bundle)
        written = _save(done, document, out) if out else []
    return written


def _save(done: Reviewed, document: str | os.PathLike[str], out: Path) -> list[Path]:
    from truelift.report.review.page import review_page
    from truelift.report.review.text import as_markdown

    gathered = done.desk.bundle
    contents = {
        out / reviewers.FILE_NAME: done.review.to_json(),
        out / "review.md": as_markdown(done.review),
        out / "review.html": review_page(done.review, gathered),
        out / bundle.FILE_NAME: gathered.model_dump_json(by_alias=True) + "\n",
    }
    source = expanded(document)
    if not gathered.is_saved and source.is_file() and any(path.exists() and path.samefile(source) for path in contents):
        raise TrueliftError(f"The review would overwrite {source}. Pass another folder as --out.")
    write_files(contents, derived=contents.keys() - {out / bundle.FILE_NAME})
    return list(contents)
