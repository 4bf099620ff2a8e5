"""A warm run must do what a cold process does. The cold process is the oracle."""

import gzip
import os
import shutil
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from tests.jab.projects import eventually, has_ended, lay
from truelift.jab.runner.commands import call_of
from truelift.jab.runner.processes import Place, Supervisor
from truelift.jab.runner.warm import Spoiled, WarmServer

SCRIPTS = {
    "unclosed": "out = open('out', 'w')\nout.write('kept')\ndef keeps_a_cycle(): return out",
    "gzip": "import gzip\nout = gzip.GzipFile('out', 'wb', mtime=0)\nout.write(b'kept')",
    "held_by_a_library": "import json\njson.out = open('out', 'w')\njson.out.write('kept')",
    "exit_handler": "import atexit\natexit.register(lambda: open('out', 'w').write('at exit'))",
    "destructor": "class A:\n    def __del__(self): print('gone')\na = A()",
    "thread": "import threading\nthreading.Timer(0.05, print, ['late']).start()",
    "logging": "import logging\nlogging.basicConfig(filename='out')\nlogging.warning('kept')",
    "identity": "import sys\nprint(__name__, __file__, sys.argv, sys.path, repr(sys.stdin.read()))",
    "own_module": "import helper\nhelper.calls.append(1)\nprint(helper.calls)",
    "pickles": "import pickle\nclass A: pass\nprint(type(pickle.loads(pickle.dumps(A()))))",
    "pool": "import multiprocessing as m\nif __name__ == '__main__': print(m.Pool(2).map(abs, [-1, -2]))",
    "exit_3": "import sys\nprint('partial', end='')\nsys.exit(3)",
    "exit_text": "raise SystemExit('no good')",
    "exception": "def f(): return 1 / 0\nf()",
    "own_path": "import sys\nsys.path.insert(0, 'pkg')\nsys.path.append('shadowed')\nimport part, json",
    "own_setting": "import os\nos.environ['MINE'] = '1'\nos.system('echo $MINE')",
    "syntax_error": "def (",
    "killed": "import os\nos.kill(os.getpid(), 9)",
}
OTHERS = {
    "helper.py": "print('imported')\ncalls = []",
    "draws.py": "import random, numpy.random\nprint(random.random(), numpy.random.rand())",
    "hangs.py": "import subprocess, time\nprint(subprocess.Popen(['sleep', '60']).pid, flush=True)\ntime.sleep(60)",
    "pkg/__init__.py": "import sys\nprint(sys.argv)",
    "pkg/stage.py": "import sys\nfrom . import part\nprint(__name__, __package__, sys.argv, sys.path)\n1 / 0",
    "pkg/part.py": "print('imported')",
    "late.py": "import sys\nprint('colorsys' in sys.modules, 'helper' in sys.modules)\nexec('import colorsys,helper')",
    "other_copy.py": "import sys\nsys.path.insert(0, 'site-packages')\nprint(__import__('netrc').OWN)",
    "site-packages/netrc.py": "OWN = 1",
    "path_first.py": "import sys\nsys.path.insert(1, 'vendor')\nimport shlex",
    "vendor/shlex.py": "",
    "setting_first.py": "import os\nos.environ['PYTHONTZPATH'] = '/nowhere'\nimport zoneinfo",
    "shadowed/json.py": "",
    "shadowed/main.py": "import json",
}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = lay(tmp_path_factory.mktemp("scripts"), {f"s_{name}.py": code for name, code in SCRIPTS.items()} | OTHERS)
    return Place(folder, os.environ | {"OPENBLAS_NUM_THREADS": "1"}, folder / "stdout", folder / "stderr")


def python(*words):
    return call_of([sys.executable, *words])


def serving(calls, place):
    return closing(
        WarmServer(calls, replace(place, stdout=place.cwd / "said", stderr=place.cwd / "warned"), Supervisor())
    )


@pytest.fixture(scope="module")
def server(place):
    calls = [*(python(file.name) for file in place.cwd.glob("*.py")), python("shadowed/main.py")]
    with serving([*calls, python("-m", "pkg.stage"), python("-m", "absent")], place) as warm:
        yield warm


def warm_traces(server, call):
    return traces(server.run(call, 60, patience=60), server.place)


def traces(ended, place):
    out = place.cwd / "out"
    written = out.read_bytes() if out.exists() else None
    out.unlink(missing_ok=True)
    if written and written.startswith(b"\x1f\x8b"):  # a flush changes the packing, and not the content
        written = gzip.decompress(written)
    return ended.code, place.stdout.read_text(), place.stderr.read_text(), written


@pytest.mark.parametrize(
    "script", [*(f"s_{name}.py" for name in SCRIPTS), "other_copy.py", "-m pkg.stage", "-m absent"]
)
def test_warm_equals_cold_every_time(server, place, script):
    argv = [*script.split(), "an argument", "", "é"]
    cold = traces(Supervisor().run([sys.executable, *argv], place, 60), place)
    assert [warm_traces(server, python(*argv)) for _ in range(2)] == [cold, cold]


def test_a_library_that_is_imported_late_is_loaded_for_later_runs_but_not_the_users_module(server):
    assert [warm_traces(server, python("late.py"))[1].split()[:2] for _ in range(2)] == [
        ["False", "False"],
        ["True", "False"],
    ]


@pytest.mark.parametrize("script", ["path_first.py", "setting_first.py"])
def test_a_run_that_prepares_for_an_import_that_was_made_already_does_not_count(server, script):
    with pytest.raises(Spoiled):
        server.run(python(script), 60, patience=60)
    assert warm_traces(server, python("s_exit_3.py"))[0] == 3


def test_each_run_has_fresh_random_numbers(server):
    first, second = (warm_traces(server, python("draws.py"))[1].split() for _ in range(2))
    assert len({*first, *second}) == 4


def test_a_timeout_ends_the_script_and_its_children_but_not_the_server(server):
    with pytest.raises(Spoiled):
        server.run(python("hangs.py"), 1.5, patience=60)
    child = int(server.place.stdout.read_text())
    assert eventually(lambda: has_ended(child))
    assert warm_traces(server, python("s_exit_3.py"))[0] == 3


@pytest.mark.parametrize("argv", [["shadowed/main.py"], ["s_exit_3.py", "two\nlines"]])
def test_a_namesake_of_a_loaded_module_or_an_argument_of_two_lines_is_declined(server, argv):
    assert server.run(python(*argv), 60, patience=60) is None


def test_an_interpreter_without_fork_declines(tmp_path, place):
    env = place.env | {"PYTHONPATH": str(lay(tmp_path, {"sitecustomize.py": "import os\ndel os.fork"}))}
    with serving([python("s_exit_3.py")], replace(place, env=env)) as warm:
        assert warm.run(python("s_exit_3.py"), 60, patience=60) is None


# One script, so that one server serves every case.
R_SCRIPT = r"""
case <- commandArgs(TRUE)[1]
if (case == "identity") list(commandArgs(), ls(all.names = TRUE), search(), sys.nframe(), compiler::enableJIT(-1))
library(splines)
is_main <- function(...) c(sys.nframe(), diag(2)[1, ], ...)
is_main()
out <- file("out", "w")
cat("never closed", file = out)
writeLines("scratch", tempfile())
if (case == "seeded") { set.seed(1); print(rnorm(2), digits = 17); system("echo from a child") }
if (case == "forks") unlist(parallel::mclapply(1:2, sqrt, mc.cores = 2))
if (case == "quits") { .Last <- function() cat("last"); closeAllConnections(); base::q("no", 3) }
if (case == "stops") stop("no good")
if (case == "fails") log(-1:1)[[7 + "a"]]
if (case == "masks") print <- function(...) cat("not for what prints itself")
if (case == "last_fails") .Last <- function() stop("at the very end")
if (case == "warns") as.numeric("a")
if (length(warnings())) quit(status = 4)
if (case == "draws") cat(runif(1))
if (case == "goes_on") { options(error = expression(NULL)); stop("and yet") }
if (case == "killed") tools::pskill(Sys.getpid(), tools::SIGKILL)
"the end"
"""


def rscript(case):
    return ["Rscript", "a script.R", case, "an argument", "", "é"]


@pytest.fixture(scope="module")
def r_server(tmp_path_factory):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    folder = lay(tmp_path_factory.mktemp("r"), {"a script.R": R_SCRIPT})
    place = Place(folder, os.environ | {"TMPDIR": str(folder)}, folder / "stdout", folder / "stderr")
    with serving([call_of(rscript(""))], place) as warm:
        yield warm


@pytest.mark.parametrize("case", ["identity", "seeded", "forks", "quits", "stops", "fails", "masks", "last_fails"])
def test_warm_r_equals_cold_every_time(r_server, case):
    place = replace(r_server.place, stdout=r_server.place.cwd / "stdout", stderr=r_server.place.cwd / "stderr")
    cold = traces(Supervisor().run(rscript(case), place, 60), place)
    assert [warm_traces(r_server, call_of(rscript(case))) for _ in range(2)] == [cold, cold]


def test_an_r_script_sees_the_warnings_of_its_earlier_lines(r_server):
    code, _, stderr, _ = warm_traces(r_server, call_of(rscript("warns")))
    assert code == 4
    assert "NAs introduced by coercion" in stderr


def test_an_r_script_that_was_written_anew_is_declined(r_server):
    assert warm_traces(r_server, call_of(rscript("quits")))[0] == 3
    script = r_server.place.cwd / "a script.R"
    script.write_text("quit(status = 5)")
    declined = r_server.run(call_of(rscript("quits")), 60, patience=60)
    script.write_text(R_SCRIPT)
    assert declined is None
    assert warm_traces(r_server, call_of(rscript("quits")))[0] == 3


def test_each_r_run_has_fresh_random_numbers(r_server):
    assert warm_traces(r_server, call_of(rscript("draws"))) != warm_traces(r_server, call_of(rscript("draws")))


@pytest.mark.parametrize("case", ["goes_on", "killed"])
def test_an_r_run_that_ends_in_an_unknown_way_does_not_count(r_server, case):
    with pytest.raises(Spoiled):
        r_server.run(call_of(rscript(case)), 60, patience=60)
