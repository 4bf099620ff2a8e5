"""Runs Python scripts in forks of one warm interpreter, each as if the interpreter had just started.

This file runs in the user's interpreter, 3.7 or later, so it uses the standard library alone. warm.py describes the
messages. A script is a file, or `-mNAME` for a module.
"""

from __future__ import annotations

import ast
import atexit
import builtins
import gc
import importlib.machinery
import importlib.util
import io
import marshal
import mmap
import os
import re
import sys
import sysconfig
import types
import warnings
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

# Python puts the folder of the file that it runs on the path, unless told not to.
FOLDER_ON_PATH = not (getattr(sys.flags, "safe_path", False) or sys.flags.isolated)
STOCK_LIBRARY = re.compile(r"stock_[0-9a-f]{8}\b")
NOTE_BYTES = 2**20
WARMED: set[str] = set()
SETTINGS_READ: set[str] = set()


def serve(reading: int, writing: int, scripts: list[str]) -> NoReturn:
    requests = os.fdopen(reading, "rb")

    def reply(number: int | None) -> None:
        os.write(writing, b"null\n" if number is None else b"%d\n" % number)

    note_settings_read()
    came_late = mmap.mmap(-1, 1)
    if FOLDER_ON_PATH:
        del sys.path[0]
    for script in scripts:
        names = list(imported_names(script))
        preload(((name, None) for name in names), folder_of(script))
        preload_stock(filter(STOCK_LIBRARY.match, names), folder_of(script))
    served, new_scripts = settle(scripts), set(scripts)
    while True:
        reply(0)
        argv = [os.fsdecode(requests.readline()[:-1]) for _ in range(int(requests.readline()))]
        if argv[0] not in served:
            reply(0)
            continue
        # Libraries import much only when it is used, so each script's first run leaves a note of what it needed.
        note = mmap.mmap(-1, NOTE_BYTES) if argv[0] in new_scripts else None
        new_scripts.discard(argv[0])
        came_late[0] = False
        child = os.fork()
        if child == 0:
            requests.close()
            os.close(writing)
            run_as_main(argv, note, came_late)
        reply(child)
        status = os.waitpid(child, 0)[1]
        code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)
        reply(None if came_late[0] else code)
        if note and note[0]:
            preload(marshal.loads(note[:]), folder_of(argv[0]))
            served = settle(scripts)


def note_settings_read() -> None:
    """Every look at `os.environ` encodes its key."""
    encode = os.environ.encodekey

    def noting(key: str) -> str:
        encoded = encode(key)
        SETTINGS_READ.add(key)
        return encoded

    os.environ.encodekey = noting


def settle(scripts: list[str]) -> list[str]:
    """Get ready to fork, and say which scripts can be served."""
    warm_up()
    flush(sys.stdout, sys.stderr)
    gc.collect()
    gc.freeze()  # the collector leaves these objects alone, so a child does not copy their pages
    return [name for name in scripts if hasattr(os, "fork") and not shadows_a_module(folder_of(name), sys.modules)]


def folder_of(script: str) -> str:
    return str(Path.cwd() if script.startswith("-m") else Path(script).resolve().parent)


def preload(modules: Iterable[tuple[str, str | None]], folder: str) -> None:
    """Import those that are installed, and never the user's own. With a module's file, only that very copy."""
    for name, file in modules:
        with suppress(Exception, SystemExit):
            places = () if name in sys.modules else installed_at(name.partition(".")[0], folder)
            if places and (file is None or file.startswith(places)):
                importlib.import_module(name)


def preload_stock(names: Iterable[str], folder: str) -> None:
    """The stock checkers' library lies beside them, but it is truelift's own and keeps no state."""
    sys.path.append(folder)
    for name in names:
        with suppress(Exception):
            importlib.import_module(name)
    sys.path.pop()


def imported_names(script: str) -> Iterator[str]:
    try:
        tree = ast.parse(Path(script).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def installed_at(package: str, folder: str) -> tuple[str, ...]:
    """Where a library is. Empty for anything else."""
    found = None if is_in(folder, package) else importlib.util.find_spec(package)
    if found is None:
        return ()
    places = tuple(found.submodule_search_locations or [found.origin or ""])
    standard = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib"))
    is_library = all(place.startswith(standard) or "-packages" + os.sep in place for place in places)
    return places if is_library or package == "truelift" else ()  # truelift is one even when it runs from a checkout


def is_in(folder: str, package: str) -> bool:
    found = importlib.machinery.PathFinder.find_spec(package, [folder])
    return found is not None and found.has_location


def shadows_a_module(folder: str, loaded: Container[str]) -> bool:
    """Whether a new interpreter would find the user's file where this one has already loaded another."""
    names = {entry.name.partition(".")[0] for entry in Path(folder).glob("*") if not STOCK_LIBRARY.match(entry.name)}
    return any(name in loaded and name != "__main__" and is_in(folder, name) for name in names)


def warm_up() -> None:
    """Use the common libraries once, since they import and cache much on first use."""
    new = {name: sys.modules[name] for name in {"numpy", "pandas", "truelift"} - WARMED if name in sys.modules}
    WARMED.update(new)
    numpy, pandas = new.get("numpy"), new.get("pandas")
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")
        if "truelift" in new:
            importlib.import_module("truelift.workflows.analyze").warm_up()
        for _ in range(10):  # enough for the interpreter to specialise the bytecode
            if numpy:
                numpy.linalg.lstsq(numpy.column_stack([numpy.ones(3), [1, 2, 4]]), numpy.ones(3), rcond=None)
                numpy.median(numpy.unique(numpy.ones(3)))
            if pandas:
                frame = pandas.read_csv(io.StringIO("a,b,c\n1,0.5,u\n2,,v\n2,1.5,v\n"))
                frame = frame.dropna().drop_duplicates()
                frame.groupby("c")["b"].mean()
                frame[["a", "b"]].apply(pandas.to_numeric).to_numpy(dtype=float)
                frame.to_csv(os.devnull, index=False)


def run_as_main(argv: list[str], note: mmap.mmap | None, came_late: mmap.mmap) -> NoReturn:
    code = 1
    try:
        loaded = len(sys.modules)
        become_new_process(argv)
        path, settings = list(sys.path), {key: os.environ.get(key) for key in SETTINGS_READ}
        code = run_script(argv[0])
        came_late[0] = would_import_otherwise(path, settings, loaded)
        if note:
            with suppress(Exception):
                note.write(marshal.dumps(list(files_of_modules(loaded))))
        shut_down(loaded)
    finally:
        os._exit(code)


def would_import_otherwise(path: list[str], settings: dict[str, str | None], loaded: int) -> bool:
    """Whether the script changed the path or a setting, too late for a library that was loaded before it began."""
    ahead = set(map(str, takewhile(lambda folder: folder != path[-1], sys.path))) - set(path)
    if any(shadows_a_module(folder, list(sys.modules)[:loaded]) for folder in ahead):
        return True
    return any(os.environ.get(key) != value for key, value in settings.items())


def files_of_modules(start: int) -> Iterator[tuple[str, str]]:
    for name, module in list(sys.modules.items())[start:]:
        # Asking a lazy module for an attribute would load it.
        if type(module) is types.ModuleType and isinstance(vars(module).get("__file__"), str):
            yield name, vars(module)["__file__"]


def become_new_process(argv: list[str]) -> None:
    os.setsid()
    sys.argv = ["-m", *argv[1:]] if argv[0].startswith("-m") else list(argv)
    if FOLDER_ON_PATH:
        sys.path.insert(0, folder_of(argv[0]))
    if "numpy.random" in sys.modules:  # the standard library's generator reseeds itself after a fork
        sys.modules["numpy.random"].seed()


def run_script(script: str) -> int:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__builtins__=builtins)
    try:
        if script.startswith("-m"):
            importlib.import_module("runpy")._run_module_as_main(script[2:])  # what `python -m` itself calls
        else:
            file = str(Path(script).absolute())
            loader = importlib.machinery.SourceFileLoader("__main__", file)
            vars(main).update(__file__=file, __loader__=loader, __cached__=None)
            exec(compile(loader.get_data(file), file, "exec", dont_inherit=True), vars(main))
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        own_frames = error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook(type(error), error.with_traceback(own_frames), own_frames)
        return 1
    return 0


def shut_down(loaded: int) -> None:
    """What Python does at exit, for the script's objects only. Taking the libraries apart is slow."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush(*open_files())
    while len(sys.modules) > loaded:  # the script's own imports came last
        sys.modules.popitem()
    sys.modules.pop("__main__", None)
    gc.collect()
    flush(sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)
    for file in open_files():
        with suppress(Exception):
            file.close()


def open_files() -> list[Any]:
    """The script's files, newest first, so that a wrapper comes before what it writes to."""
    objects = gc.get_objects()
    kinds = {kind for kind in set(map(type, objects)) if io.IOBase.__base__ in kind.__mro__}
    return [item for item in reversed(objects) if type(item) in kinds]


def flush(*files: Any) -> None:
    for file in files:
        with suppress(Exception):
            file.flush()


if __name__ == "__main__":
    THIS_MODULE = sys.modules["__main__"]  # kept alive while a script takes its name
    serve(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
