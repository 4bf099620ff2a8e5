"""Draw the report and the notebook from results."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from truelift.console import progress, say
from truelift.errors import TrueliftError
from truelift.files import alone_in, expanded, write_files
from truelift.report.commentary import FILE_NAME as COMMENTARY_FILE
from truelift.report.commentary import Commentary, Saved, passing, saved_text
from truelift.report.notebook import is_untouched, notebook_source
from truelift.report.readout import readout_page
from truelift.results import FILE_NAME, PAGE_NAME, Results

if TYPE_CHECKING:
    from truelift.claims.strict.rules import Checked


class Refused(Exception):
    """The commentary does not pass `check`, so nothing was written."""

    def __init__(self, checked: "Checked") -> None:
        self.checked = checked


def redraw(readout: Path, *, commentary: str | None = None, **thresholds: Any) -> tuple[Results, list[Path]]:
    """From a results.json or its folder. With `thresholds`, results.json is judged and written again too.

    `commentary` is Markdown for the report and the notebook. One that does not pass raises `Refused`.
    """
    readout = expanded(readout)
    if readout.is_file() and readout.name != FILE_NAME:  # the notebook would show another file's results
        raise TrueliftError(f"{readout} is not named {FILE_NAME}. Pass the folder that holds one, or rename it.")
    folder = readout if readout.is_dir() else readout.parent
    with alone_in(folder):  # or an analysis that ends meanwhile would get the report of the one before it
        return _redraw(Results.load(readout), folder, commentary, thresholds)


def _redraw(
    results: Results, folder: Path, commentary: str | None, thresholds: dict[str, Any]
) -> tuple[Results, list[Path]]:
    contents, shown = {}, None
    if thresholds:
        from truelift.analysis.rejudging import rejudge

        results = rejudge(results, **thresholds)
        contents[folder / FILE_NAME] = results.to_json()
    if commentary is not None:
        from truelift.claims.strict.rules import check_commentary

        if (checked := check_commentary(commentary, results)).verdict != "pass":
            raise Refused(checked)
        contents[folder / COMMENTARY_FILE] = Saved(text=commentary).model_dump_json(indent=1) + "\n"
        shown = Commentary(commentary, checked.claims)
    contents |= pages(results, folder, shown)
    write_files(contents, derived=[folder / PAGE_NAME] if thresholds else [])
    return results, list(contents)


def pages(results: Results, folder: Path, shown: Commentary | None = None) -> dict[Path, str]:
    """An edited notebook is the user's work and stays. It reads results.json, so it shows the new results too."""
    if not shown and (text := saved_text(folder)) is not None and not (shown := passing(text, results)):
        say(f"The commentary in {folder / COMMENTARY_FILE} does not hold for these results, so it is left out.")
    with progress("Drawing the report"):
        contents = {folder / PAGE_NAME: readout_page(results, shown.html() if shown else None)}
    notebook = folder / "notebook.py"
    if notebook.is_file() and not is_untouched(notebook.read_text(encoding="utf-8", errors="replace")):
        say(f"Kept {notebook}, which was edited. Delete it to get a fresh one.")
        return contents
    return contents | {notebook: notebook_source()}
