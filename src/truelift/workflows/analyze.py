"""Analyze an experiment, and write what was found."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from truelift.console import say
from truelift.documents import validated
from truelift.errors import TrueliftError
from truelift.files import expanded, folder_name, write_files
from truelift.results import FILE_NAME, PAGE_NAME, Results
from truelift.spec import Spec
from truelift.spec.load import (
    FRAME,
    Document,
    Options,
    is_spec_file,
    spec_from_document,
    spec_from_file,
    spec_from_table,
)

if TYPE_CHECKING:
    from truelift.analysis.rehearsal import Rehearsal


@dataclass(frozen=True)
class Subject:
    """What to analyze."""

    spec: Spec
    folder: Path  # where the spec's paths start
    frame: object = None


def subject_of(source: object, options: dict[str, object], model: type[Options] = Options) -> Subject:
    """From the path of a spec or a table, or from a data frame."""
    if isinstance(source, str | os.PathLike) and is_spec_file(path := expanded(source)):
        return Subject(spec_from_file(path, validated(model, options, "options")), path.parent)
    declared = {key: options[key] for key in ("metrics", "prior") if isinstance(options.get(key), dict)}
    given = validated(model, {key: value for key, value in options.items() if key not in declared}, "options")
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "collect_schema") and not hasattr(source, "columns"):
            raise TrueliftError(f"Cannot analyze a {type(source).__name__}. Pass a path, or a pandas or Polars frame.")
        return Subject(spec_from_table(FRAME, given, declared), Path(), source)
    return Subject(_spec_of_file(str(expanded(source)), given, declared), Path())


def _spec_of_file(table: str, given: Options, declared: Document) -> Spec:
    try:
        return spec_from_table(table, given, declared)
    except TrueliftError as error:
        if given.warehouse or not given.needs_arms or (given.variant and given.control is not None):
            raise
        from truelift.workflows.unnamed_arms import choices_in

        raise TrueliftError(f"{error}{choices_in(table, given)}") from None


def analyze(
    source: object, *, out: str | os.PathLike[str] | None = None, report: bool = True, **options: object
) -> Results:
    """Analyze the experiment in a spec file, a table file, or a pandas or Polars frame.

    Options are the flags of `truelift analyze` as keywords. With `out`, results.json is written to that
    folder, and unless `report` is False so are report.html and notebook.py.
    """
    subject = subject_of(source, options)
    results = compute(subject)
    if out is not None:
        save(results, subject, expanded(out), report=report)
    return results


def reanalyze(readout: str | os.PathLike[str], **options: object) -> Results:
    """Run the analysis behind a results.json again, with other options. Nothing is written."""
    path = Path(readout)
    past = Results.load(path)
    if past.spec_folder is None:
        raise TrueliftError(f"{path} came from a data frame, which was not saved. Call truelift.analyze on it again.")
    folder = (path if path.is_dir() else path.parent) / past.spec_folder
    spec = spec_from_document(past.spec, validated(Options, options, "options"), path)
    return compute(Subject(spec, Path(os.path.relpath(folder.resolve()))))


def compute(subject: Subject, *needed_next: str) -> Results:
    from truelift.analysis.run import run_analysis

    return run_analysis(subject.spec, subject.folder, subject.frame, needed_next)


def warm_up() -> None:
    """Load what an analysis loads on first use, in a process that will fork many."""
    from truelift.analysis.run import load_modules
    from truelift.warehouse.templates import compile_all

    load_modules(["truelift.warehouse.embedded.engine"])
    compile_all()


def rehearse(subject: Subject) -> "Rehearsal":
    from truelift.analysis.rehearsal import rehearse_analysis

    return rehearse_analysis(subject.spec, subject.folder, subject.frame)


def default_folder(experiment: str) -> Path:
    return Path("readouts", folder_name(experiment))


def save(results: Results, subject: Subject, out: Path, *, report: bool) -> list[Path]:
    """Write every file or none, and return their paths."""
    if subject.frame is None:
        results.spec_folder = Path(os.path.relpath(subject.folder.resolve(), out.resolve())).as_posix()
    contents = {out / FILE_NAME: results.to_json()}
    if report:
        from truelift.workflows.report import pages

        contents |= pages(results, out)
    page = out / PAGE_NAME
    is_outdated = page.is_file() and (out / FILE_NAME).is_file()
    write_files(contents, derived=[page] if is_outdated or report else [])
    if is_outdated and not report:
        say(f"Removed {page}, which showed the earlier results. `truelift report` draws it again.")
    return list(contents)
