"""What the funnel's records share. People and models write them, so their types are read generously."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from truelift.documents import Model, OneOrMany, read_yaml, validated
from truelift.jab.folder.storage import read_json

PACK = Path(__file__).with_name("pack")


def _as_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True, default=str)
    return text.encode(errors="replace").decode().strip()  # JSON can spell half a character


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
Texts = Annotated[list[Text], OneOrMany]


def read_record(model: type[Model], path: Path) -> Model:
    """From a JSON file, or a YAML file that is named as one."""
    return validated(model, read_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else read_json(path), path)
