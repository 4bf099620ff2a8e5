"""A private copy of the pipeline's folder, so that runs neither meet nor change the user's files."""

import os
import re
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

MAX_ENTRIES = 2_000
MAX_BYTES = 64 * 2**20
WORK_MARK = ".truelift-work"
"""Marks a folder that holds the outputs of a run."""
_INSTALLED = {".git", "node_modules", "renv", "site-packages"}
_MARKS_OF_NO_SOURCE = ("pyvenv.cfg", "conda-meta", "history/state.json", WORK_MARK)

_Signature = tuple[int, int, int]


def holds_no_source(folder: Path) -> bool:
    """Whether this is an environment, a repository's store, a skill folder or a run's outputs."""
    return folder.name in _INSTALLED or any(map(os.path.exists, map(folder.joinpath, _MARKS_OF_NO_SOURCE)))


def remove(path: Path) -> None:
    """Remove a file, a link or a whole folder, also one that a stage made read-only."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(0o700)
        for child in path.iterdir():
            remove(child)
        path.rmdir()


@dataclass
class Inventory:
    """What is in the pipeline's folder, by the way it gets into a mirror. Paths are relative."""

    root: Path
    folders: list[Path] = field(default_factory=list)
    copied: list[Path] = field(default_factory=list)
    linked: list[Path] = field(default_factory=list)
    bulky: list[Path] = field(default_factory=list)
    """Too large to copy. They stay out unless needed, since a write through a link would ruin them."""

    @classmethod
    def of(cls, root: Path, scratch: Path) -> "Inventory":
        found, waiting = cls(root), deque([Path()])
        sizes: dict[Path, int] = {}
        while waiting:
            folder = waiting.popleft()
            entries = [entry for entry in _entries(root / folder) if entry.name != "__pycache__"]
            is_crowded = len(sizes) + len(found.folders) + len(entries) > MAX_ENTRIES
            if folder.parts and (is_crowded or holds_no_source(root / folder)):
                found.linked.append(folder)
                continue
            found.folders.append(folder)
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    waiting += [folder / entry.name] if Path(entry) != scratch else []
                elif entry.is_file(follow_symlinks=False) and os.access(entry, os.R_OK):
                    sizes[folder / entry.name] = entry.stat().st_size
                else:
                    found.linked.append(folder / entry.name)
        total = 0
        for file in sorted(sizes, key=sizes.__getitem__):
            total += sizes[file]
            (found.copied if total <= MAX_BYTES else found.bulky).append(file)
        return found


class Mirror:
    def __init__(self, inventory: Inventory, home: Path) -> None:
        self._inventory = inventory
        self.path = _mirror_parents(inventory.root, home)
        self._fill()

    def restore(self) -> list[str]:
        """Undo whatever a run did here, and say which paths it had written."""
        intact, written = 0, []
        for entry in self._walk(self.path):
            if self._signatures.get(entry.path) == _signature(entry):
                intact += 1
                continue
            written.append(Path(entry).relative_to(self.path).as_posix())
            remove(Path(entry))
        if intact < len(self._signatures):
            self._fill()
        return written

    def link_bulky_files(self) -> None:
        self._inventory.linked += self._inventory.bulky
        self._inventory.bulky = []
        self._fill()

    def _fill(self) -> None:
        source = self._inventory
        for folder in source.folders:
            (self.path / folder).mkdir(exist_ok=True)
        for files, bring in ((source.copied, shutil.copy2), (source.linked, os.symlink)):
            for file in files:
                if not os.path.lexists(self.path / file):
                    with suppress(FileNotFoundError):  # deleted since the inventory
                        bring(source.root / file, self.path / file)
        self._signatures: dict[str, _Signature] = {entry.path: _signature(entry) for entry in self._walk(self.path)}

    def _walk(self, folder: Path | str) -> Iterator[os.DirEntry[str]]:
        for entry in _entries(folder):
            if entry.name != "__pycache__":
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    yield from self._walk(entry.path)


def _mirror_parents(root: Path, home: Path) -> Path:
    """Stand-ins for the folders above `root`, so that `../lookup.csv` is found. They need no quoting."""
    real, mirrored = Path(root.anchor), home
    mirrored.mkdir(parents=True)
    for name in root.parts[1:]:
        plain = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
        while plain != name and os.path.lexists(real / plain):
            plain += "_"
        (mirrored / plain).mkdir()
        with suppress(OSError), os.scandir(real) as neighbours:
            for entry in islice(neighbours, MAX_ENTRIES):
                if entry.name != plain:
                    (mirrored / entry.name).symlink_to(plain if entry.name == name else entry.path)
        real, mirrored = real / name, mirrored / plain
    return mirrored


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _signature(entry: os.DirEntry[str]) -> _Signature:
    if entry.is_dir(follow_symlinks=False):
        return (0, 0, 0)
    status = entry.stat(follow_symlinks=False)
    return (status.st_ino, status.st_size, status.st_mtime_ns)
