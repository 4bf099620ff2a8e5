"""What the funnel's records share. People and models write them, so their types are read generously."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from truelift.documents import Model, read_yaml, validated
from truelift.jab.storage import Stored, read_json

PACK = Path(__file__).with_name("pack")


def _as_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    return text.encode(errors="replace").decode().strip()  # JSON can spell half a character


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(_as_list)]


class Record(Stored):
    """A key that is null is a key left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


def read_record(model: type[Model], path: Path) -> Model:
    """From a JSON file, or a YAML file that is named as one."""
    return validated(model, read_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else read_json(path), path)
