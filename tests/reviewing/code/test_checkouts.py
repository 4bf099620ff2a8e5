import os

import pytest

from tests.reviewing import sample_repo
from truelift.errors import TrueliftError
from truelift.reviewing.code import checkouts
from truelift.reviewing.code.checkouts import Checkouts, holding

KEPT = "src/build/a.ts ab_tests/a.py AbTest.kt lib/ab_test.rb contest.py latest/a.go Contests/A.swift Latest.kt"
LEFT_OUT = (
    "tests/a.py test_a.py a_test.go ab_test.go a.spec.ts a.test.tsx a.stories.tsx spec/a.rb src/androidTest/A.kt "
    "AppUITests/A.swift ATest.java __tests__/a.js node_modules/a/a.js vendor/a.go Pods/A.swift .venv/a.py dist/a.js "
    "app/build/A.java .next/a.js a.min.js a.d.ts README.md package-lock.json env/pyvenv.cfg env/lib/a.py"
)


def paths(found):
    return sorted(file.path for file in found.files)


def test_only_the_products_own_source_is_read(tmp_path):
    files = {f"app/{name}": "x" for name in f"{KEPT} {LEFT_OUT}".split()} | {"app/packed.js": "x();" * 2000}
    assert paths(Checkouts([sample_repo.write(tmp_path, files)["app"]])) == sorted(KEPT.split())


def test_submodules(tmp_path):
    modules = "".join(f'[submodule "m"]\n\tpath = {path}\n' for path in ("vendor/ours", "empty", "absent", "../other"))
    files = {"app/.gitmodules": modules, "app/vendor/ours/a.py": "", "app/vendor/theirs/a.py": "", "other/a.py": ""}
    files |= {"app/empty/.git": "gitdir: ..", "app/vendor/ours/.gitmodules": "path = inner"}
    found = Checkouts([sample_repo.write(tmp_path, files)["app"]])
    assert paths(found) == ["vendor/ours/a.py"]
    assert [note.split()[2] for note in found.unread] == ["app/empty", "app/absent", "app/vendor/ours/inner"]


def test_links_and_pipes_are_left_alone(tmp_path):
    app = sample_repo.write(tmp_path, {"app/a.py": "", "other/b.py": ""})["app"]
    (app / "loop").symlink_to(app)
    (app / "b.py").symlink_to(tmp_path / "other/b.py")
    os.mkfifo(app / "pipe.py")
    assert paths(Checkouts([app])) == ["a.py"]


def test_each_checkout_is_read_once_under_a_name_of_its_own(tmp_path):
    sample_repo.write(tmp_path, {"one/app/ios/a.py": "", "two/app/a.py": ""})
    found = Checkouts([tmp_path / name for name in ("one/app", "two/app", "one/app/ios", "two/../two/app")])
    assert (found.names, len(found.files)) == (["one/app", "two/app"], 2)


def test_limits(tmp_path, monkeypatch):
    app = sample_repo.write(tmp_path, {"app/a.py": "name", "app/b.py": "other", "app/large.py": "x\n" * 99})["app"]
    monkeypatch.setattr(checkouts, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(checkouts, "_BYTES_KEPT", 0)
    found = Checkouts([app])
    assert [file.path for file in holding("name", found.files)] == ["a.py"]
    assert found.unread == ["app/large.py is past the limit of 100 bytes"]
    monkeypatch.setattr(checkouts, "MAX_FILES", 1)
    with pytest.raises(TrueliftError, match="past the limit of 1 source files"):
        Checkouts([app])


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(TrueliftError, match="is not a folder"):
        Checkouts([tmp_path / "absent"])
