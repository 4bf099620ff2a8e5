"""Reading and writing files so that a failure loses nothing."""

import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from truelift.errors import TrueliftError


def expanded(path: str | os.PathLike[str]) -> Path:
    """With a leading `~` as the home folder. Unlike Path.expanduser, it takes `~old.csv` for a file's name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def folder_name(name: str) -> str:
    """A user's name as one safe part of a path."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80] or "experiment"


def read_text(path: Path, *, max_bytes: int) -> str:
    """The text of a UTF-8 file, refusing one larger than `max_bytes`."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            content = file.read(max_bytes + 1) if size <= max_bytes else b""  # a pipe has no size to go by
        if max(size, len(content)) > max_bytes:
            raise TrueliftError(f"{path} is larger than the limit of {max_bytes:,} bytes. Check the path.")
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except FileNotFoundError:
        raise TrueliftError(f"{path} does not exist. Check the path.") from None
    except UnicodeDecodeError:
        raise TrueliftError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise TrueliftError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def staged(*paths: Path) -> Iterator[list[Path]]:
    """Yield a temporary name for each path. Only when the block succeeds do they replace the real files."""
    drafts = [path.with_name(f".{os.urandom(4).hex()}.{path.name}") for path in paths]
    try:
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():  # found now, or its rename would fail after the others had gone through
                raise TrueliftError(f"Cannot write {path}: it is a folder. Move it or write elsewhere.")
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            draft.replace(path)
    except OSError as error:
        raise TrueliftError(f"Cannot write to {paths[0].parent}: {error.strerror}. Choose another folder.") from None
    finally:
        for draft in filter(os.path.exists, drafts):
            draft.unlink()


def write_files(contents: Mapping[Path, str]) -> None:
    """Write text files as UTF-8: all of them, or none."""
    with staged(*contents) as drafts:
        for draft, text in zip(drafts, contents.values(), strict=True):
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())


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
            lock.acquire()
    except OSError as error:
        raise TrueliftError(f"Cannot write to {path.parent}: {error.strerror}. Choose another folder.") from None
    try:
        yield
    finally:
        lock.release()
