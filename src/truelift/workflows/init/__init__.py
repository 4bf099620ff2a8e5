"""Look at tables, ask, and write a spec that runs."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from truelift.analysis.reading.inputs import read_inputs
from truelift.analysis.run import run_analysis
from truelift.console import say
from truelift.documents import validated
from truelift.errors import TrueliftError
from truelift.files import write_files
from truelift.spec import Spec
from truelift.spec.load import NO_WINDOW, Document, is_spec_file, move_paths
from truelift.spec.write import commented, flow
from truelift.warehouse.connect import connect
from truelift.warehouse.engine import Engine
from truelift.workflows.init.interview import Interview
from truelift.workflows.init.questions import Questions
from truelift.workflows.init.tables import Arrangement, InitOptions

_SHOWN = ("control", "window", "primary", "guardrails", "segments", "spammers")


def init(
    tables: Sequence[str], out: Path, options: dict[str, object], *, force: bool, prompt: Callable[[str], str] | None
) -> None:
    """Without a `prompt`, nothing is asked. The spec is tried first, and written only if it runs."""
    given, questions = validated(InitOptions, options, "options"), Questions(prompt)
    _require_free(out, force=force)
    with connect_without_spec(given) as engine:
        arrangement = Arrangement(engine, list(dict.fromkeys(tables)), given)
        exposures, *others = arrangement.settle(questions)
        experiment, exposures = arrangement.one_experiment(exposures, questions)
        interview = Interview([exposures, *others], experiment, given, questions)
        document = interview.document()
        if experiment is None and out.stem != "experiment":  # two specs of one table must not share a readout
            document["id"] = out.stem
        spec = validated(Spec, document | _settings(given), "options")
        if engine.is_remote:  # where a whole run costs money, only the names and types are checked
            read_inputs(engine, spec, Path())
    if not engine.is_remote:
        _try(spec)
    _require_free(out, force=force)
    write_files({out: commented(_as_saved(_declined(given) | document, spec, out), interview.spare)})
    _summarize(document)
    if spec.address and any(spec.address.secrets):
        say("The address is saved without its password or token. Put that in the environment.")


def connect_without_spec(given: InitOptions) -> AbstractContextManager[Engine]:
    stand_in = {"id": "init", "exposures": {"table": "unknown", "variant": "unknown"}, "control": "unknown"}
    return connect(validated(Spec, stand_in | _settings(given), "options"), Path())


def _settings(given: InitOptions) -> Document:
    return {key: getattr(given, key) for key in ("warehouse", "timeout", "timezone")}


def _declined(given: InitOptions) -> Document:
    """A no is an answer too. Left out of the spec, it would be asked for again."""
    answers: Document = {"window": NO_WINDOW} if str(given.window).lower() == NO_WINDOW else {}
    answers |= {"spammers": {"action": "keep"}} if given.spammers == "keep" else {}
    return answers | ({"segments": []} if given.segments is not None else {})


def _require_free(out: Path, *, force: bool) -> None:
    if not is_spec_file(out):
        raise TrueliftError(f"{out} is not a name for a spec. End it in .yaml.")
    if os.path.lexists(out) and not force:
        raise TrueliftError(f"{out} already exists. Name another file with --out, or replace it with --force.")


def _try(spec: Spec) -> None:
    """Of what the run finds, only a sign of a wrong column is passed on."""
    for check in run_analysis(spec, Path()).checks:
        if check.id == "unmatched_units" and check.status == "warn":
            say(f"Warning: {check.message}")


def _as_saved(document: Document, spec: Spec, out: Path) -> Document:
    """With no secret, and with paths that start at the spec's folder."""
    saved = document | ({"warehouse": spec.address.public} if spec.address else {})
    saved |= {"alpha": spec.alpha} if "alpha" in saved else {}
    start = Path(os.path.relpath(Path.cwd(), out.parent.resolve()))
    move_paths(saved, start, () if spec.address else ("table",))
    return saved


def _summarize(document: Document) -> None:
    """What was taken by default must not pass unseen, least of all which way a metric should move."""
    metrics = [
        f"  {flow(name)}: {metric.get('better', 'higher')} is better" for name, metric in document["metrics"].items()
    ]
    say("\n".join(["The metrics:", *metrics, *(f"{key}: {flow(document[key])}" for key in _SHOWN if key in document)]))
