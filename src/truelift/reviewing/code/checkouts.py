"""The files of some checkouts that are the product's own source, and a quick search through them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from truelift.errors import TrueliftError
from truelift.files import expanded
from truelift.reviewing.code.languages import BY_SUFFIX, SETTINGS, Language

MAX_FILES = 1_000_000
MAX_FILE_BYTES = 2_000_000
_FIRST_READ_BYTES = 65_536
_BYTES_KEPT = 500_000_000  # the rest is read again for each search
_LONGEST_LINES = 500  # on average, in a file that a person wrote
_NOT_THE_PRODUCT = re.compile(
    r"\..*|node_modules|bower_components|vendor|vendored|third[_-]?party|Pods|Carthage|site-packages|venv|DerivedData"
    r"|__\w+__|(?i:(?:unit|integration|e2e|ui)?[_-]?tests?|specs?|e2e|cypress|testdata|fixtures|mocks|generated)"
    r"|[A-Za-z]+Tests|(?:android|common|jvm|ios|shared)\w*Test|test(?:Debug|Release|Fixtures)|test_driver|storybook-static"
)
# Under a source folder these are ordinary names.
_BUILT = re.compile(r"build|dist|out|target|coverage|tmp")
_SOURCE_ROOTS = frozenset({"src", "lib", "Sources", "pages", "features"})
_TEST_OR_BUILT_FILE = re.compile(
    r"(?:^test_.*|^tests?|^conftest|[._-](?:test|spec)|\.(?:stories|cy|e2e|min|bundle|chunk|d|mocks?)"
    r"|\w(?:Tests?|Spec)|[-.]lock)\.\w+$"
)
# AbTest.kt and ab_test.rb are about experiments. Go takes every _test.go for a test.
_ABOUT_EXPERIMENTS = re.compile(r"(?i)(?:^|[._-])(?:a_?b|split)[_-]?tests?(?:\.(?!go$)\w+)?$")
_SUBMODULE_PATH = re.compile(rb'^[ \t]*path[ \t]*=[ \t]*"?(.+?)"?[ \t\r]*$', re.MULTILINE)


@dataclass(eq=False, slots=True)
class File:
    checkout: str
    root: str
    path: str  # from the root, with /
    language: Language
    kept: bytes | None = None

    @property
    def content(self) -> bytes:
        return _read(f"{self.root}/{self.path}") if self.kept is None else self.kept

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def stem(self) -> str:
        return self.path.rpartition("/")[2].partition(".")[0]


class Checkouts:
    def __init__(self, folders: Sequence[str | os.PathLike[str]]) -> None:
        self.unread: list[str] = []
        self.files: list[File] = []
        self._kept = 0
        roots = list(dict.fromkeys(map(_root, folders)))
        roots = [root for root in roots if not any(_is_scanned_with(root, other) for other in roots)]
        self.names = _names(roots)
        for name, root in zip(self.names, roots, strict=True):
            self._walk(name, str(root))

    def _walk(self, checkout: str, root: str) -> None:
        """Links are not followed, so nothing outside the checkout is read."""
        pending, submodules = [""], set[str]()
        while pending:
            folder = pending.pop()
            entries = self._entries(checkout, root, folder)
            if any(entry.name == ".gitmodules" and entry.is_file(follow_symlinks=False) for entry in entries):
                found = self._submodules(checkout, root, folder)
                pending += [f"{path}/" for path in found]
                submodules |= set(found)
            if any(entry.name == "pyvenv.cfg" for entry in entries):
                continue
            for entry in entries:
                path = folder + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    self._add(checkout, root, path, entry)
                elif path not in submodules and _is_product(folder, entry.name):
                    pending.append(f"{path}/")

    def _entries(self, checkout: str, root: str, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                return sorted(entries, key=lambda entry: entry.name)
        except OSError as error:
            self.unread.append(printable(f"{checkout}/{folder} cannot be read ({error.strerror})"))
            return []

    def _submodules(self, checkout: str, root: str, folder: str) -> list[str]:
        """Those that are checked out. Wherever one lies, even under vendor, the team may well have written it."""
        found = []
        for written in dict.fromkeys(_SUBMODULE_PATH.findall(_read(f"{root}/{folder}.gitmodules"))):
            path = folder + os.fsdecode(written).strip("/").removeprefix("./")
            place = f"{root}/{path}"
            if "\0" in path or os.path.realpath(place) != place:
                continue
            if Path(place).is_dir() and any(entry.name != ".git" for entry in self._entries(checkout, root, path)):
                found.append(path)
            else:
                advice = "run `git submodule update --init --recursive`"
                self.unread.append(printable(f"the submodule {checkout}/{path} is not checked out ({advice})"))
        return found

    def _add(self, checkout: str, root: str, path: str, entry: os.DirEntry[str]) -> None:
        language = BY_SUFFIX.get(entry.name.rpartition(".")[2])
        if not language or not entry.is_file(follow_symlinks=False) or not _is_source(entry.name):
            return
        if len(self.files) == MAX_FILES:
            raise TrueliftError(f"{root} is past the limit of {MAX_FILES:,} source files. Name folders inside it.")
        try:
            content = _read(entry.path)
        except OSError as error:
            self.unread.append(printable(f"{checkout}/{path} cannot be read ({error.strerror})"))
            return
        if len(content) > _LONGEST_LINES * (content.count(b"\n", 0, 100_000) * (1 + len(content) // 100_000) + 4):
            return  # minified
        if len(content) <= MAX_FILE_BYTES:
            self._kept += len(content)
            self.files.append(File(checkout, root, path, language, content if self._kept < _BYTES_KEPT else None))
        elif language is not SETTINGS:
            self.unread.append(printable(f"{checkout}/{path} is past the limit of {MAX_FILE_BYTES:,} bytes"))


def holding(text: str, files: Iterable[File]) -> Iterator[File]:
    needle = text.encode(errors="replace")
    return (file for file in files if needle in file.content)


def printable(path: str) -> str:
    """A file's name need not be UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def _read(path: str) -> bytes:
    """With bare system calls, since a file object for each of 100,000 files costs more than reading them."""
    file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        content = os.read(file, _FIRST_READ_BYTES)
        if len(content) == _FIRST_READ_BYTES:
            content += os.read(file, MAX_FILE_BYTES)
    finally:
        os.close(file)
    is_utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    return content.decode("utf-16", errors="replace").encode() if is_utf16 else content


def _root(folder: str | os.PathLike[str]) -> Path:
    root = expanded(folder)
    if not root.is_dir():
        raise TrueliftError(f"{folder} is not a folder. Give the folder of a checkout.")
    return root.resolve()


def _is_scanned_with(root: Path, other: Path) -> bool:
    steps = root.relative_to(other).parts if other in root.parents else ()
    return bool(steps) and all(_is_product("/".join(steps[:index]), step) for index, step in enumerate(steps))


def _names(roots: list[Path]) -> list[str]:
    """The last parts of each path, as few as tell them apart."""

    def name(root: Path, length: int = 1) -> str:
        is_shared = any(other != root and other.parts[-length:] == root.parts[-length:] for other in roots)
        return name(root, length + 1) if is_shared else printable("/".join(root.parts[-length:]))

    return list(map(name, roots))


def _is_product(parent: str, name: str) -> bool:
    if _BUILT.fullmatch(name):
        return not _SOURCE_ROOTS.isdisjoint(parent.split("/"))
    return not _NOT_THE_PRODUCT.fullmatch(name) or bool(_ABOUT_EXPERIMENTS.search(name))


def _is_source(name: str) -> bool:
    return not _TEST_OR_BUILT_FILE.search(name) or bool(_ABOUT_EXPERIMENTS.search(name))
