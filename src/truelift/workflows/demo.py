"""A sample project with a known answer."""

from pathlib import Path

from truelift.console import progress
from truelift.errors import TrueliftError
from truelift.files import staged
from truelift.results import Results
from truelift.simulate.shop import Shop, Treatment, Visitors
from truelift.simulate.tables import write_table
from truelift.workflows import analyze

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
}
_SPEC = "experiment.yaml"


def run_demo(folder: Path) -> tuple[Results, list[Path], str]:
    """The results, the files to look at, and the truth that was planted."""
    spec = write_project(folder)
    subject = analyze.subject_of(spec, {})
    results = analyze.compute(subject)
    written = analyze.save(results, subject, folder / "readout", report=True)
    truth = (
        f"Planted: one_page lifts conversion, orders and revenue by {SHOP.arms['one_page'].conversion:.0%}; "
        f"express only slows page loads, by {SHOP.arms['express'].load_time:.0%}."
    )
    return results, [spec, *written], truth


def write_project(folder: Path) -> Path:
    """Write the logs and their spec, and return the spec's path."""
    spec, text = folder / _SPEC, Path(__file__).with_name("demo.yaml").read_bytes()
    paths = [folder / name for name in _FILES.values()]
    is_earlier_demo = spec.is_file() and spec.read_bytes() == text
    if not is_earlier_demo and (taken := [path for path in (spec, *paths) if path.exists()]):
        raise TrueliftError(f"The demo would overwrite {taken[0]}. Name another folder: truelift demo DIR.")
    with progress("Simulating the shop"), staged(spec, *paths) as (spec_draft, *drafts):
        logs = Visitors(SHOP, _SEED).logs()
        spec_draft.write_bytes(text)
        for name, draft in zip(_FILES, drafts, strict=True):
            write_table(logs[name], draft)
    return spec
