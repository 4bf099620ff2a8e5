"""Jinja, as both the SQL and the pages use it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket

from truelift.version import __version__


class _Cache(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk only costs the next run some time
            super().dump_bytecode(bucket)


def environment_for(folder: Path, name: str, **options: Any) -> Environment:
    """It escapes every value. `name` tells apart the environments whose options differ."""
    return Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling the templates takes longer than most queries on a file, and than filling a page.
        bytecode_cache=_Cache(pattern=f"truelift-{__version__}-{name}-%s.cache"),
        **options,
    )
