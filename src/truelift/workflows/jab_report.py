"""The crash-test report: one page, and beside it the JSON that it shows."""

import os
from pathlib import Path

from truelift.errors import TrueliftError
from truelift.files import expanded, write_files
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, read_json, to_json
from truelift.jab.history.overview import Overview, overview
from truelift.jab.steps.sweep import sweep_many
from truelift.jab.workbench.session import Effort
from truelift.report.crash_test.page import crash_test_page


def jab_report(skill: Skill, out: Path | None = None, *, sweep: Effort | None = None) -> Document:
    """Write the report from the skill's history. The pipeline runs only to `sweep` the silent stones first."""
    with skill.lock():
        if sweep:
            _report_file(skill, out)  # a bad name is refused before the long part
            _sweep_silent_stones(skill, sweep)
        return write_report(skill, out)


def write_report(skill: Skill, out: Path | None = None) -> Document:
    """The caller holds the skill's lock."""
    page = _report_file(skill, out)
    found, data = overview(skill), page.with_suffix(".json")
    # The page gets shared, so its commands name the folder as it is seen from here, and no home directory.
    home = skill.folder.resolve()
    is_from_here = home.is_relative_to(Path.cwd())
    folder = os.path.relpath(home) if is_from_here else home.name
    pipeline = os.path.normpath(Path(folder, os.path.relpath(skill.pipeline_file, home)))
    html = crash_test_page(found, folder, pipeline, is_from_here=is_from_here)
    write_files({page: html, data: to_json(found) + "\n"}, derived=[page])
    return {"report": page, "json": data, "jabbed": found.jabbed, "silent": [risk.name for risk in found.silent]}


def _sweep_silent_stones(skill: Skill, effort: Effort) -> None:
    found = overview(skill)
    if found.changed != [] or not found.baseline:
        raise TrueliftError("This version has not been tested, so no stone is known to be silent. Run `crash-test`.")
    alone = (risk.trial for risk in found.silent if risk.trial and len(risk.trial.stones) == 1)
    if places := [(trial.label, trial.after_stage) for trial in alone]:
        sweep_many(skill, places, effort)


def _report_file(skill: Skill, out: Path | None) -> Path:
    """Where the page goes. Neither it nor its JSON may replace a file of another kind."""
    usual = skill.history / "report.html"
    page = usual if out is None else expanded(out)
    if page.resolve() == usual.resolve():
        return page
    if page.suffix.lower() not in (".html", ".htm"):
        raise TrueliftError(f"The report is a web page, so {page} is no name for it. Give one that ends in .html.")
    data = page.with_suffix(".json")
    if data.exists() and not _is_a_report(data):
        raise TrueliftError(f"The report's JSON would replace {data}, which is not one. Choose another --out.")
    return page


def _is_a_report(file: Path) -> bool:
    try:
        stored = read_json(file)
    except TrueliftError:
        return False
    return isinstance(stored, dict) and stored.get("report") == Overview.report
