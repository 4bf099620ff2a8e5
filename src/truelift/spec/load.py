"""From a spec file or a table, and the options given with it, to one `Spec`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, model_validator

from truelift.documents import Section, read_yaml, validated
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.files import expanded
from truelift.spec.address import Address
from truelift.spec.metrics import Missing
from truelift.spec.model import Spec
from truelift.spec.review import Settings, settings_in
from truelift.spec.tables import NO_ARMS, SpammerAction
from truelift.spec.values import ArmName, Names, parse_duration, parse_split

Document = dict[str, Any]

NO_WINDOW = "none"
FRAME = "<data frame>"
_MAX_EXTENDS = 10
_REPEATED_FLAGS = {"metric": "metrics", "segment": "segments", "guardrail": "guardrails"}


class Options(Section):
    """What a flag or a keyword can say. Each replaces what the spec says."""

    needs_arms: ClassVar[bool] = True

    id: str | None = None
    control: ArmName | None = None
    warehouse: Any = None
    timeout: Any = None
    variant: str | None = None
    unit: str | None = None
    time: str | None = None
    count: str | None = None
    metrics: Names = ()
    primary: Names = ()
    guardrails: Names = ()
    lower_is_better: Names = ()
    segments: Names | None = None
    split: Annotated[Any, BeforeValidator(parse_split)] = None
    window: Any = None
    start: Any = None
    end: Any = None
    as_of: Any = None
    timezone: str | None = None
    cluster: str | None = None
    spammers: SpammerAction | None = None
    spammer_column: str | None = None
    missing: Missing | None = None
    alpha: Any = None
    test: str | None = None
    correction: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: str | None = None
    sheet: str | None = None

    @property
    def named_metrics(self) -> tuple[str, ...]:
        return (*self.metrics, *self.primary, *self.guardrails, *self.lower_is_better)

    @model_validator(mode="before")
    @classmethod
    def _flag_names(cls, data: Document) -> Document:
        return {_REPEATED_FLAGS.get(key, key): value for key, value in data.items()}


class HistoryOptions(Options):
    """For data to plan with, which may be from before any experiment."""

    needs_arms = False


def is_spec_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def spec_from_file(path: Path, options: Options) -> Spec:
    """A spec whose paths are relative to the folder of `path`."""
    document = with_parents(path, options)
    exposures = document.get("exposures")
    names_experiments = isinstance(exposures, dict) and exposures.get("experiment")
    if options.id and not names_experiments and options.id != document.get("id"):
        raise TrueliftError(
            f"--id picks one experiment's rows, but {path} does not say which column names the experiment. "
            "Add `experiment: COLUMN` under `exposures`."
        )
    if not (options.id or document.get("id")):
        if names_experiments:
            raise TrueliftError(f"{path} names no experiment. Pass --id ID, or add `id:`.")
        document["id"] = path.stem
    return spec_from_document(document, options, path)


def settings_from_file(path: Path) -> Settings:
    """What a review takes from a spec, a team's file, or a file that holds nothing else."""
    return settings_in(with_parents(path, Options()), path)


def spec_from_table(name: str, options: Options, declared: Document | None = None) -> Spec:
    """The spec that flags describe for one table. `declared` holds parts written as in a spec."""
    if options.needs_arms and not options.variant:
        raise TrueliftError("Name the column that holds each row's arm: pass --variant COLUMN.")
    document = {
        "id": _id_from(name, options),
        "exposures": {"table": name},
        "metrics": {metric: {"value": metric} for metric in options.named_metrics},
        "all_columns": not options.metrics and "metrics" not in (declared or {}),
        **(declared or {}),
    }
    return spec_from_document(document, options.model_copy(update={"metrics": ()}), "options")


def _id_from(table: str, options: Options) -> str:
    name = table.rpartition(".")[2] if options.warehouse else Path(table).name.split(".")[0].strip("*")
    return name if name and table != FRAME else "experiment"


def spec_from_document(document: Document, options: Options, source: object) -> Spec:
    if not (options.needs_arms or options.variant):
        document = _with_one_arm_at_least(document, options)
    if options.control is None and document.get("control") is None:
        raise TrueliftError("Name the control arm: pass --control NAME, or add `control:` to the spec.")
    spec = validated(Spec, _with_options(document, options), source)
    return _with_metric_options(spec, options, source)


def _with_one_arm_at_least(document: Document, options: Options) -> Document:
    exposures, split = document.get("exposures"), document.get("split")
    if not isinstance(exposures, dict) or exposures.get("variant"):
        return document
    if options.control:
        raise TrueliftError("--control names an arm, so name the column that holds it too: pass --variant COLUMN.")
    control = document.get("control") or next(iter(split if isinstance(split, dict) else ()), "control")
    return document | {"exposures": exposures | {"variant": NO_ARMS}, "control": control}


def _with_options(document: Document, options: Options) -> Document:
    def given(*keys: str) -> Document:
        return {key: value for key in keys if (value := getattr(options, key)) is not None}

    document = document | given("id", "control", "segments", "split", "window", "cluster", "missing")
    document |= given("start", "end", "as_of", "timezone", "alpha", "test", "correction", "timeout")
    document |= given("warehouse")
    if str(document.get("window")).lower() == NO_WINDOW:
        document["window"] = None
    elif options.window is not None:
        try:
            parse_duration(options.window)
        except ValueError as error:
            raise TrueliftError(f"--window: {error}") from None
    if columns := given("variant", "unit", "time", "count"):
        document["exposures"] = _merged(document.get("exposures"), columns)
    if options.spammers or options.spammer_column:
        rule = {"action": options.spammers, "column": options.spammer_column}
        document["spammers"] = _merged(document.get("spammers"), {k: v for k, v in rule.items() if v})
    for table in _tables(document):
        for key, value in given("encoding", "decimal", "date_order", "sheet").items():
            table.setdefault(key, value)  # a table's own setting is the more specific
    return document


def _with_metric_options(spec: Spec, options: Options, source: object) -> Spec:
    if not (named := options.named_metrics):
        return spec
    for name in named:
        if name not in spec.metrics:
            raise TrueliftError(f"{source} has no metric {quoted(name)}. {suggestion(name, spec.metrics)}")
    document = spec.as_document()
    for name in options.lower_is_better:
        document["metrics"][name]["better"] = "lower"
    kept = {*named, *spec.guardrails} if options.metrics else {*spec.metrics}
    kept |= {part for name in kept for part in (spec.metrics[name].numerator, spec.metrics[name].denominator) if part}
    document["metrics"] = {name: metric for name, metric in document["metrics"].items() if name in kept}
    guardrails = [*(name for name in spec.guardrails if name not in options.primary), *options.guardrails]
    document["guardrails"] = [name for name in guardrails if name in kept]
    primary = [name for name in spec.primary if name in kept and name not in guardrails]
    if spec.primary and not (options.primary or primary):  # an empty list would let every other metric decide
        primary = [name for name in options.metrics if name not in guardrails]
        if not primary:
            raise TrueliftError(f"With these flags, no primary metric of {source} is left. Name one with --primary.")
    elif options.metrics and not spec.primary:  # a ratio's parts come along only to be measured
        primary = [name for name in named if name not in guardrails] if kept - {*named, *guardrails} else []
    document["primary"] = options.primary or list(dict.fromkeys(primary))
    return validated(Spec, document, source)


def with_parents(path: Path, options: Options) -> Document:
    """The file laid over those it extends, with every path made relative to its own folder."""
    layers = _lineage(path)
    in_warehouse = options.warehouse or next((own["warehouse"] for own in layers.values() if "warehouse" in own), None)
    for file, document in list(layers.items())[1:]:
        folder = Path(os.path.relpath(file.parent.resolve(), path.parent.resolve()))
        move_paths(document, folder, ("sql",) if in_warehouse else ("sql", "table"))
    return reduce(_laid_over, reversed(layers.values()))


def _lineage(path: Path) -> dict[Path, Document]:
    """A file's document, then that of the file it extends, and so on."""
    layers: dict[Path, Document] = {}
    while True:
        if os.path.realpath(path) in map(os.path.realpath, layers) or len(layers) > _MAX_EXTENDS:
            raise TrueliftError(f"{path}: `extends` goes in a circle, or past the limit of {_MAX_EXTENDS} files.")
        document = layers[path] = read_yaml(path)
        if problem := Spec.unknown_key(document, "extends"):  # here, so that the message names the right file
            raise TrueliftError(f"{path}: {problem}")
        if isinstance(document.get("spammers"), str):  # `spammers: exclude` keeps an inherited rule
            document["spammers"] = {"action": document["spammers"]}
        if (parent := document.pop("extends", None)) is None:
            return layers
        if not isinstance(parent, str):
            raise TrueliftError(f"{path}: `extends` takes the path of one file.")
        path = path.parent / expanded(parent)


def _laid_over(parent: Document, child: Document) -> Document:
    document = parent | child
    for key in ("exposures", "units", "spammers", "eligible", "classification", "policy"):
        if key in child:
            document[key] = _merged(parent.get(key), child[key])
    for key in ("sources", "metrics", "glossary"):
        if isinstance(parent.get(key), dict) and isinstance(child.get(key), dict):
            entries = parent[key] | {name: _merged(parent[key].get(name), own) for name, own in child[key].items()}
            document[key] = {name: entry for name, entry in entries.items() if entry is not None}
    return document


def _merged(inherited: Any, own: Any) -> Any:
    """A section's own keys over the inherited ones. A metric that states its `kind` starts afresh."""
    if not isinstance(inherited, dict) or not isinstance(own, dict) or "kind" in own:
        return own
    replaced = ("table", "sql") if own.keys() & {"table", "sql"} else ()
    return {key: value for key, value in inherited.items() if key not in replaced} | own


def _tables(document: Mapping[str, Any]) -> Iterator[Document]:
    sources, spammers = document.get("sources"), document.get("spammers")
    sections = [document.get("exposures"), document.get("units"), document.get("eligible")]
    sections += sources.values() if isinstance(sources, dict) else []
    sections += [spammers.get("ids")] if isinstance(spammers, dict) else []
    return (section for section in sections if isinstance(section, dict))


def move_paths(document: Document, folder: Path, keys: tuple[str, ...]) -> None:
    """Put `folder` in front of each relative path, for which a table's `keys` count."""
    holders = {id(table): table for table in _tables(document)}.values()  # a YAML alias shares one mapping
    places = [(table, key) for table in holders for key in keys]
    if isinstance(document.get("prior"), dict):
        places.append((document["prior"], "from"))
    for section, key in places:
        if isinstance(section.get(key), str) and not section[key].startswith("~"):
            section[key] = (folder / section[key]).as_posix()
    with suppress(ValueError):  # a bad address is reported with the spec's other faults
        address = Address.parse(document.get("warehouse"))
        if address.engine == "duckdb" and not address.path.startswith("~"):
            document["warehouse"] = f"duckdb://{(folder / address.path).as_posix()}"
