import os
import subprocess
import sys

import pytest

from truelift.documents import read_yaml

COMMAND = [sys.executable, "-m", "truelift", "init", "t.csv"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "t.csv").write_text("arm,spend,viewport\nold,1,s\nold,2,m\nnew,3,s\nnew,4,m\n")
    return tmp_path


def at_a_terminal(folder, typed, *flags):
    """The exit code, with `typed` waiting on a terminal's input."""
    ours, theirs = pytest.importorskip("pty", reason="no terminals to open here").openpty()
    try:
        os.write(ours, typed)
        return subprocess.run([*COMMAND, *flags], cwd=folder, stdin=theirs, stderr=theirs, timeout=120).returncode
    finally:
        os.close(ours)
        os.close(theirs)


def test_asks_at_a_terminal(folder):
    assert at_a_terminal(folder, b"\nold\n\n\nspend\n\nnone\n") == 0
    spec = read_yaml(folder / "experiment.yaml")
    assert (spec["control"], spec["metrics"]["spend"]["better"], spec.get("segments")) == ("old", "lower", None)


@pytest.mark.parametrize(("typed", "flags"), [(b"\n\x04", []), (b"\nold\n", ["--yes"])], ids=["Ctrl-D", "--yes"])
def test_no_answer_writes_nothing(folder, typed, flags):
    assert at_a_terminal(folder, typed, *flags) == 2
    assert not (folder / "experiment.yaml").exists()


def test_never_waits_on_a_pipe(folder):
    with subprocess.Popen(COMMAND, cwd=folder, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.wait(timeout=120) == 2
        assert "Answer with --control" in process.stderr.read()
