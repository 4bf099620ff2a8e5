"""The JSON that jab prints, stores and reads back."""

import json
import math
from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from truelift import documents
from truelift.documents import Model, validated
from truelift.files import write_files

MAX_BYTES = 20_000_000

Document = dict[str, Any]


class Stored(BaseModel):
    """A record that a program wrote. Keys that this release does not know are kept as they are."""

    model_config = ConfigDict(extra="allow", defer_build=True)


class Lenient(Stored):
    """A record that a person or a model may have written. A key that is null is a key left out."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def to_json(document: object) -> str:
    """Strict JSON: a number that is not finite becomes null."""
    return json.dumps(_plain(document), indent=2, allow_nan=False)


def write_json(path: Path, document: object) -> None:
    write_all_json({path: document})


def write_all_json(documents: Mapping[Path, object], *, derived: Collection[Path] = ()) -> None:
    """All or none, as `write_files` does it."""
    write_files({path: to_json(document) + "\n" for path, document in documents.items()}, derived=derived)


def read_json(path: Path) -> Any:
    return documents.read_json(path, max_bytes=MAX_BYTES)


def read_stored(model: type[Model], path: Path) -> Model:
    return validated(model, read_json(path), path)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, BaseModel):
        return _plain(value.model_dump(by_alias=True))
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, PurePath) else value
