import os
import subprocess
import sys
import threading
from contextlib import nullcontext
from pathlib import Path

import pytest

from truelift.errors import TrueliftError
from truelift.files import expanded, locked, read_text, scratch_folder, staged, until_changed, write_files


def test_reads_text_as_windows_saves_it(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffé\r\nb".encode())
    assert read_text(tmp_path / "a", max_bytes=8) == "é\nb"


@pytest.mark.parametrize(
    ("content", "words"), [(None, "does not exist"), (b"123456789", "limit of 8 bytes"), (b"\xe9", "not UTF-8")]
)
def test_says_why_a_file_cannot_be_read(tmp_path, content, words):
    if content:
        (tmp_path / "a").write_bytes(content)
    with pytest.raises(TrueliftError, match=words):
        read_text(tmp_path / "a", max_bytes=8)


def test_a_folder_is_not_a_file(tmp_path):
    with pytest.raises(TrueliftError, match="Cannot read"):
        read_text(tmp_path, max_bytes=10**6)


def test_only_a_real_home_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert (expanded("~/a"), str(expanded("~old.csv"))) == (tmp_path / "a", "~old.csv")


def test_writes_all_files_and_their_folders(tmp_path):
    write_files({tmp_path / "new/a": "é\n", tmp_path / "new/b": ""})
    assert {path.name: path.read_bytes() for path in (tmp_path / "new").iterdir()} == {"a": "é\n".encode(), "b": b""}


def test_a_failure_leaves_the_old_files_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()
    with pytest.raises(KeyboardInterrupt), staged(tmp_path / "a") as (draft,):
        draft.write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(TrueliftError, match="is a folder"):
        write_files({tmp_path / "a": "new", tmp_path / "b": "new"})
    with pytest.raises(TrueliftError, match="Cannot write to"):
        write_files({tmp_path / "a/c": "new"})
    assert (tmp_path / "a").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_a_second_holder_waits_for_the_lock_and_says_so(tmp_path):
    waiting, order = threading.Event(), []

    def second():
        with locked(tmp_path / "lock", on_wait=waiting.set):
            order.append("second")

    thread = threading.Thread(target=second)
    with locked(tmp_path / "lock", on_wait=pytest.fail):
        thread.start()
        assert waiting.wait(60)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]


def killed_in(tmp_path, code):
    """Run `code` in a process that ends at `die()` as a kill ends it, with no cleaning up."""
    start = "import os, pathlib; from truelift.files import *; die = lambda: os._exit(9)\n"
    settings = os.environ | {"TMPDIR": str(tmp_path)}
    return subprocess.run([sys.executable, "-c", start + code], cwd=tmp_path, env=settings, check=False).returncode == 9


DIES_AT_A_RENAME = """
renames, replace = iter(range({}, -1, -1)), pathlib.Path.replace
pathlib.Path.replace = lambda draft, path: replace(draft, path) if next(renames) else die()
write_files(dict.fromkeys([Path("page"), Path("source")], "new"), derived=[Path("page")])
"""


@pytest.mark.parametrize(("renames", "left"), [(0, {"source": "old"}), (1, {"source": "new"})])
def test_a_kill_between_renames_mixes_no_runs_and_its_drafts_go_later(tmp_path, renames, left):
    write_files({tmp_path / "page": "old", tmp_path / "source": "old"})
    assert killed_in(tmp_path, DIES_AT_A_RENAME.format(renames))
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == left
    assert list(tmp_path.glob(".*"))
    (tmp_path / ".0123abcd.mine").touch()
    write_files({tmp_path / "other": ""})
    assert sorted(path.name for path in tmp_path.iterdir()) == [".0123abcd.mine", "other", "source"]


def test_a_full_disk_leaves_the_old_files(tmp_path):
    write_files({tmp_path / "a": "old", tmp_path / "b": "old"})
    code = """
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
try:
    write_files({Path("a"): "new", Path("b"): "new" * 100}, derived=[Path("b")])
except TrueliftError as error:
    "Free some space" in str(error) and die()
"""
    assert killed_in(tmp_path, code)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}


def test_a_second_writer_waits_and_leaves_the_first_ones_drafts(tmp_path, monkeypatch):
    waiting = threading.Event()
    monkeypatch.setattr("truelift.files.progress", lambda _: nullcontext(waiting.set()))
    second = threading.Thread(target=write_files, args=[{tmp_path / "a": "second"}])
    with staged(tmp_path / "a", tmp_path / "b") as drafts:
        for draft in drafts:
            draft.write_text("first")
        write_files({tmp_path / "c": "within"})
        second.start()
        assert waiting.wait(60)
    second.join()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "second", "b": "first", "c": "within"}


def test_the_scratch_folder_of_a_killed_run_goes_and_that_of_a_live_one_stays(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with scratch_folder() as live:
        assert killed_in(tmp_path, "with scratch_folder() as folder: (folder / 'rows').touch(); die()")
        assert len(list(tmp_path.iterdir())) == 2
        for folder in tmp_path.iterdir():
            os.utime(folder, (0, 0))
        with scratch_folder() as new:
            assert set(tmp_path.iterdir()) == {live.parent, new.parent}
            write_files({new / "a": ""})  # which must not wait for the lock on the scratch folder
    assert not list(tmp_path.iterdir())


def test_what_was_loaded_is_kept_until_its_file_changes(tmp_path):
    file, load = tmp_path / "a", until_changed(lambda path: [read_text(path, max_bytes=9)])
    for text in ("one", "two", "six"):
        write_files({file: text})
        assert load(file) == [text]
        assert load(file) is load(file)
    file.unlink()
    with pytest.raises(TrueliftError, match="does not exist"):
        load(file)


def test_a_rewrite_within_one_tick_of_the_clock_is_seen(tmp_path, monkeypatch):
    file, load = tmp_path / "a", until_changed(Path.read_text)
    file.write_text("one")
    frozen = file.stat()
    monkeypatch.setattr(Path, "stat", lambda *_, **__: frozen)
    assert load(file) == "one"
    file.write_text("two")
    assert load(file) == "two"
