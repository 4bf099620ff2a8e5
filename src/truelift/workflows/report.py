"""Draw the report and the notebook from results."""

from pathlib import Path
from typing import Any

from truelift.console import progress, say
from truelift.errors import TrueliftError
from truelift.files import expanded, write_files
from truelift.report.notebook import is_untouched, notebook_source
from truelift.report.readout import readout_page
from truelift.results import FILE_NAME, Results


def redraw(readout: Path, **thresholds: Any) -> tuple[Results, list[Path]]:
    """From a results.json or its folder. With `thresholds`, results.json is judged and written again too."""
    readout = expanded(readout)
    if readout.is_file() and readout.name != FILE_NAME:  # the notebook would show another file's results
        raise TrueliftError(f"{readout} is not named {FILE_NAME}. Pass the folder that holds one, or rename it.")
    results, folder = Results.load(readout), readout if readout.is_dir() else readout.parent
    contents = {}
    if thresholds:
        from truelift.analysis.rejudging import rejudge

        results = rejudge(results, **thresholds)
        contents[folder / FILE_NAME] = results.to_json()
    contents |= pages(results, folder)
    write_files(contents)
    return results, list(contents)


def pages(results: Results, folder: Path) -> dict[Path, str]:
    """An edited notebook is the user's work and stays. It reads results.json, so it shows the new results too."""
    with progress("Drawing the report"):
        contents = {folder / "report.html": readout_page(results)}
    notebook = folder / "notebook.py"
    if notebook.is_file() and not is_untouched(notebook.read_text(encoding="utf-8", errors="replace")):
        say(f"Kept {notebook}, which was edited. Delete it to get a fresh one.")
        return contents
    return contents | {notebook: notebook_source()}
