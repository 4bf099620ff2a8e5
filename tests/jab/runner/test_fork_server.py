"""A warm run must do what a cold process does. The cold process is the oracle."""

import gzip
import os
import sys

import pytest

from tests.jab.projects import eventually, has_ended, lay
from truelift.jab.runner.processes import Place, Supervisor
from truelift.jab.runner.warm import WarmPython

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
    "syntax_error": "def (",
    "killed": "import os\nos.kill(os.getpid(), 9)",
}
OTHERS = {
    "helper.py": "print('imported')\ncalls = []",
    "draws.py": "import random, numpy.random\nprint(random.random(), numpy.random.rand())",
    "hangs.py": "import subprocess, time\nprint(subprocess.Popen(['sleep', '60']).pid, flush=True)\ntime.sleep(60)",
    "shadowed/json.py": "",
    "shadowed/main.py": "import json",
}


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    folder = lay(tmp_path_factory.mktemp("scripts"), {f"s_{name}.py": code for name, code in SCRIPTS.items()} | OTHERS)
    return Place(folder, os.environ | {"OPENBLAS_NUM_THREADS": "1"}, folder / "stdout", folder / "stderr")


@pytest.fixture(scope="module")
def server(place):
    scripts = [*(f"s_{name}.py" for name in SCRIPTS), "draws.py", "hangs.py", "shadowed/main.py"]
    warm = WarmPython(sys.executable, scripts, place, Supervisor())
    yield warm
    warm.close()


def traces(ended, place):
    out = place.cwd / "out"
    written = out.read_bytes() if out.exists() else None
    out.unlink(missing_ok=True)
    if written and written.startswith(b"\x1f\x8b"):  # a flush changes the packing, and not the content
        written = gzip.decompress(written)
    return ended.code, place.stdout.read_text(), place.stderr.read_text(), written


@pytest.mark.parametrize("name", SCRIPTS)
def test_warm_equals_cold_every_time(server, place, name):
    argv = [f"s_{name}.py", "an argument"]
    cold = traces(Supervisor().run([sys.executable, *argv], place, 60), place)
    assert [traces(server.run(argv, place, 60, patience=60), place) for _ in range(2)] == [cold, cold]


def test_each_run_has_fresh_random_numbers(server, place):
    first, second = (traces(server.run(["draws.py"], place, 60, patience=60), place)[1].split() for _ in range(2))
    assert len({*first, *second}) == 4


def test_a_timeout_ends_the_script_and_its_children_but_not_the_server(server, place):
    assert server.run(["hangs.py"], place, 1.5, patience=60).timed_out
    child = int(place.stdout.read_text())
    assert eventually(lambda: has_ended(child))
    assert server.run(["s_exit_3.py"], place, 60, patience=60).code == 3


def test_a_script_beside_a_namesake_of_a_loaded_module_is_declined(server, place):
    assert server.run(["shadowed/main.py"], place, 60, patience=60) is None


def test_an_interpreter_without_fork_declines(tmp_path, place):
    env = place.env | {"PYTHONPATH": str(lay(tmp_path, {"sitecustomize.py": "import os\ndel os.fork"}))}
    warm = WarmPython(sys.executable, ["s_exit_3.py"], Place(place.cwd, env, place.stdout, place.stderr), Supervisor())
    assert warm.run(["s_exit_3.py"], place, 60, patience=60) is None
    warm.close()
