"""Check what the Statsig test server sends against Statsig's OpenAPI file.

That file states no licence, so it is not kept here. Name a copy in STATSIG_OPENAPI, or keep one at the path below.
"""

import json
import os
from pathlib import Path

from jsonschema import Draft7Validator

_BESIDE_THE_CHECKOUT = Path(__file__).parents[3] / "shared/reference/statsig-openapi.json"
OPENAPI = Path(os.environ.get("STATSIG_OPENAPI") or _BESIDE_THE_CHECKOUT)
# What every reply must have, so that there is something to check where the file is absent.
_ENVELOPE = {"type": "object", "required": ["message", "data"], "properties": {"message": {"type": "string"}}}


def breaches(sent):
    """Of (path, body) pairs, each as text."""
    openapi = _as_json_schema(json.loads(OPENAPI.read_text())) if OPENAPI.exists() else None
    return [
        f"{path} {error.json_path}: {error.message[:200]}"
        for path, body in sent
        for error in Draft7Validator(_schema(openapi, path) if openapi else _ENVELOPE).iter_errors(body)
    ]


def _schema(openapi, path):
    schema = openapi["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
    # The shared envelope calls `data` an object, even for the endpoint whose own schema makes it an array.
    _, own = schema["allOf"]
    return {"allOf": [_ENVELOPE, own], "components": openapi["components"]}


def _as_json_schema(node):
    """OpenAPI 3.0 has `nullable` where JSON Schema has a type, and floats do not divide by 0.01 exactly."""
    if isinstance(node, list):
        return list(map(_as_json_schema, node))
    if not isinstance(node, dict):
        return node
    plain = {key: _as_json_schema(value) for key, value in node.items() if key != "multipleOf"}
    return {"anyOf": [{"type": "null"}, plain]} if node.get("nullable") is True else plain
