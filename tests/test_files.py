import threading

import pytest

from truelift.errors import TrueliftError
from truelift.files import expanded, locked, read_text, staged, write_files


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
