"""A sample project with a known answer."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from truelift.console import progress, ticker
from truelift.errors import TrueliftError
from truelift.files import staged
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document
from truelift.jab.grading.harm import FEWEST_FOR_NO_HARM
from truelift.jab.sample import write_sample
from truelift.jab.workbench.session import Effort
from truelift.results import PAGE_NAME, Results
from truelift.reviewing.reviewers import Review
from truelift.simulate.shop import Shop, Treatment, Visitors
from truelift.simulate.tables import write_table
from truelift.workflows import analyze, review
from truelift.workflows.crash_test import crash_test
from truelift.workflows.jab_report import jab_report

SHOP = Shop(
    units=90_000,
    arms={
        "control": Treatment(),
        "one_page": Treatment(conversion=0.12),
        "express": Treatment(load_time=0.1),
    },
    conversion=0.08,
    amount_sigma=1.1,
    bots=0.004,
)
_SEED = 137  # a typical draw: every estimate lies within a standard error of the truth
_FILES = {
    "exposures": "exposures.csv",
    "users": "users.csv",
    "orders": "orders.csv",
    "loads": "loads.parquet",
    "arrivals": "arrivals.csv",
}
_TEXTS = _SPEC, _REVIEW_SPEC, _WRITE_UP = "experiment.yaml", "review.yaml", "write-up.md"
_READOUT, _REVIEW = "readout", "review"
_UNEXPOSED, _GAP_FROM_DAY = 0.15, 18


def run_demo(folder: Path) -> tuple[Results, list[Path], str]:
    """The results, the files to look at, and the truth that was planted."""
    spec = write_project(folder)
    subject = analyze.subject_of(spec, {})
    results = analyze.compute(subject)
    written = analyze.save(results, subject, folder / _READOUT, report=True)
    truth = (
        f"Planted: one_page lifts conversion, orders and revenue by {SHOP.arms['one_page'].conversion:.0%}; "
        f"express only slows page loads, by {SHOP.arms['express'].load_time:.0%}."
    )
    return results, [spec, *written], truth


def write_project(folder: Path) -> Path:
    """Write the logs and their spec, and return the spec's path."""
    texts = {folder / name: (Path(__file__).with_name("demo_files") / name).read_bytes() for name in _TEXTS}
    tables = [folder / name for name in _FILES.values()]
    untouched = [path for path, text in texts.items() if path.is_file() and path.read_bytes() == text]
    ours = [*untouched, *tables] if folder / _SPEC in untouched else untouched
    if taken := [path for path in (*texts, *tables) if path.exists() and path not in ours]:
        raise TrueliftError(f"The demo would overwrite {taken[0]}. Name another folder: truelift demo DIR.")
    with progress("Simulating the shop"), staged(*tables, *texts) as drafts:
        visitors = Visitors(SHOP, _SEED)
        logs = visitors.logs() | {"arrivals": visitors.arrivals(unexposed=_UNEXPOSED, from_day=_GAP_FROM_DAY)}
        for name, draft in zip(_FILES, drafts, strict=False):
            write_table(logs[name], draft)
        for text, draft in zip(texts.values(), drafts[len(tables) :], strict=True):
            draft.write_bytes(text)
    return folder / _SPEC


def review_sample(folder: Path) -> tuple[Review, list[Path]]:
    """Review the flawed write-up. Returns the review, and the files to look at."""
    done = review.compute(folder / _WRITE_UP, {"experiment": folder / _REVIEW_SPEC})
    written = review.deliver(done, folder / _WRITE_UP, folder / _REVIEW, post=False)
    return done.review, [folder / _WRITE_UP, *written]


def crash_test_sample(folder: Path) -> tuple[Document, list[Path]]:
    """Write a naive pipeline and crash-test it. Returns the result, and the files to look at."""
    home = folder / "crash-test"
    pipeline, spec = write_sample(home)
    skill = Skill(home / "skill")
    with _own_python_first(), ticker() as tick:
        result = crash_test(pipeline, spec, skill.folder, Effort(progress=tick))
        jab_report(Skill(skill.folder), sweep=Effort(replicates=FEWEST_FOR_NO_HARM, progress=tick))
    return result, [pipeline, result["report"]]


def where_to_look(folder: Path, crash_test: Document) -> str:
    """The last words, since the first two jobs have scrolled away by then."""
    return (
        "\nThe demo is done. The review and the crash test failed as they were meant to. Open in a browser:\n"
        f"  The experiment  {folder / _READOUT / PAGE_NAME}\n"
        f"  The review      {folder / _REVIEW / 'review.html'}\n"
        f"  The crash test  {crash_test['report']}\n"
        "For your own logs, start with: truelift init EXPOSURES EVENTS..."
    )


@contextmanager
def _own_python_first() -> Iterator[None]:
    """The sample calls `python3`, and truelift's own may be the only one on the machine."""
    path = os.environ.get("PATH", os.defpath)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{path}"
    try:
        yield
    finally:
        os.environ["PATH"] = path
