"""The steps of a crash test one at a time: make a miniature, damage a file, run the pipeline on a file."""

import csv
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from truelift.console import say
from truelift.errors import TrueliftError, quoted
from truelift.files import locked, require_apart, scratch_folder, staged
from truelift.jab.design import Design
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, now, read_stored, to_json, write_json
from truelift.jab.grading.single_run import Truth
from truelift.jab.inputs import TEXT_SUFFIXES, files_of, named_files, require_files, suffix_of
from truelift.jab.pipeline import Pipeline
from truelift.jab.runner.launcher import Launcher, Mode
from truelift.jab.runner.mirror import WORK_MARK, remove
from truelift.jab.runner.processes import Supervisor
from truelift.jab.runner.run import Run, Runner, Stones
from truelift.jab.saved_as import drop_byte_order_mark
from truelift.jab.stones.throws import Catalogue, Landing, Throw, land
from truelift.jab.tables.files import Layout, read_table, require_readable_amounts, write_table
from truelift.jab.tables.table import Aim, row_count


def simulate(spec: Path, out: Path, *, size: float, seed: int | None) -> Document:
    design = Design.read(spec)
    miniature = design.miniature(size=size, seed=seed)
    truth = {
        "generator": design.spec.generator,
        "n": row_count(miniature.table),
        "size_mult": size,
        "estimands": miniature.truth,
        "tolerance": design.spec.tolerance,
        "noise": miniature.noise,
        "aim": miniature.aim,
    }
    is_alone = len(miniature.tables) == 1
    files = {}
    with scratch_folder() as scratch:
        for name, table in miniature.tables.items():
            if not is_alone and Path(name).name != name:
                raise TrueliftError(f"The table {quoted(name)} cannot name a file. Use letters, digits and dashes.")
            layout = miniature.layouts.get(name)
            files[name] = out / f"{'data' if is_alone else name}{layout.suffix if layout else '.csv'}"
            write_table(Path(scratch, files[name].name), table, layout)
        Path(scratch, "truth.json").write_text(to_json(truth) + "\n", encoding="utf-8")
        _copy({file: out / file.name for file in scratch.iterdir()}, derived=[out / "truth.json"])
    return {"data": next(iter(files.values())) if is_alone else files, "truth": truth}


def inject(data: Path, manifest: Path, out: Path, *, spec: Path | None) -> list[Document]:
    """Throw the stones that are aimed at the input. The others need `run`."""
    require_apart(out, data, manifest, spec)
    throws, aim = _throws_and_aim(manifest, data, Design.read(spec) if spec else None)
    table, layout = read_table(data)
    require_readable_amounts(table, Aim(aim.within(table).outcome, aim.features), data)
    damaged, landings = land(Stones(throws).after(None), table, aim)
    with staged(out) as (draft,):
        write_table(draft, damaged, layout)
    later = [Landing(throw, {}, "it lands after a stage: use `run`") for throw in throws if throw.after_stage]
    return [landing.entry() for landing in (*landings, *later)]


def run_once(
    pipeline_file: Path,
    data: Path | Sequence[str],
    out: Path,
    *,
    skill: Skill | None,
    manifest: Path | None,
    label: str | None,
    guarded: bool = False,
    tested: Mapping[str, Layout] | None = None,
) -> Document:
    """Run cold on a file, or on NAME=FILE for each input, from the pipeline's real folder.

    The outputs stay in `out`/work. A `guarded` run has no time limits, and ends at the first alarm.
    `tested` is how each input's miniature is written.
    """
    pipeline = Pipeline(pipeline_file)
    files = named_files([data] if isinstance(data, Path) else data, pipeline.inputs, "--data")
    first = next(iter(files.values()))
    throws, aim = _throws_and_aim(manifest, first, skill.design if skill and manifest else None)
    for throw in throws:
        pipeline.require_table_after(throw.after_stage)
    require_files(files)
    places = pipeline.input_files(Path(), {name: suffix_of(file) for name, file in files.items()})
    with locked(out / ".lock", on_wait=lambda: say(f"Waiting for another run in {out}.")):
        started, stones = now(), Stones(throws, aim)
        work = _fresh_work_folder(out, files, places)
        for name, layout in (tested or {}).items():
            drop_byte_order_mark(work / places[name], layout)
        landings = stones.land_on({name: work / place for name, place in places.items()}, None)
        n_rows = _count_rows(work / next(iter(places.values())))
        run = _run_in(work.resolve(), places, pipeline, skill or Skill(pipeline.folder), stones, guarded)
        totals = {
            "crashed": run.failure is not None,
            "failure": run.failure,
            "alarm": run.alarm,
            "total_seconds": round(sum(stage.seconds for stage in run.stages), 4),
            "stages": run.stages,
            "stones_applied": [landing.entry() for landing in (*landings, *run.landings)],
            "result": run.result,
        }
        source = first if len(files) == 1 else files
        about = {"pipeline": pipeline.name, "pipeline_yaml": pipeline.path, "data": source, "label": label}
        write_json(out / "run.json", about | {"started": started, "finished": now(), "n_rows": n_rows} | totals)
    return totals | {"run_json": out / "run.json"}


def catalogue_of(spec: Path | None) -> Catalogue:
    return Design.read(spec).catalogue if spec else Catalogue()


def _throws_and_aim(manifest: Path | None, data: Path, design: Design | None) -> tuple[list[Throw], Aim]:
    """With no spec, the truth.json that `simulate` left beside the data says where to aim."""
    throws = (design.catalogue if design else Catalogue()).read_manifest(manifest) if manifest else []
    if design:
        return throws, design.aim
    with suppress(TrueliftError):
        return throws, read_stored(Truth, data.with_name("truth.json")).aim
    return throws, Aim()


def _fresh_work_folder(out: Path, files: Mapping[str, Path], places: Mapping[str, Path]) -> Path:
    """An empty folder with the inputs. The last run's work moves aside, in case this one fails."""
    work, previous = out / "work", out / "work.previous"
    for folder in (work, previous):
        if os.path.lexists(folder) and not (folder / WORK_MARK).exists():
            raise TrueliftError(f"{folder} is not from an earlier run of truelift. Move it, or choose another --out.")
    incoming = out / f"{WORK_MARK}.input"
    remove(incoming)
    for name, given in files.items():  # copied first, since the data may lie in the old folder
        _copy({file: incoming / f"{places[name]}{file.name.removeprefix(given.name)}" for file in files_of(given)})
    (incoming / WORK_MARK).touch()
    if work.exists():
        _set_aside(work, previous, out / "run.json")
    incoming.rename(work)
    return work


def _set_aside(work: Path, previous: Path, record: Path) -> None:
    """A run that was killed has no record, and never takes the place of one that finished."""
    if record.exists():
        record.rename(work / record.name)
    if (previous / record.name).exists() and not (work / record.name).exists():
        _discard(work)
    else:
        _discard(previous)
        work.rename(previous)


def _discard(folder: Path) -> None:
    """Under another name: half deleted, it might lack its mark, and pass for the user's own."""
    doomed = folder.with_name(f"{WORK_MARK}.old")
    remove(doomed)
    if folder.exists():
        remove(folder.rename(doomed))


def _copy(targets: Mapping[Path, Path], derived: Sequence[Path] = ()) -> None:
    with staged(*targets.values(), derived=derived) as drafts:
        for source, draft in zip(targets, drafts, strict=True):
            shutil.copyfile(source, draft)


def _run_in(
    work: Path, places: Mapping[str, Path], pipeline: Pipeline, skill: Skill, stones: Stones, guarded: bool
) -> Run:
    with scratch_folder() as scratch:
        # Under a plain name the folder is safe even in a command that nests one language in another.
        alias = work if shlex.quote(str(work)) == str(work) else Path(scratch, "work")
        if alias != work:
            alias.symlink_to(work)
        launcher = Launcher(Supervisor(), cwd=pipeline.folder, logs=scratch, temp=None)
        runner = Runner(pipeline, skill.folder.resolve(), skill.checkers(pipeline), launcher)
        inputs = {name: alias / place for name, place in places.items()}
        run = (runner.guarded() if guarded else runner).run(alias, Mode(measure=True), stones, inputs=inputs)
    for stage in run.stages:
        stage.out = str(work / Path(stage.out).relative_to(alias))
    return run


def _count_rows(file: Path) -> int | None:
    """The rows under the header, read as a stream, since real data may be large. None if it is no CSV."""
    if file.suffix.lower() not in TEXT_SUFFIXES:
        return None
    with file.open(encoding="utf-8", newline="") as opened, suppress(UnicodeDecodeError, csv.Error):
        return max(sum(map(any, csv.reader(opened))) - 1, 0)
    return None
