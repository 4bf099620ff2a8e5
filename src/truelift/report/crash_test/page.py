"""report.html for a skill folder."""

import shlex

from truelift.files import as_argument
from truelift.jab.history import grids
from truelift.jab.history.overview import Overview
from truelift.report import shell
from truelift.report.crash_test import charts, words

_MOST_COLUMNS = 10


def crash_test_page(found: Overview, skill: str, pipeline: str, *, is_from_here: bool) -> str:
    """`skill` and `pipeline` are the paths for the commands that the page suggests.

    They start from the working folder if `is_from_here`, and otherwise from the skill's parent.
    """
    # The first column stays, since it shows how things began.
    columns = found.card[:1] + found.card[1:][-(_MOST_COLUMNS - 1) :]
    order = {name: position for position, name in enumerate(found.stones)}
    rows = dict.fromkeys(row for column in columns for row in column.cells)

    def command(*parts: str) -> str:
        return shlex.join(["truelift", "jab", *parts, "--skill", skill])

    return shell.page(
        "crash_test.html",
        with_charts=False,
        found=found,
        headline=words.headline(found),
        sliders=[charts.slider(curve, found.baseline) for curve in found.curves],
        matrix_rows=list(dict.fromkeys([*found.stones, *(name for stage in found.stages for name in stage.cells)])),
        card_columns=columns,
        card_rows=sorted(rows, key=lambda row: (order.get(row.partition(",")[0], len(order)), row)),
        crash_test=command("crash-test", as_argument(pipeline)),
        command=command,
        is_from_here=is_from_here,
        charts=charts,
        words=words,
        most_stars=grids.STARS,
    )
