"""`truelift jab`, typed as a user would type it."""

import json
import os
import pty
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tests.jab.projects import PATH, SPEC, eventually, has_ended, lay, project

EXAMPLE = Path(__file__).parents[3] / "examples" / "naive_regression"


def start(folder, line, **streams):
    command = [sys.executable, "-m", "truelift", "jab", *shlex.split(line)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(command, cwd=folder, env=os.environ | {"PATH": PATH}, text=True, **streams)


def refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def jab(folder, line, code=0):
    """The JSON that the command printed, or its message if it could not run."""
    process = start(folder, line)
    stdout, stderr = process.communicate()
    assert process.returncode == code, stderr
    return stderr if code == 2 else json.loads(stdout, parse_constant=refuse)


def on_a_terminal(folder, line):
    ours, theirs = pty.openpty()
    with start(folder, line, stdout=theirs, stderr=theirs), os.fdopen(ours, "rb", buffering=0) as screen:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal
            while chunk := screen.read(4096):
                shown += chunk
    assert b"Traceback" not in shown, shown.decode()
    return shown.decode()


def test_the_example_breaks_in_many_ways_and_passes_once_they_are_accepted(tmp_path):
    line = shlex.join(["crash-test", f"{EXAMPLE}/pipeline.yaml", "--spec", f"{EXAMPLE}/spec.yaml", "--skill", "s"])
    result = jab(tmp_path, line, code=1)
    classes = [stone["class"] for stone in result["stones"]]
    assert classes == ["silent"] * 9 + ["crashed", "harmless"]
    assert result["baseline"]["recovered_planted_truth"]
    assert result["warm_steps"] == ["clean", "fit"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda s: jab(tmp_path, f"accept {s['stone']} --skill s --reason known"), result["stones"][:9]))
    assert jab(tmp_path, "status --skill s")["jabbed"]
    assert jab(tmp_path, line)["passed"]


def test_a_crash_test_with_no_skill_writes_nothing(tmp_path):
    project(tmp_path, clean="echo broken >&2; exit 1")
    before = sorted(tmp_path.rglob("*"))
    result = jab(tmp_path, "crash-test pipeline.yaml --spec spec.yaml", code=1)
    assert (result["stones"], result["runs"], result["baseline"]["failure"]["stderr"]) == ([], 1, "broken")
    assert sorted(tmp_path.rglob("*")) == before


def test_the_steps_by_hand(tmp_path):
    project(tmp_path)
    assert jab(tmp_path, "simulate --spec spec.yaml --out sim")["truth"]["estimands"] == {"beta_x1": 1}
    jab(tmp_path, "stones manifest unit_mix --level 1 --out stones.json")
    (landing,) = jab(tmp_path, "inject --data sim/data.csv --stones stones.json --out bad.csv")
    assert landing["info"] == {"cells_changed": {"x1": 36}}
    clean = jab(tmp_path, "run --pipeline pipeline.yaml --data sim/data.csv --out 'clean run'")
    injected = jab(tmp_path, "run --pipeline pipeline.yaml --data bad.csv --out bad")
    thrown = jab(tmp_path, "run --pipeline pipeline.yaml --data sim/data.csv --stones stones.json --out bad")
    assert injected["result"] == thrown["result"] != clean["result"]
    assert json.loads(Path(clean["stages"][1]["out"]).read_text()) == clean["result"]
    assert (tmp_path / "bad/work.previous/result.json").exists()
    check = "check --truth sim/truth.json --out verdict.json --run"
    assert jab(tmp_path, f"{check} 'clean run/run.json'")["class"] == "harmless"
    assert jab(tmp_path, f"{check} bad/run.json --baseline 'clean run/run.json'")["class"] == "silent"


def test_what_a_person_sees(tmp_path):
    project(tmp_path)
    assert "next: truelift jab baseline" in on_a_terminal(tmp_path, "init --name n --pipeline pipeline.yaml")
    assert (tmp_path / ".claude/skills/n/sim/spec.yaml").exists()
    assert "At 5,000 rows" in on_a_terminal(tmp_path, "baseline --sizes 1 2 4 --skill skill --target-n 5000")
    runs = "skill/history/sizes/1x/run.json skill/history/sizes/4x/run.json"
    assert jab(tmp_path, f"timing fit {runs} --target-n 9000")["sizes"] == [120, 480]
    jab(tmp_path, "round new --skill skill")
    jab(tmp_path, "round stones unit_mix rare_category --skill skill")
    assert "unit_mix" not in on_a_terminal(tmp_path, "round run --skill skill")
    assert "together" in on_a_terminal(tmp_path, "round show --skill skill --reveal")
    assert "bites from level 1" in on_a_terminal(tmp_path, "sweep --skill skill --stone unit_mix --levels 2")
    accepted = on_a_terminal(tmp_path, "accept outliers --skill skill --reason '[red]\x1b[2J'")
    assert r"[red]\x1b[2J" in accepted
    assert "silent: unit_mix" in accepted
    assert "The Twin" in on_a_terminal(tmp_path, "stones list")
    assert "wakeup_hint" in on_a_terminal(tmp_path, "stones show outliers --hint")
    jab(tmp_path, "simulate --spec spec.yaml --out sim")
    assert "beta_x1" in on_a_terminal(tmp_path, "run --pipeline pipeline.yaml --data sim/data.csv --out o")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("baseline --skill nowhere", "is not a skill folder"),
        ("crash-test pipeline.yaml", "--spec"),
        ("round run --skill skill", "no round yet"),
        ("accept outliers --skill skill", "--reason"),
        ("stones manifest outliers --out m.json --dose {", "--dose is not valid JSON"),
        ("inject --data work/mine.csv --stones none.json --out work/mine.csv", "would replace"),
        ("run --pipeline pipeline.yaml --data work/mine.csv --out .", "not from an earlier run"),
        ("simulate --spec spec.yaml --out spec.yaml/x", "Cannot write"),
        ("stones manifest outliers --spec spec.yaml --out spec.yaml", "would replace"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(tmp_path, line, says):
    project(tmp_path)
    lay(tmp_path, {"work/mine.csv": "x,y\n1,2\n"})
    message = jab(tmp_path, line, code=2)
    assert says in message
    assert len(message.splitlines()) == 1
    assert (tmp_path / "work/mine.csv").read_text() == "x,y\n1,2\n"


def test_concurrent_commands_take_turns(tmp_path):
    project(tmp_path)
    with ThreadPoolExecutor(6) as pool:
        numbers = pool.map(lambda _: jab(tmp_path, "round new --skill skill")["round"], range(6))
    assert sorted(numbers) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("line", ["baseline --skill skill", "run --pipeline pipeline.yaml --data spec.yaml --out o"])
def test_an_interrupt_ends_the_stage_and_all_that_it_started(tmp_path, line, number):
    pid = tmp_path / "pid"
    project(tmp_path / "p", f"sleep 600 & echo $! > {pid}.new; mv {pid}.new {pid}; wait")
    # A shell starts its background jobs with Ctrl-C ignored, and the tests may be one.
    process = start(tmp_path / "p", line, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert eventually(pid.exists)
    process.send_signal(number)
    stderr = process.communicate(timeout=30)[1]
    assert (process.returncode, "Traceback" in stderr) == (128 + number, False)
    assert eventually(lambda: has_ended(int(pid.read_text())))


def test_status_loads_no_numerical_library_and_runs_none_of_the_users_code(tmp_path):
    spec = SPEC.replace("{n:", "{stones: ['own.py:dent'], n:")
    project(tmp_path, files={"spec.yaml": spec, "own.py": "def dent(table): return table"})
    lay(tmp_path, {"own.py": "raise SystemExit"})
    command = [sys.executable, "-X", "importtime", "-m", "truelift", "jab", "status", "--skill", "skill"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["untried"][-1] == "dent"
    assert loaded & {"typer", "numpy", "scipy", "duckdb", "psutil"} == {"typer"}


def test_the_command_line_loads_none_of_the_engine():
    code = "import sys, truelift.cli; print(*{'numpy', 'pydantic', 'yaml', 'psutil'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
