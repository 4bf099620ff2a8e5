"""Runs Python scripts in forks of one warm interpreter, each as if the interpreter had just started.

This file runs in the user's interpreter, 3.7 or later, so it uses the standard library alone. Its arguments
are the scripts that it will be asked to run. It talks in JSON lines: first the scripts that it can serve,
then for each request the child's id, and at its end the exit code and the peak memory.
"""

from __future__ import annotations

import ast
import atexit
import builtins
import gc
import importlib.machinery
import importlib.util
import io
import json
import os
import site
import sys
import sysconfig
import types
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

# Python puts the folder of the file that it runs on the path, unless told not to.
FOLDER_ON_PATH = not getattr(sys.flags, "safe_path", False)


def serve(scripts: list[str]) -> NoReturn:
    # Only these copies reach the engine, so that a module which prints on import cannot garble a reply.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)

    def reply(message: object) -> None:
        os.write(replies, json.dumps(message).encode() + b"\n")

    if FOLDER_ON_PATH:
        del sys.path[0]
    for script in scripts:
        preload(Path(script), folder_of(script), set())
    warm_up()
    flush(sys.stdout, sys.stderr)
    reply([script for script in scripts if hasattr(os, "fork") and not shadows_a_module(script)])
    gc.collect()
    gc.freeze()  # the collector leaves these objects alone, so a child does not copy their pages
    for line in requests:
        child = os.fork()
        if child == 0:
            requests.close()
            os.close(replies)
            run_as_main(json.loads(line))
        reply(child)
        _, status, usage = os.wait4(child, 0)
        reply([os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status), usage.ru_maxrss])
    os._exit(0)


def folder_of(script: str) -> str:
    return str(Path(script).resolve().parent)


def preload(file: Path, folder: str, seen: set[Path]) -> None:
    """Import the installed modules that a file uses. The user's own are only read, never run."""
    seen.add(file)
    for name in imported_names(file):
        stem = Path(file.parent if name.startswith(".") else folder, *name.split("."))
        own = [path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()]
        if own and own[0] not in seen:
            preload(own[0], folder, seen)
        elif not own and not name.startswith("."):
            with suppress(Exception, SystemExit):
                if is_installed(name.partition(".")[0], folder):
                    importlib.import_module(name)


def imported_names(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 1:
            yield f".{node.module}"


def is_installed(package: str, folder: str) -> bool:
    found = None if is_in(folder, package) else importlib.util.find_spec(package)
    if found is None:
        return False
    if package == "truelift":  # a library to the pipeline, even when it runs from a checkout
        return True
    paths = sysconfig.get_paths()
    homes = [paths["stdlib"], paths["platstdlib"], *site.getsitepackages(), site.getusersitepackages()]
    places = found.submodule_search_locations or [found.origin or ""]
    return all(place.startswith(tuple(home + os.sep for home in homes)) for place in places)


def is_in(folder: str, package: str) -> bool:
    found = importlib.machinery.PathFinder.find_spec(package, [folder])
    return found is not None and found.has_location


def shadows_a_module(script: str) -> bool:
    """Whether a new interpreter would find the user's file where this one has already loaded another."""
    folder = folder_of(script)
    names = {entry.name.partition(".")[0] for entry in Path(folder).glob("*")}
    return any(name in sys.modules and name != "__main__" and is_in(folder, name) for name in names)


def warm_up() -> None:
    """Use the common libraries once, since they import and cache much on first use."""
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")
        if "truelift" in sys.modules:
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


def run_as_main(request: dict[str, Any]) -> NoReturn:
    code = 1
    try:
        loaded = len(sys.modules)
        become_new_process(request)
        code = run_script(str(Path(request["argv"][0]).absolute()))
        shut_down(loaded)
    finally:
        os._exit(code)


def become_new_process(request: dict[str, Any]) -> None:
    os.setsid()
    os.chdir(request["cwd"])
    for descriptor, stream in ((1, "stdout"), (2, "stderr")):
        log = os.open(request[stream], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        os.dup2(log, descriptor)
        os.close(log)
    sys.argv = request["argv"]
    if FOLDER_ON_PATH:
        sys.path.insert(0, folder_of(sys.argv[0]))
    if "numpy.random" in sys.modules:  # the standard library's generator reseeds itself after a fork
        sys.modules["numpy.random"].seed()


def run_script(script: str) -> int:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    loader = importlib.machinery.SourceFileLoader("__main__", script)
    vars(main).update(__file__=script, __builtins__=builtins, __loader__=loader, __cached__=None)
    try:
        exec(compile(loader.get_data(script), script, "exec", dont_inherit=True), vars(main))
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
    serve(sys.argv[1:])
