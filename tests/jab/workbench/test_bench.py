"""The real runner on real files."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.jab.projects import COPY, FIT, PYTHON_FIT, eventually, has_ended, project
from truelift.jab.runner import mirror
from truelift.jab.workbench.bench import open_bench
from truelift.jab.workbench.lab import Job, series

R_FIT = r"""
paths <- commandArgs(TRUE)
slope <- coef(lm(y ~ x1, read.csv(paths[1])))[["x1"]]
cat(sprintf('{"estimates": {"beta_x1": %.12g}}', slope), file = paths[2])
"""
WARM_FIT = "python3 fit.py {in} {out}"
IS_WARM = "import gc\nis_warm = gc.get_freeze_count() > 10_000\n"


def perform(skill, jobs=None, budget=120):
    with open_bench(skill.subject(), budget=budget, workers=2) as bench:
        return bench, bench.perform(jobs or series(6))


def assert_true_slopes(skill, done, count=6):
    tables = [skill.design.miniature(draw).table for draw in range(count)]
    expected = [np.polyfit(table["x1"], table["y"], 1)[0] for table in tables]
    assert [done[job].answer.estimate("beta_x1") for job in series(count)] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("fit", "warm"),
    [
        (FIT, []),
        (WARM_FIT, ["fit"]),
        ("python3 '{pipeline_dir}/fit.py' {in} {out}", ["fit"]),
        ("SEED=1 python3 -u -m fit {in} {out}", ["fit"]),
        ("cat {in} | python3 fit.py /dev/stdin {out}", []),
        ("""sh -c 'awk -F, -f {pipeline_dir}/fit.awk {in} > {out}'""", []),
        pytest.param(
            "Rscript fit.R {in} {out}",
            ["fit"],
            marks=pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R"),
        ),
    ],
)
def test_stages_in_any_language_and_any_folder(tmp_path, fit, warm):
    skill = project(tmp_path / "it's $my (work)", fit=fit, files={"fit.R": R_FIT})
    bench, done = perform(skill)
    assert_true_slopes(skill, done)
    assert (bench.warm_steps, bench.notes) == (warm, [])


def test_stages_find_files_beside_and_above_the_pipeline(tmp_path):
    clean = "test -f lib/a.txt -a -f ../shared.txt -a -f {pipeline_dir}/../shared.txt && " + COPY
    skill = project(tmp_path / "a b", clean, files={"lib/a.txt": "", "../shared.txt": ""})
    assert_true_slopes(skill, perform(skill)[1])


@pytest.mark.parametrize("scratch", ["new.csv", "tmp/old.csv", "{pipeline_dir}/tmp/old.csv", "$TMPDIR/s.csv"])
def test_parallel_runs_have_their_own_scratch_files_and_leave_the_users_alone(tmp_path, scratch):
    clean = f"cp {{in}} {scratch} && sleep 0.03 && cp {scratch} {{out}}"
    skill = project(tmp_path, clean, files={"tmp/old.csv": "precious"})
    bench, done = perform(skill)
    assert_true_slopes(skill, done)
    assert bench.notes == []
    assert (tmp_path / "tmp/old.csv").read_text() == "precious"
    assert not (tmp_path / "new.csv").exists()


def test_runs_that_share_a_fixed_path_take_turns(tmp_path):
    shared = tmp_path / "shared.csv"
    skill = project(tmp_path / "p", f"cp {{in}} {shared} && sleep 0.15 && cp {shared} {{out}}")
    bench, done = perform(skill, series(4))
    assert_true_slopes(skill, done, 4)
    assert "one at a time" in bench.notes[0]


def test_what_one_run_leaves_behind_never_reaches_the_next(tmp_path):
    clean = "test -f used_up.txt && rm used_up.txt; test -f cache.csv || cp {in} cache.csv; cp cache.csv {out}"
    skill = project(tmp_path, "set -e; test -f used_up.txt; " + clean, files={"used_up.txt": ""})
    assert_true_slopes(skill, perform(skill)[1])


def test_an_earlier_output_never_counts(tmp_path):
    skill = project(tmp_path / "p", f"test -f {tmp_path}/ran || {{ touch {tmp_path}/ran; cp {{in}} {{out}}; }}")
    done = perform(skill)[1]
    assert done[Job(0)].is_sound
    assert "did not write its output" in str(done[Job(5)].failure)
    assert "the path that {out} stands for" in str(done[Job(5)].failure)


@pytest.mark.parametrize(
    ("clean", "is_noted"),
    [("cp {in} big.csv && cp big.csv {out}", True), ("test -s big.csv && " + COPY, False)],
)
def test_a_file_too_large_to_copy_can_be_read_and_is_not_overwritten(tmp_path, monkeypatch, clean, is_noted):
    monkeypatch.setattr(mirror, "MAX_BYTES", 10_000)
    skill = project(tmp_path, clean, files={"big.csv": "x" * 20_000})
    bench, done = perform(skill)
    assert_true_slopes(skill, done)
    assert (tmp_path / "big.csv").read_text() == "x" * 20_000
    assert bool(bench.notes) == is_noted


@pytest.mark.parametrize("when_warm", ["slope = 0", "raise SystemExit(1)", "import time; time.sleep(600)"])
def test_a_stage_that_differs_or_hangs_when_warm_runs_cold(tmp_path, when_warm):
    script = IS_WARM + PYTHON_FIT.replace(
        'with open(sys.argv[2], "w")', f'if is_warm: {when_warm}\nwith open(sys.argv[2], "w")'
    )
    skill = project(tmp_path, fit=WARM_FIT, files={"fit.py": script})
    bench, done = perform(skill)
    assert_true_slopes(skill, done)
    assert bench.warm_steps == []
    assert "Run cold" in bench.notes[0]


def test_timing_runs_cold_and_sees_each_stages_own_memory(tmp_path):
    hungry = IS_WARM + "import time\nheld = b'x' * (0 if is_warm else 300 * 2**20)\n" + PYTHON_FIT
    with open_bench(
        project(tmp_path, fit=WARM_FIT, files={"fit.py": hungry + "time.sleep(0.1)"}).subject(), budget=120
    ) as bench:
        bench.perform(series(2))
        outcome = bench.measure(3)
    clean, fit = outcome.run.stages
    assert (bench.warm_steps, outcome.observation.n_rows) == (["fit"], 360)
    assert (clean.peak_mem_mb or 0) < 30
    assert 300 < fit.peak_mem_mb < 400


def test_a_failure_shows_the_stage_its_command_and_its_stderr(tmp_path):
    skill = project(tmp_path, "echo no such column >&2; ls {pipeline_dir}/gone; exit 4")
    message = str(perform(skill, series(1))[1][Job(0)].failure)
    assert "Stage 'clean' exited with code 4" in message
    assert "Command: echo no such column >&2; ls ./gone" in message
    assert "stderr:\nno such column" in message


def test_a_failure_names_no_folder_of_this_machine(tmp_path):
    says = "import json, os, sys\nprint(sys.argv, os.path.abspath('../up.csv'), file=sys.stderr)\njson.loads('')"
    skill = project(tmp_path / "a b", fit=WARM_FIT + " {skill_dir}", files={"fit.py": says})
    failure = perform(skill, series(1))[1][Job(0)].failure
    assert failure.cmd == "python3 fit.py {workdir}/clean.csv {workdir}/result.json 'skill'"
    assert "'skill'] ../up.csv" in failure.stderr
    assert 'File "./fit.py"' in failure.stderr
    assert f'File ".../python3.{sys.version_info.minor}/json/decoder.py"' in failure.stderr


@pytest.mark.parametrize(("extra", "budget"), [("timeout: 1", 120), ("", 1.5)])
def test_a_timeout_or_the_budget_ends_the_whole_process_group(tmp_path, extra, budget):
    skill = project(tmp_path / "p", f"sleep 600 & echo $! > {tmp_path}/pid; echo stuck >&2; wait", extra=extra)
    done = perform(skill, series(1), budget)[1]
    assert [seen.failure.reason for seen in done.values()] == (["timed out after 1 s and was ended."] if extra else [])
    assert eventually(lambda: has_ended(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize(("patience", "is_noted"), [(0, True), (600, False)])
def test_a_stone_that_hangs_a_stage_until_the_budget_ends_is_told_from_a_slow_run(
    tmp_path, monkeypatch, patience, is_noted
):
    monkeypatch.setattr("truelift.jab.workbench.bench._patience", lambda seconds: patience)
    skill = project(tmp_path, f"! grep -q x_score {{in}} || {{ touch {tmp_path}/hung; sleep 600; }}; {COPY}")
    leak = (skill.design.catalogue.throw("target_leakage", 1),)
    with open_bench(skill.subject(), budget=120, workers=1) as bench, ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (eventually((tmp_path / "hung").exists), bench.stop()))
        bench.perform(series(1, leak))
    assert any("`timeout`" in note for note in bench.notes) == is_noted


def test_a_stone_lands_after_a_stage_once_its_checkers_have_looked(tmp_path):
    files = {"skill/checks/c.py": "import lib, sys\nsys.exit(lib.leaks(sys.argv[1]) or lib.leaks(sys.argv[2]))"}
    files["skill/checks/lib.py"] = "def leaks(path): return 'x_score' in open(path).read()"
    skill = project(
        tmp_path,
        "tr , '\\t' < {in} > {out}",
        "grep -q x_score {in} && exit 7; " + FIT,
        "out: t.tsv\n  checks: [checks/c.py]",
        files,
    )
    early, late = (
        Job(0, (skill.design.catalogue.throw("target_leakage", 1, after_stage=stage),)) for stage in (None, "clean")
    )
    done = perform(skill, [early, late])[1]
    assert [done[job].checks[0].fired for job in (early, late)] == [True, False]
    assert "code 7" in done[late].failure.reason


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_r_example_fits_what_numpy_does_and_its_checker_fires_when_warm(tmp_path):
    example = Path(__file__).parents[3] / "examples/r_regression"
    files = {file.name: file.read_text() for file in example.iterdir()}
    files["pipeline.yaml"] = files["pipeline.yaml"].replace("out: clean.csv", "out: clean.csv\n    checks: leak.R")
    files["leak.R"] = (
        'main <- function() quit(status = "x_score" %in% names(read.csv(commandArgs(TRUE)[1])))\n'
        "if (sys.nframe() == 0) main()"
    )
    skill = project(tmp_path, files=files)
    leak = Job(1, (skill.design.catalogue.throw("target_leakage", 1),))
    bench, done = perform(skill, [Job(1), leak])
    table = skill.design.miniature(1).table
    design = np.column_stack([*(table[f"x{number}"] for number in range(1, 5)), np.ones(len(table["y"]))])
    assert list(done[Job(1)].answer.estimates.values()) == pytest.approx(np.linalg.lstsq(design, table["y"])[0][:4])
    assert [done[job].checks[0].gist for job in (Job(1), leak)] == [(False, True), (True, True)]
    assert (bench.warm_steps, bench.notes) == (["clean", "fit", "leak.R"], [])
