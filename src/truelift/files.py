"""Reading and writing files so that a failure loses nothing."""

import io
import os
import re
import sys
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from truelift.cancelling import raise_if_cancelled
from truelift.console import progress
from truelift.errors import DISK_IS_FULL, TrueliftError, quoted

Loaded = TypeVar("Loaded")

_DRAFT = ".draft."
_SECONDS_TO_LOCK = 10  # a folder younger than this may be one whose maker is about to lock it

_folders_held: ContextVar[frozenset[Path]] = ContextVar("folders_held", default=frozenset())


def expanded(path: str | os.PathLike[str]) -> Path:
    """With a leading `~` as the home folder. Unlike Path.expanduser, it takes `~old.csv` for a file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def as_argument(path: str | Path) -> str:
    """A path as a word of a command, where a leading dash would make it an option."""
    return re.sub("^-", "./-", str(path))


def folder_name(name: str) -> str:
    """A user's name as one safe part of a path."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80] or "experiment"


def read_text(path: Path, *, max_bytes: int) -> str:
    """The text of a UTF-8 file, refusing one larger than `max_bytes`."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            content = file.read(size + 1) if size <= max_bytes else b""  # asking for the limit allocates it all
            if len(content) > size:  # a pipe has no size to go by
                content += file.read(max_bytes - size)
        if max(size, len(content)) > max_bytes:
            raise TrueliftError(f"{path} is larger than the limit of {max_bytes:,} bytes. Check the path.")
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except FileNotFoundError:
        raise TrueliftError(f"{path} does not exist. Check the path.") from None
    except UnicodeDecodeError:
        raise TrueliftError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise TrueliftError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise TrueliftError(f"{quoted(path)} is not a path. Check it.") from None


def require_apart(out: Path, *inputs: Path | None) -> None:
    """Refuse an output that is one of the command's own inputs."""
    for given in inputs:
        if given and given.exists() and out.exists() and out.samefile(given):
            raise TrueliftError(f"--out would replace {given}, which this command reads. Choose another name.")


def until_changed(load: Callable[[Path], Loaded]) -> Callable[[Path], Loaded]:
    """`load`, which keeps what it made of its last file until that file changes. Callers share the value."""
    kept = lru_cache(maxsize=1)(lambda path, *_stamp: load(path))

    def loaded(path: Path) -> Loaded:
        try:
            stamp = _stamp(path)
        except (OSError, ValueError):  # which `load` puts into words
            return load(path)
        return kept(path, *stamp)

    return loaded


def _stamp(path: Path) -> tuple[int, ...]:
    """With a checksum, since two writes may fall in one tick of a file system's clock."""
    seen, checksum = path.stat(), 0
    if path.is_file():
        with path.open("rb") as opened:
            while block := opened.read(2**20):
                checksum = zlib.crc32(block, checksum)
    return seen.st_dev, seen.st_ino, seen.st_ctime_ns, seen.st_mtime_ns, seen.st_size, checksum


@contextmanager
def staged(*paths: Path, derived: Collection[Path] = ()) -> Iterator[list[Path]]:
    """Yield a temporary name for each path. Only when the block succeeds do they replace the real files.

    `derived` files show what the others hold. They go before anything is replaced, and those among `paths` come
    back last, so that not even a kill between two renames leaves an old one beside a new source.
    """
    drafts = {path: path.with_name(f".{os.urandom(4).hex()}{_DRAFT}{path.name}") for path in paths}
    with ExitStack() as stack:
        try:
            for folder in sorted({path.parent.resolve() for path in paths}):  # in one order, against deadlock
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(alone_in(folder))
            for path in paths:
                if path.is_dir():  # found now, or its rename would fail after the others had gone through
                    raise TrueliftError(f"Cannot write {path}: it is a folder. Move it or write elsewhere.")
            yield list(drafts.values())
            _put_in_place(drafts, derived)
        except OSError as error:
            raise _unwritable(paths[0].parent, error) from None
        finally:
            for draft in filter(os.path.exists, drafts.values()):
                draft.unlink()


def _put_in_place(drafts: dict[Path, Path], derived: Collection[Path]) -> None:
    for path in derived:
        path.unlink(missing_ok=True)
    for path in sorted(drafts, key=derived.__contains__):
        drafts[path].replace(path)


def write_files(contents: Mapping[Path, str], *, derived: Collection[Path] = ()) -> None:
    """Write text files as UTF-8: all of them, or none. For `derived`, see `staged`."""
    with staged(*contents, derived=derived) as drafts:
        for draft, text in zip(drafts, contents.values(), strict=True):
            # A file name that is not UTF-8 reaches us as lone surrogates.
            with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Keep other writers out of a folder, and clear away the drafts of any that were killed in it."""
    folder, held = folder.resolve(), _folders_held.get()
    if folder in held:
        yield
        return
    with ExitStack() as stack:
        if _hold(folder, stack, wait=True):
            for draft in folder.glob(f".{'[0-9a-f]' * 8}{_DRAFT}*"):
                with suppress(OSError):
                    draft.unlink()
        stack.callback(_folders_held.reset, _folders_held.set(held | {folder}))
        yield


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. One that a killed run left behind, with copies of its data, goes when the next is made."""
    import platform
    import shutil
    import tempfile
    import zlib

    prefix = f"truelift-scratch-{zlib.crc32(platform.node().encode()):x}-"  # a lock says nothing to another machine
    with ExitStack() as stack:
        for other in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
            with ExitStack() as lock, suppress(OSError):
                if time.time() - other.stat().st_mtime > _SECONDS_TO_LOCK and _hold(other, lock, wait=False):
                    shutil.rmtree(other)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=prefix))).resolve()
        _hold(folder, stack, wait=True)
        (folder / "work").mkdir()  # a writer locks its folder, and would wait for ever on this one
        yield folder / "work"


def _hold(folder: Path, stack: ExitStack, *, wait: bool) -> bool:
    """Lock the folder itself, which leaves no file in it, until the stack closes or the process dies.

    False if it is another's, or where folders cannot be locked: on Windows and some network drives.
    """
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, handle)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not wait:
                return False
            with progress(f"Waiting for another command that writes to {folder}"):
                fcntl.flock(handle, fcntl.LOCK_EX)
    except OSError:
        return False
    return True


def _unwritable(folder: Path, error: OSError) -> TrueliftError:
    fix = "Free some space, or choose" if error.errno in DISK_IS_FULL else "Choose"
    return TrueliftError(f"Cannot write to {folder}: {error.strerror}. {fix} another folder.")


@contextmanager
def locked(path: Path, *, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold the lock file at `path`, waiting for any other process that has it. A dead process holds none."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=2)
        except Timeout:
            on_wait()
            while not lock.is_locked:
                raise_if_cancelled()
                with suppress(Timeout):
                    lock.acquire(timeout=0.2)
    except OSError as error:
        raise _unwritable(path.parent, error) from None
    try:
        yield
    finally:
        lock.release()
