"""A saved review as agents work on it: each reads a part of the bundle, and what it adds is graded like the rest."""

import json
import textwrap
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from truelift.claims.quantities import quantities
from truelift.claims.records import Claim
from truelift.claims.supplied import SuppliedClaim
from truelift.documents import validated
from truelift.errors import TrueliftError, listing
from truelift.files import expanded, until_changed
from truelift.report import digest
from truelift.reviewing import bundle
from truelift.reviewing.records import Reviewer
from truelift.reviewing.reviewers import Review
from truelift.spec.review import Audience
from truelift.workflows.review import Reviewed, compute, default_folder, deliver

Entry = dict[str, Any]

_ONE_WRITER = threading.Lock()  # three reviewers add to one bundle at the same time
_NAME_THE_SPEC = ("experiment", "id", "control", "policy")
_specs: dict[Path, dict[str, object]] = {}  # by review, so that the agent that classifies cannot choose another
_CHARACTERS_A_PIECE = 1000
# The slice's own form of these is for the rules. A reader gets them shorter, or as another part.
_NOT_FOR_READING = {
    **dict.fromkeys(("results", "text", "claims", "effects", "claimed_rows", "sources", "mentions"), True),
    "reconciliation": {"sql"},
}


def begin(document: str, sources: dict[str, object], out: Path | None) -> Entry:
    with _ONE_WRITER:
        done = compute(document, sources)
        folder = out or (expanded(document).parent if done.desk.bundle.is_saved else default_folder(done))
        written = deliver(done, document, folder, post=False)
        if not done.desk.bundle.is_saved or sources.keys() & {"experiment", "counts"}:  # else it is only added to
            _specs[folder.resolve()] = {key: sources[key] for key in _NAME_THE_SPEC if key in sources}
    scan = done.desk.bundle.scan
    return {"folder": folder, "written": written, "call_sites": len(scan.sites) if scan else 0} | outcome(done.review)


def reopen(folder: Path) -> Reviewed:
    return _reviewed(_bundle_in(folder))


def classify(folder: Path, audience: Audience, evidence: Sequence[str]) -> Entry:
    """A new type has exposures counted again at once. Otherwise it would turn a failed reconciliation into a skip."""
    supplied = {"classification": {"type": audience}, "classification_evidence": evidence}
    with _ONE_WRITER:
        before = reopen(folder)
        done = _with(before, supplied)
        if done.review.classification != before.review.classification:
            if "experiment" in (spec := _specs.get(folder.resolve(), {})):
                done = compute(_bundle_in(folder), {"supplied": supplied, **spec})
            elif before.desk.bundle.reconciliation:
                raise TrueliftError(
                    "Exposures were reconciled for the other type, and cannot be counted again from here. "
                    "Report your answer, so that it can be set as `classification` in the spec."
                )
        deliver(done, _bundle_in(folder), folder, post=False)
    return {"classification": done.review.classification}


def add_opinion(folder: Path, reviewer: Reviewer, claims: Sequence[SuppliedClaim], advice: Sequence[str]) -> Entry:
    with _ONE_WRITER:
        before = reopen(folder)
        _require_copied_figures(advice, before, reviewer)
        known = before.review.claims
        done = _with(before, {"claims": claims, "advice": {reviewer: advice}})
        deliver(done, _bundle_in(folder), folder, post=False)
    return {"newly_graded": claims_in_brief(claim for claim in done.review.claims if claim not in known)}


def post(folder: Path) -> dict[str, str]:
    with _ONE_WRITER:
        done = compute(_bundle_in(folder), {}, to_post=True)
        deliver(done, _bundle_in(folder), folder, post=True)
    return done.review.links


def outcome(review: Review) -> Entry:
    unsettled = [finding for finding in review.findings if finding.status != "pass"]
    return review.model_dump(include={"verdict", "partial", "classification", "advice"}) | {
        "findings": [finding.model_dump(exclude={"values"}) for finding in unsettled],
        "passed": [finding.id for finding in review.findings if finding.status == "pass"],
        "claims": Counter(claim.status for claim in review.claims),
        "claims_to_fix": claims_in_brief(claim for claim in review.claims if claim.status != "verified"),
    }


def call_sites(folder: Path) -> Entry:
    desk = reopen(folder).desk
    platform = desk.bundle.platform
    return {"scan": desk.bundle.scan, "targeting": platform and platform.targeting, "so_far": desk.classification}


def evidence_for(done: Reviewed, reviewer: Reviewer) -> Entry:
    given = done.desk.slice_for(reviewer)
    own = [
        finding.model_dump(exclude={"reviewer", "values"})
        for finding in done.review.findings
        if finding.reviewer == reviewer
    ]
    rows = digest.rows(given.results, "comparisons", None)
    return {
        "findings": own,
        "arms": given.results.arms,
        "comparisons": sorted(rows, key=lambda row: row["role"] == "other"),  # a long list loses its end
        **given.model_dump(mode="json", exclude=_NOT_FOR_READING, exclude_none=True),  # type: ignore[arg-type]
    }


def numbered_text(done: Reviewed) -> list[str]:
    """In pieces of one size, so that a page of them has a known length however long the lines are."""
    lines = enumerate(done.desk.bundle.document.text.split("\n"), 1)
    text = "\n".join(f"{number}: {line}" for number, line in lines if line.strip())
    return textwrap.wrap(text, _CHARACTERS_A_PIECE, replace_whitespace=False, break_on_hyphens=False)


def claims_in_brief(claims: Iterable[Claim]) -> list[Entry]:
    shown = {"quote", "line", "metric", "status"}
    briefs = (
        claim.model_dump(include=shown if claim.status == "verified" else {*shown, "message"}) for claim in claims
    )
    return list({tuple(brief.values()): brief for brief in briefs}.values())  # a sentence once, not once a figure


@until_changed
def _reviewed(file: Path) -> Reviewed:
    """Agents ask for one part after another, and wide results take seconds to read."""
    return compute(file, {})


def _with(before: Reviewed, supplied: Mapping[str, object]) -> Reviewed:
    earlier = before.desk.bundle
    together = validated(bundle.Supplied, supplied, "options").added_to(earlier.supplied)
    return Reviewed.of(earlier.model_copy(update={"supplied": together}))


def _require_copied_figures(advice: Sequence[str], done: Reviewed, reviewer: Reviewer) -> None:
    """Advice is posted with the review. A count or a duration may be the reviewer's own, but no result is."""
    evidence = json.dumps([evidence_for(done, reviewer), claims_in_brief(done.review.claims)], ensure_ascii=False)
    given = {(abs(seen.value), seen.unit) for seen in quantities(f"{evidence}\n{done.desk.bundle.document.text}")}
    invented = [
        text[slice(*figure.span)]
        for text in advice
        for figure in quantities(text)
        if figure.unit in ("percent", "points", "money") and (abs(figure.value), figure.unit) not in given
    ]
    if invented:
        raise TrueliftError(
            f"The advice is refused: your slice and the document do not have {listing(invented)}. "
            "Copy each figure exactly, or advise without it."
        )


def _bundle_in(folder: Path) -> Path:
    if not (folder / bundle.FILE_NAME).is_file():
        raise TrueliftError(f"{folder} holds no {bundle.FILE_NAME}. Give the folder that the review was written to.")
    return folder / bundle.FILE_NAME
