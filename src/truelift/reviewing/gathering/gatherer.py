"""Gather the bundle, from all its sources at once. One that fails leaves a gap, not an error."""

import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from truelift.claims.documents.files import read_document
from truelift.claims.records import Document
from truelift.console import progress
from truelift.documents import Section, read_json, validated
from truelift.errors import TrueliftError, quoted
from truelift.files import expanded
from truelift.results import Results
from truelift.reviewing.bundle import Bundle, Source, Supplied
from truelift.reviewing.classification import classification_of
from truelift.reviewing.code import Checkouts, scan
from truelift.reviewing.gathering.counts import allocation_source, from_rows, read_rows
from truelift.reviewing.names import is_named_in
from truelift.reviewing.records import Classification, Flag, Reconciliation
from truelift.reviewing.services import notion
from truelift.reviewing.services.background import in_background
from truelift.reviewing.services.keys import STATSIG, without_keys
from truelift.reviewing.services.saved import read_reply
from truelift.spec import Spec
from truelift.spec.load import Options, settings_from_file, spec_from_file
from truelift.spec.review import settings_in

File = Annotated[Path, AfterValidator(expanded)]
Files = Annotated[tuple[File, ...], BeforeValidator(lambda one: [one] if isinstance(one, str | os.PathLike) else one)]

_SECONDS_TO_BE_REFUSED = 1  # a bad key or an unshared page fails on the first request


class Request(Section):
    """The flags of `truelift review`."""

    experiment: File | None = None
    id: str | None = None
    control: str | None = None
    results: Results | File | None = None
    policy: File | None = None
    statsig: str | None = None
    statsig_files: Files = ()
    code: Files = ()
    time_types: str = "TIMESTAMP_NTZ"
    counts: File | None = None
    supplied: Supplied | File | None = None


def gather(document: str, request: Request) -> Bundle:
    """`document` is a file, a Notion page's address, or a saved bundle, to which the request adds."""
    gatherer = _Gatherer(document, request)
    gatherer.fetch(recompute=not request.counts)  # whoever brings the counts cannot reach the tables from here
    bundle = gatherer.bundle
    if not bundle.sources:
        advice = "With --counts no table is read, so pass" if request.counts else "Pass --experiment,"
        raise TrueliftError(
            " ".join([*bundle.gaps.values(), *(bundle.platform.gaps if bundle.platform else ())])
            or f"There are no results to review against. {advice} --results or --statsig."
        )
    if request.counts or (gatherer.spec and gatherer.spec.eligible):
        with gatherer.gap_for("eligible"):
            gatherer.reconcile()
    return bundle


def reconciliation_query(document: str, request: Request) -> Reconciliation:
    """The statement for a team to run through its own connection. Its rows come back as `counts`."""
    from truelift.reviewing.gathering.reconciliation import time_types, unanswered

    exposure_times, eligible_times = time_types(request.time_types)
    gatherer = _Gatherer(document, request)
    if gatherer.spec is None:
        raise TrueliftError("The query reads the tables that a spec names. Pass --experiment.")
    gatherer.fetch(recompute=False)
    classification = classification_of(gatherer.bundle)
    if (gap := gatherer.bundle.gaps.get("statsig")) and not classification.platform:
        raise TrueliftError(f"The query filters by Statsig's targeting, or by the spec's `classification`. {gap}")
    return unanswered(
        gatherer.spec,
        gatherer.folder,
        classification,
        allocation=gatherer.allocation,
        exposure_times=exposure_times,
        eligible_times=eligible_times,
    )


class _Gatherer:
    """All that is local and quick is read first, so that a slip in it costs no wait."""

    def __init__(self, document: str, request: Request) -> None:
        self._request = request
        self._page = document if not Path(document).exists() and notion.page_id(document) else None
        self.bundle = Bundle(document=Document(name=document, text="")) if self._page else _from_file(document)
        self.spec: Spec | None = None
        self.folder = Path()
        self._statsig_id: str | None = None
        bundle = self.bundle
        if request.results:
            bundle.reported = request.results if isinstance(request.results, Results) else Results.load(request.results)
            bundle.settings = bundle.settings.over(settings_in(bundle.reported.spec, "The results' spec"))
        if request.experiment:
            self.spec = spec_from_file(request.experiment, Options(id=request.id, control=request.control))
            self.folder = request.experiment.parent
            bundle.settings = settings_in(self.spec.as_document(), request.experiment).over(bundle.settings)
        if request.policy:
            bundle.settings = settings_from_file(request.policy).over(bundle.settings)
        if isinstance(supplied := request.supplied, Path):
            supplied = validated(Supplied, read_json(supplied), supplied)
        bundle.supplied = supplied.added_to(bundle.supplied) if supplied else bundle.supplied
        if self.spec:
            self.spec = self.spec.model_copy(update={"allocation": bundle.settings.allocation})

    @property
    def allocation(self) -> float | None:
        return self.bundle.platform.allocation if self.bundle.platform else None

    def fetch(self, *, recompute: bool) -> None:
        """The queries run on this thread, where an interrupt cancels them."""
        let_in: Future[None] = Future()
        page = in_background(self._read_page, let_in)
        rest = in_background(self._read_platform_and_code, page)
        if self.spec and recompute:
            from truelift.analysis.run import run_analysis

            if page in wait([page, let_in], _SECONDS_TO_BE_REFUSED, FIRST_COMPLETED).done:
                page.result()
            with self.gap_for("experiment"):
                self.bundle.recomputed = run_analysis(self.spec, self.folder)
        with progress("Gathering the evidence"):
            page.result()
            rest.result()

    @contextmanager
    def gap_for(self, source: Source) -> Iterator[None]:
        self.bundle.gaps.pop(source, None)
        try:
            yield
        except TrueliftError as error:
            self.bundle.gaps[source] = without_keys(str(error))

    def reconcile(self) -> None:
        bundle = self.bundle
        classification = classification_of(bundle)
        if classification.type is None:
            raise TrueliftError(
                "It is not known whether the flag is checked during sign-up, which decides how to count them. "
                "Set `classification: {type: onboarding}` or `{type: existing_users}`, or pass --code."
            )
        bundle.reconciliation, bundle.counted_as = None, classification
        bundle.reconciliation = self._counted(classification)
        bundle.reconciliation.unapplied = self._unapplied(classification)

    def _counted(self, classification: Classification) -> Reconciliation:
        from truelift.reviewing.gathering import reconciliation

        bundle, spec, counts = self.bundle, self.spec, self._request.counts
        if spec and not counts:
            return reconciliation.reconcile(spec, self.folder, classification, allocation=self.allocation)
        assert counts and classification.type
        rows = read_rows(counts)
        if spec and spec.eligible:
            return reconciliation.answered_elsewhere(spec, rows, classification, allocation=self.allocation)
        own = bundle.recomputed or bundle.reported
        return from_rows(
            rows,
            classification.type,
            timezone=spec.timezone if spec else own.dates.timezone if own else "UTC",
            allocation_from=allocation_source(bundle.settings.allocation, self.allocation),
        )

    def _unapplied(self, classification: Classification) -> list[str]:
        """What may rightly keep eligible units out, less what the spec has seen to."""
        bundle = self.bundle
        if not classification.platform and (bundle.platform or "statsig" in bundle.gaps):
            return ["rules that could not be read"]
        where = self.spec.eligible.where if self.spec and self.spec.eligible else None
        return [
            limit.text
            for limit in (bundle.platform.targeting.limits if bundle.platform else ())
            if not (is_named_in(limit.field, where or "") if limit.field else bundle.settings.allocation)
        ]

    def _read_page(self, let_in: Future[None]) -> None:
        if self._page:
            self.bundle.document = notion.read_page(self._page, lambda: let_in.set_result(None))
        self.bundle.document.text = without_keys(self.bundle.document.text)

    def _read_platform_and_code(self, page: Future[None]) -> None:
        """The checkouts are read while Statsig is asked for the names to look for in them."""
        request, bundle = self._request, self.bundle
        checkouts = in_background(Checkouts, request.code) if request.code else None
        if request.statsig or request.statsig_files:
            self._read_platform()
        elif not bundle.platform:
            page.result()
            if self._follows_link():
                self._read_platform()
        if checkouts:
            own = self.spec or bundle.recomputed or bundle.reported
            name = self._statsig_id or (own.id if own else None)
            with self.gap_for("code"):
                if not (flag := bundle.platform.flag if bundle.platform else name and Flag(name=name)):
                    raise TrueliftError("The flag has no name to look for. Pass --statsig ID.")
                bundle.scan = scan(checkouts.result(), flag)

    def _read_platform(self) -> None:
        from truelift.reviewing.services import statsig

        request, bundle = self._request, self.bundle
        with self.gap_for("statsig"):
            if request.statsig_files:
                replies = statsig.read_replies(request.statsig_files)
            elif name := statsig.find_experiment(request.statsig or bundle.document.text) or request.statsig:
                self._statsig_id = name
                replies = statsig.fetch(name)
            else:
                return
            bundle.platform = statsig.platform_view(replies, bundle.settings.glossary)

    def _follows_link(self) -> bool:
        """A saved bundle is reviewed offline, and a file with results beside it needs no key."""
        bundle = self.bundle
        if "statsig.com" not in bundle.document.text.lower() or bundle.is_saved:
            return False
        return bool(self._page or os.environ.get(STATSIG.key_variable) or not (self.spec or bundle.reported))


def _from_file(name: str) -> Bundle:
    path = expanded(name)
    if "://" in name:
        raise TrueliftError(f"{quoted(name)} is not a Notion page. Save the document as Markdown, and pass the file.")
    if path.suffix.lower() != ".json":
        if not (document := read_document(path)).text.strip():  # it would pass, having no wrong claim
            raise TrueliftError(f"{path} is empty, so there is nothing to review. Save it again.")
        return Bundle(document=document)
    data = read_reply(path)
    if isinstance(data, dict) and {"format", "document"} <= data.keys():
        bundle = Bundle.saved(data, path)
        if counts := bundle.reconciliation:
            from_rows(map(dict, counts.days), counts.type)  # refuses counts that cannot be
        return bundle
    return Bundle(document=notion.document_from_json(data))
