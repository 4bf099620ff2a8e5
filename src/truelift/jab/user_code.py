"""A user's own generator or stone: one function, named as `file.py:function`."""

import hashlib
import importlib.machinery
import importlib.util
import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from truelift.cancelling import Terminated
from truelift.errors import TrueliftError, listing, quoted, suggestion

_ONE_AT_A_TIME = threading.RLock()
_neighbours: set[str] = set()
"""The modules that user code imported from its own folder."""


@dataclass(frozen=True)
class UserFunction:
    name: str
    file: Path
    function: Callable[..., Any]

    def __str__(self) -> str:
        return f"{self.file.name}:{self.name}"

    def __call__(self, **offered: Any) -> Any:
        """Call it with those of the offered arguments that it names."""
        wanted: dict[str, Any] = {}
        for name, parameter in inspect.signature(self.function).parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:
                wanted |= offered
            elif name in offered:
                wanted[name] = offered[name]
            elif parameter.default is parameter.empty:
                raise TrueliftError(f"{self} takes {quoted(name)}. Name its arguments from {listing(offered)}.")
        with _running(self.file):
            return self.function(**wanted)


def find_file(reference: str, folders: Sequence[Path]) -> Path:
    """The file that `reference` names, in the first of `folders` that has it."""
    file_name, _, function = reference.rpartition(":")
    if not file_name.endswith(".py") or not function.isidentifier():
        raise TrueliftError(f"{quoted(reference)} should have the form `file.py:function`.")
    file = next((folder / file_name for folder in folders if (folder / file_name).is_file()), None)
    if file is None:
        raise TrueliftError(f"{quoted(file_name)} is not in {folders[-1]}. Give its path from the spec.")
    return file


def load_function(reference: str, folders: Sequence[Path]) -> UserFunction:
    file, name = find_file(reference, folders), reference.rpartition(":")[2]
    functions = {key: value for key, value in _import(file.resolve()).items() if inspect.isfunction(value)}
    if name not in functions:
        raise TrueliftError(f"{file} has no function {quoted(name)}. {suggestion(name, functions)}")
    return UserFunction(name, file.resolve(), functions[name])


def _import(file: Path) -> dict[str, Any]:
    name = f"truelift_user_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    module = sys.modules[name] = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, None))
    module.__file__ = str(file)
    with _running(file, afresh=True):
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    return vars(module)


@contextmanager
def _running(file: Path, *, afresh: bool = False) -> Iterator[None]:
    """Let user code import its neighbours, keep its prints off stdout, and report its errors in one line."""
    with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):
        while afresh and _neighbours:  # a server lives through edits, and meets other projects' modules of one name
            sys.modules.pop(_neighbours.pop(), None)
        loaded = set(sys.modules)
        sys.path.append(str(file.parent))
        try:
            yield
        except Terminated:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == str(file)]
            place = f"{file}, line {lines[-1]}" if lines else file
            raise TrueliftError(f"{place}: {type(error).__name__}: {error}") from None
        finally:
            sys.path.remove(str(file.parent))
            _neighbours.update(name for name in sys.modules.keys() - loaded if _is_beside(file, name))


def _is_beside(file: Path, module: str) -> bool:
    home = file.parent / module.partition(".")[0]
    source = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    return source == home.with_suffix(".py") or source.is_relative_to(home)
