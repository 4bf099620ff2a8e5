"""The jab commands that do one step on files, with no skill folder."""

from pathlib import Path
from typing import Annotated

import typer

from truelift.cli.jab import common
from truelift.cli.jab.common import AsJson, finish, json_option, open_skill, write_out
from truelift.console import progress, say

app = typer.Typer()
stones_app = typer.Typer(help="The catalogue of stones.", no_args_is_help=True)
timing_app = typer.Typer(help="Time and memory at the real size.", no_args_is_help=True)

SpecWithStones = Annotated[Path | None, typer.Option("--spec", help="A spec, for its own stones and its columns.")]
OutFile = Annotated[Path, typer.Option("--out", help="The file to write.")]
OutFolder = Annotated[Path, typer.Option("--out", help="The folder to write in.")]
Data = Annotated[Path, typer.Option(help="The table to start from.")]


@app.command()
def simulate(
    spec: Annotated[Path, typer.Option(help="The miniature's spec.")],
    out: OutFolder,
    size: Annotated[float, typer.Option(help="A multiple of the spec's n.")] = 1,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: the spec's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write one miniature and its truth."""
    from truelift.jab.steps.by_hand import simulate

    finish(simulate(spec, out, size=size, seed=seed), as_json)


@app.command()
def inject(
    data: Data,
    stones: Annotated[Path, typer.Option(help="A manifest from `stones manifest`.")],
    out: OutFile,
    spec: SpecWithStones = None,
    as_json: AsJson = False,
) -> None:
    """Write a copy of a table with stones thrown at it."""
    from truelift.jab.steps.by_hand import inject

    finish(inject(data, stones, out, spec=spec), as_json)


@app.command()
def run(
    pipeline: Annotated[Path, typer.Option(help="The pipeline.yaml to run.")],
    data: Annotated[list[str], typer.Option(help="The table to start from, or NAME=FILE for each input.")],
    out: OutFolder,
    skill: Annotated[Path | None, typer.Option(help="The skill folder, for its checkers.")] = None,
    stones: Annotated[Path | None, typer.Option(help="A manifest of stones to throw.")] = None,
    label: Annotated[str | None, typer.Option(help="A note to keep in run.json.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run the pipeline once on a file, and keep every output. Exit 1 if a stage fails."""
    from truelift.jab.steps.by_hand import run_once

    with progress("Running the pipeline"):
        home = open_skill(skill) if skill else None
        result = run_once(pipeline, data, out, skill=home, manifest=stones, label=label)
    if result["failure"]:
        say(str(result["failure"]))
    finish(result, as_json, view="run", passed=not result["crashed"])


@app.command()
def check(
    truth: Annotated[Path, typer.Option(help="The truth.json from `simulate`.")],
    run: Annotated[Path, typer.Option(help="The run.json from `run`.")],
    out: OutFile,
    baseline: Annotated[Path | None, typer.Option(help="The run.json of the same data without stones.")] = None,
    as_json: AsJson = False,
) -> None:
    """Hold one run's estimates against the planted truth."""
    from truelift.jab.folder.storage import read_stored
    from truelift.jab.grading.single_run import StoredRun, Truth, judge_run

    clean = read_stored(StoredRun, baseline) if baseline else None
    verdict = judge_run(read_stored(Truth, truth), read_stored(StoredRun, run), clean)
    write_out(out, verdict, truth, run, baseline)
    finish(verdict, as_json)


@stones_app.command("list")
def list_stones(spec: SpecWithStones = None, as_json: AsJson = False) -> None:
    """List the stones."""
    from truelift.jab.steps.by_hand import catalogue_of

    finish([stone.about() for stone in catalogue_of(spec).stones.values()], as_json, view="stones")


@stones_app.command("show")
def show_stone(
    name: Annotated[str, typer.Argument(metavar="STONE", help="See `truelift jab stones list`.")],
    hint: Annotated[bool, typer.Option("--hint", help="Add a question to ask of your own data.")] = False,
    spec: SpecWithStones = None,
    as_json: AsJson = False,
) -> None:
    """Describe a stone and its doses."""
    from truelift.jab.steps.by_hand import catalogue_of

    finish(catalogue_of(spec).describe(name, hint=hint), as_json)


@stones_app.command()
def manifest(
    names: common.StoneNames,
    out: OutFile,
    level: common.Level = None,
    seed: Annotated[int, typer.Option(min=0, help="The first stone's seed.")] = 0,
    after_stage: common.AfterStage = None,
    dose: common.Dose = None,
    spec: SpecWithStones = None,
    as_json: AsJson = False,
) -> None:
    """Write a list of stones for `inject` or `run`."""
    from truelift.jab.steps.by_hand import catalogue_of

    doses = json_option(dose, "--dose")
    throws = catalogue_of(spec).throws(names, level=level, seed=seed, after_stage=after_stage, doses=doses)
    entries = [throw.entry() for throw in throws]
    write_out(out, entries, spec)
    finish(entries, as_json)


@timing_app.command()
def fit(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="run.json files of different sizes.")],
    target_n: Annotated[int, typer.Option(min=1, max=10**15, help="The real data's rows.")],
    ram_mb: common.RamMb = None,
    out: Annotated[Path | None, typer.Option(help="Also write the result to this file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Extrapolate time and memory from runs of different sizes."""
    from truelift.jab.folder.storage import read_stored
    from truelift.jab.workbench.timing import RunCost, fit_timing

    timing = fit_timing([read_stored(RunCost, run) for run in runs], target_n, ram_mb)
    write_out(out, timing, *runs)
    finish(timing, as_json, view="timing")
