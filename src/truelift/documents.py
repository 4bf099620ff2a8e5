"""YAML and JSON that users write: loading it safely, and turning what is wrong with it into one message."""

import json
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from truelift.errors import TrueliftError, near_miss, quoted, suggestion
from truelift.files import read_text

MAX_BYTES = 1_000_000
MAX_JSON_BYTES = 500_000_000
MAX_DEPTH = 30
MAX_VALUES = 100_000
_MOST_DIGITS = 300  # any more and no float holds it
_TEXT_TAG = "tag:yaml.org,2002:str"
_SLIPS = {
    r"\t": "Use spaces, not tabs.",
    r"^```": "Remove the lines with ```.",
    r"\xa0": "Replace the no-break spaces that came with copied text.",
    r"^[ -]*\w+:[^\s/]": "Put a space after the colon.",
    r'"[^"]*\\': "Put text with a backslash in 'single' quotes.",
    r""": +[*&!%@`,]|: [^{\[\n]*: |: +["'][^"'\n]*["'] *[^\s,}\]]""": "Put the whole value in quotes.",
}


class Section(BaseModel):
    """A mapping in a user's file. An unknown key is an error that suggests the nearest known one."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False, populate_by_name=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if problem := cls.unknown_key(data):
            raise ValueError(problem)
        for value in data.values():
            if isinstance(value, str) and re.search("[\ud800-\udfff]", value):  # as bytes in a flag or a path arrive
                raise ValueError(f"{quoted(value)} is not UTF-8 text. Rename it, or use a UTF-8 locale.")
        return {key: value for key, value in data.items() if value is not None}  # `key:` alone is unset

    @classmethod
    def unknown_key(cls, data: dict[Any, Any], *also_known: str) -> str | None:
        """What to say about the first key that is none of this section's."""
        known = [*(field.alias or name for name, field in cls.model_fields.items()), *also_known]
        for key in data:
            if key not in known and key not in cls.model_fields:
                closest = near_miss(str(key), known)
                advice = f"Did you mean {quoted(closest)}?" if closest else suggestion(str(key), known)
                return f"unknown key {quoted(key)}. {advice}"
        return None


Model = TypeVar("Model", bound=BaseModel)
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
"""For a list that may be written as its one item."""


def validated(model: type[Model], data: object, source: object) -> Model:
    """`data` as a `model`, or one message on its first problem that begins with `source`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problem = error.errors(include_url=False)[0]
    place = ".".join(quoted(part)[1:-1] for part in problem["loc"])
    if problem["type"] == "missing":
        raise TrueliftError(f"{source}: `{place}` is missing. Add it.")
    if problem["type"] == "value_error":
        reason = problem["msg"].removeprefix("Value error, ")
    elif problem["type"] in ("model_type", "dict_type"):
        found = "nothing" if problem["input"] is None else quoted(problem["input"])
        reason = f"expected `key: value` pairs, not {found}."
    elif problem["type"] == "tuple_type":
        reason = f"expected a list like [a, b], not {quoted(problem['input'])}."
    elif problem["type"] == "too_long":
        reason = f"the entries are past the limit of {problem['ctx']['max_length']:,}."
    else:
        reason = f"{problem['msg'].replace('Input should', 'it should')}, not {quoted(problem['input'])}."
    raise TrueliftError(f"{source}: in `{place}`, {reason}" if place else f"{source}: {reason}")


def validated_part(
    model: type[Model], options: dict[str, object], *others: type[BaseModel]
) -> tuple[Model, dict[str, object]]:
    """The options that are `model`'s, and those that are left for the others. None stands for not given."""
    theirs = {name for other in others for name in other.model_fields} - model.model_fields.keys()
    given = {name: value for name, value in options.items() if value is not None}
    rest = {name: value for name, value in given.items() if near_miss(name, [*model.model_fields, *theirs]) in theirs}
    return validated(model, {name: given[name] for name in given if name not in rest}, "options"), rest


def parse_json(text: str, source: object) -> Any:
    """Half of a character, which JSON can spell but no file can hold, becomes a question mark."""
    try:
        document = json.loads(text, parse_int=_whole_number)
        if re.search(r"\\u[dD][89a-fA-F]", text):
            return json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
        return document
    except ValueError as error:
        raise TrueliftError(f"{source} is not valid JSON: {error}.") from None
    except RecursionError:
        raise TrueliftError(f"{source} is JSON that is nested too deeply to read.") from None


def _whole_number(digits: str) -> int:
    if len(digits) > _MOST_DIGITS:
        raise ValueError(f"the number {quoted(digits)} is out of range")
    return int(digits)


def read_json(path: Path, *, max_bytes: int = MAX_JSON_BYTES) -> Any:
    return parse_json(read_text(path, max_bytes=max_bytes), path)


def refuse_newer(document: object, newest: int, source: object) -> None:
    """A stored file of a later format is no damaged one."""
    stored = document.get("format") if isinstance(document, dict) else None
    if isinstance(stored, int) and stored > newest:
        raise TrueliftError(f"{source} has format {stored}, from a newer truelift. Upgrade to open it.")


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping whose scalars are all text or None; the model that receives it gives them types.

    YAML's own guesses would turn the arm `off` into False and the id `007` into 7.
    """
    text = read_text(path, max_bytes=MAX_BYTES)
    try:
        document = yaml.load(text, Loader=_TextLoader)
    except yaml.MarkedYAMLError as error:
        raise _not_yaml(path, text, error) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise TrueliftError(f"{path} is not valid YAML: {str(error).splitlines()[0]}.") from None
    if document is None:
        raise TrueliftError(f"{path} is empty. It should hold `key: value` pairs.")
    if not isinstance(document, dict):
        raise TrueliftError(f"{path} should hold `key: value` pairs.")
    return document


def _not_yaml(path: Path, text: str, error: yaml.MarkedYAMLError) -> TrueliftError:
    last = error.problem_mark.line if error.problem_mark else 0
    near = "\n".join(text.split("\n")[max(last - 1, 0) : last + 1])  # a slip often shows only on the next line
    advice = next((f" {fix}" for slip, fix in _SLIPS.items() if re.search(slip, near, re.MULTILINE)), "")
    if isinstance(error, _Refused):
        advice = ""
    problem = ", ".join(filter(None, [error.context, error.problem]))
    return TrueliftError(f"{path}, line {last + 1}: this is not valid YAML: {problem}.{advice}")


class _Refused(yaml.MarkedYAMLError):
    """What YAML allows and we do not."""

    def __init__(self, problem: str, mark: yaml.Mark) -> None:
        super().__init__(problem=problem, problem_mark=mark)


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def __init__(self, stream: str) -> None:
        super().__init__(stream)
        self._depth = 0
        self._values = 0
        self._anchored_values: dict[str, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        """Compose as usual, counting an alias as all that it stands for, to refuse runaway documents."""
        event, before = self.peek_event(), self._values  # type: ignore[no-untyped-call]
        is_alias = isinstance(event, yaml.AliasEvent)
        if is_alias and event.anchor in self.anchors and event.anchor not in self._anchored_values:
            raise _Refused("an alias refers to itself", event.start_mark)
        if getattr(event, "tag", None) not in (None, _TEXT_TAG):
            raise _Refused("a value that starts with ! needs quotes", event.start_mark)
        if re.search("[\0\ud800-\udfff]", getattr(event, "value", "")):
            raise _Refused("an escape stands for no character; use 'single' quotes", event.start_mark)
        self._values += self._anchored_values.get(event.anchor, 1) if is_alias else 1
        self._depth += 1
        if self._depth > MAX_DEPTH or self._values > MAX_VALUES:
            limits = f"{MAX_DEPTH} levels of nesting or {MAX_VALUES:,} values"
            raise _Refused(f"it is past the limit of {limits}", event.start_mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        if event.anchor and not is_alias:
            self._anchored_values[event.anchor] = self._values - before
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise _Refused(f"the key {quoted(key.value)} appears twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile(r"^(?:~|null|)$"), ["~", "n", ""])
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])
