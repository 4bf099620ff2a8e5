"""Which files make up a pipeline, and a hash of them that survives a move or a clone."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from truelift.jab.runner.mirror import holds_no_source

_SOURCE_SUFFIX = re.compile(
    r"\.(py|r|rmd|qmd|sh|bash|awk|jl|sql|pl|rb|js|ts|m|do|sas|stan|c|h|cpp|rs|go|java|scala|smk|nf"
    r"|yaml|yml|toml|ini|cfg)",
    re.IGNORECASE,
)
_MOST_FILES = 50_000
_FILES_REMEMBERED = 32  # the stock checkers share their library
_BYTES_READ = 4_000_000
_WORD = re.compile(r"[\w./+-]+")
_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from[ \t]+|import[ \t]+)([\w.]+(?:[ \t]*,[ \t]*[\w.]+)*)", re.MULTILINE)
_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']""")


def pipeline_files(declaration: Path, outputs: Collection[str]) -> set[Path]:
    """All source files in the pipeline's folder, and any other file or folder that one of them names.

    A data file that nothing names, such as a saved report, is no part of the pipeline.
    """
    folder = declaration.parent
    everything = list(islice(files_under(folder), _MOST_FILES))
    found = {declaration, *filter(is_source, everything)}
    unread = list(found)
    mentions: set[str] = set()
    while unread:
        file = unread.pop()
        names = _mentions(_sample(file)) - mentions - set(outputs)
        mentions |= names
        for named in _named_files(names, {folder, file.parent}) - found:
            # A script outside the folder brings its neighbours, which it may import.
            added = {named, *filter(is_source, named.parent.iterdir())} - found if is_source(named) else {named}
            found |= added
            unread += filter(is_source, added)
    parts = {part for mention in mentions for part in mention.split("/")}
    return found | {file for file in everything if not parts.isdisjoint(file.relative_to(folder).parts)}


def script_files(script: Path) -> set[Path]:
    """A script, the modules and packages beside it that it imports, and the files that it names."""
    found, unread = {script}, {script}
    while unread:
        contents = [(file.parent, _sample(file)) for file in unread]
        modules = {name for _, content in contents for name in _imports(content)}
        added: set[Path] = set()
        for folder in {folder for folder, _ in contents}:
            texts = [content for home, content in contents if home == folder]
            names = {f"{name}.py" for name in set().union(*map(_imports, texts))}.union(*map(_mentions, texts))
            added |= _named_files(names, {script.parent, folder})
        packages = filter(os.path.isdir, _candidates(modules, script.parent))
        added |= {module for package in packages for module in files_under(package) if module.suffix == ".py"}
        unread = set(filter(is_source, added - found))
        found |= added
    return found


def files_under(folder: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__pycache__")) and not holds_no_source(Path(place, name))
        )
        yield from filter(os.path.isfile, (Path(place, name) for name in sorted(names)))


def is_source(file: Path) -> bool:
    is_script = not file.suffix and os.access(file, os.X_OK)
    return bool(_SOURCE_SUFFIX.fullmatch(file.suffix) or is_script) and file.is_file()


def hash_of(files: Iterable[Path], *more: str) -> str:
    """A hash of the files' names and contents, wherever they are."""
    described = sorted(f"{file.name!r} {hashlib.sha256(_sample(file)).hexdigest()}" for file in files)
    return hashlib.sha256(ascii([described, more]).encode()).hexdigest()[:16]


def _sample(file: Path) -> bytes:
    """A file's content. Of a very large one: its start, its end and its size."""
    try:
        with file.open("rb") as opened:
            if (size := os.fstat(opened.fileno()).st_size) <= _BYTES_READ:
                return opened.read(size)
            start = opened.read(_BYTES_READ)
            opened.seek(max(len(start), size - _BYTES_READ))
            return start + opened.read() + str(size).encode()
    except OSError:
        return b"\0unreadable"


@lru_cache(_FILES_REMEMBERED)
def _imports(content: bytes) -> frozenset[str]:
    lines = _IMPORT.findall(content.decode(errors="replace"))
    return frozenset(re.findall(r"\w+", " ".join(lines)))


@lru_cache(_FILES_REMEMBERED)
def _mentions(content: bytes) -> frozenset[str]:
    """Whatever in a file might be a path."""
    text = content.decode(errors="replace").replace("{pipeline_dir}/", "./")
    if "\0" in text:
        return frozenset()
    return frozenset([*(word for word in _WORD.findall(text) if "." in word or "/" in word), *_QUOTED.findall(text)])


def _named_files(names: Iterable[str], folders: Collection[Path]) -> set[Path]:
    wanted = frozenset(names)
    return {path for folder in folders for path in _candidates(wanted, folder) if os.path.isfile(path)}  # noqa: PTH113


def _candidates(names: Iterable[str], folder: Path) -> list[Path]:
    """The paths that may exist. There are thousands of names, and nearly none is a file's."""
    try:
        entries = frozenset(os.listdir(folder))  # noqa: PTH208
    except OSError:
        entries = frozenset()
    return _likely_paths(frozenset(names), folder, entries)


@lru_cache(_FILES_REMEMBERED)
def _likely_paths(names: frozenset[str], folder: Path, entries: frozenset[str]) -> list[Path]:
    # A file system may ignore case, and spell an accent in its own way.
    starts = {"", ".", *map(str.lower, entries)}
    likely = (name for name in names if name.partition("/")[0].lower() in starts or ".." in name or not name.isascii())
    # By absolute path, only source counts: the rest is the system's, or scratch.
    wanted = (name for name in likely if not name.startswith("/") or _SOURCE_SUFFIX.fullmatch(Path(name).suffix))
    return [Path(os.path.normpath(folder / name)) for name in wanted]
