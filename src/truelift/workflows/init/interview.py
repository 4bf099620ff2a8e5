"""From settled tables to a spec's document. A flag answers its question, which is then not asked."""

from contextlib import suppress
from typing import Any

from truelift.analysis.reading import proposal
from truelift.analysis.reading.profiles import in_reading_order
from truelift.analysis.reading.survey import Facts
from truelift.console import say
from truelift.documents import validated
from truelift.errors import TrueliftError, listing, quoted
from truelift.spec import Period, Source
from truelift.spec.load import NO_WINDOW, Document
from truelift.spec.model import MAX_ARMS
from truelift.spec.tables import SPAMMER_ACTIONS
from truelift.spec.values import parse_duration, parse_split, parse_when, spell_duration
from truelift.spec.write import flow
from truelift.warehouse.names import matches
from truelift.workflows.init.metrics import Events, offer_of
from truelift.workflows.init.questions import Questions, chosen
from truelift.workflows.init.tables import SPELLING_KEYS, InitOptions, Part

_AS_GIVEN = ("timeout", "cluster", "end", "as_of", "timezone", "alpha", "test", "correction")
_EQUAL = "equal"


class Interview:
    def __init__(self, parts: list[Part], experiment: str | None, options: InitOptions, questions: Questions) -> None:
        self._parts, self._exposures, self._options, self._questions = parts, parts[0], options, questions
        self._holders = [part for part in parts if part.role in ("exposures", "units")]
        self._experiment = experiment
        named = [*(options.segments or ()), options.cluster, options.spammer_column]
        self._offer = offer_of(parts, experiment, [column for name in named if name for column in self._found(name)])
        variant, table = self._exposures.columns["variant"], self._exposures.survey
        self._arms = table.groups(variant, proposal.numbers(table, [variant]), limit=MAX_ARMS + 1)
        self._arm_names = sorted((arm.label for arm in self._arms), key=in_reading_order)
        self.spare: Document = {}  # what the spec shows as comments

    def document(self) -> Document:
        self._show_arms()
        document = {key: getattr(self._options, key) for key in _AS_GIVEN}
        document |= {"id": self._experiment or self._exposures.name, "exposures": _table(self._exposures)}
        if self._offer.exposures:
            document["exposures"]["where"] = self._offer.exposures.where
        document["units"] = self._table_of("units")
        document |= {"control": self._control(), "split": self._split()}
        document |= self._metrics()
        sources = self._offer.sources
        document["sources"] = {name: _source(events) for name, events in sources.items()}
        document |= self._timing(document["metrics"])
        document |= {"missing": self._missing(document["metrics"]), "spammers": self._spammers()}
        document["segments"] = self._segments(document["metrics"])
        return {key: value for key, value in document.items() if value not in (None, [], {})}

    def _table_of(self, role: str) -> Document | None:
        return next((_table(part) for part in self._parts if part.role == role), None)

    def _found(self, name: str) -> list[Facts]:
        return [part.survey.named(name, "used here") for part in self._holders if part.survey.table.find(name)]

    def _show_arms(self) -> None:
        if not 1 < len(self._arms) <= MAX_ARMS:
            found = f"more than {MAX_ARMS} values" if self._arms[1:] else "fewer than two values"
            column = quoted(self._exposures.columns["variant"].name)
            raise TrueliftError(f"The column {column} has {found}, so it is not the arm. Name that with --variant COL.")
        say("Rows in each arm: " + ", ".join(f"{quoted(arm.label)} {arm.rows:,}" for arm in self._arms))

    def _control(self) -> str:
        """The wrong control would turn every sign, so only an arm that is called so is ever taken for it."""
        if self._options.control is not None:
            return chosen(self._options.control, self._arm_names)
        called = [name for name in self._arm_names if name.lower() == "control"]
        default = called[0] if len(called) == 1 else None
        return self._questions.one_of("Which arm is the control?", self._arm_names, default=default, flag="--control")

    def _split(self) -> dict[str, float] | None:
        def read(answer: Any) -> dict[str, float] | None:
            if str(answer).lower() == _EQUAL:
                return None
            return validated(Period, {"split": parse_split(answer)}, "The split").split

        self.spare["split"] = dict.fromkeys(self._arm_names, 1)
        if self._options.split:
            return read(self._options.split)
        question = "What split was planned? Write it like A=90,B=10."
        return self._questions.ask(question, read, default=_EQUAL, flag="--split")

    def _metrics(self) -> Document:
        options, offered = self._options, self._offer.metrics
        names, primary, guardrails, lower = (
            [self._metric_named(name) for name in given]
            for given in (options.metrics, options.primary, options.guardrails, options.lower_is_better)
        )
        names = list(dict.fromkeys([*(names or self._wanted_metrics()), *primary, *guardrails, *lower]))
        likely = [name for name in names if name in lower or "better" in offered[name]]
        lower = likely if lower else self._questions.some_of("For which is lower better?", names, default=likely)
        metrics = {name: {key: value for key, value in offered[name].items() if key != "better"} for name in names}
        metrics |= {name: metrics[name] | {"better": "lower"} for name in lower}
        self.spare["metrics"] = offered
        return {"metrics": metrics} | self._roles(names, primary, guardrails)

    def _wanted_metrics(self) -> list[str]:
        offered = list(self._offer.metrics)
        if names := self._questions.some_of("Which metrics?", offered, default=self._offer.likely or offered):
            return names
        raise TrueliftError(
            "A spec needs a metric: a number or true/false column, or a table of events, "
            "as in truelift init EXPOSURES EVENTS..."
        )

    def _roles(self, names: list[str], primary: list[str], guardrails: list[str]) -> Document:
        ask, rest = self._questions.some_of, [name for name in names if name not in guardrails]
        if len(rest) > 1 and not primary:
            self.spare["primary"] = rest[:1]
            if (answer := ask("Which of them decide?", rest, default=rest)) != rest:
                primary = answer
        if primary and not guardrails:
            guardrails = ask("Which must not get worse?", [name for name in names if name not in primary], default=[])
        return {"primary": primary, "guardrails": guardrails}

    def _metric_named(self, name: str) -> str:
        offered = list(self._offer.metrics)
        if found := matches(name, offered):
            return offered[found[0]]
        for column in self._found(name):  # one that did not look like an outcome
            self._offer.add(column.name, {"value": column.name})
            return list(self._offer.metrics)[-1]
        return chosen(name, offered)

    def _timing(self, metrics: dict[str, Document]) -> Document:
        start, window = self._options.start, self._options.window
        counted = [metric for metric in metrics.values() if "source" in metric]
        timed = [metric for metric in counted if "time" in self._offer.sources[metric["source"]].part.columns]
        if "time" in self._exposures.columns:
            self.spare |= dict.fromkeys(("start", "end", "as_of"), "YYYY-MM-DD") | {"timezone": "UTC"}
        elif timed and not start:
            question = f"{self._exposures.name} has no time column. On what date were its units exposed?"
            start = self._questions.ask(
                question, lambda text: parse_when(text).isoformat(), default=None, flag="--start"
            )
        if timed:
            self.spare |= {"lookback": "14d"} | ({"window": "7d"} if timed == counted else {})
        if window is not None:
            window = _window(window)
        elif timed:
            question = "Attribution window: for how long after exposure do events count? Like 7d, or none for no limit."
            window = self._questions.ask(question, _window, default=NO_WINDOW, flag="--window")
        if window and timed and timed != counted:  # a source with no times cannot have one
            for metric in timed:
                metric["window"] = window
            window = None
        return {"start": start, "window": window}

    def _missing(self, metrics: dict[str, Document]) -> str | None:
        read = [metric["value"] for metric in metrics.values() if "source" not in metric]
        attributes = [(part, column) for part in self._holders[1:] for column in part.survey.columns]
        gappy = [name for name in read if any(arm.filled.get(name, arm.rows) < arm.rows for arm in self._arms)]
        gappy += [c.name for part, c in attributes if c.name in read and c.filled < part.survey.rows]
        if self._options.missing or not gappy:
            return self._options.missing
        question = f"There are empty cells in {listing(gappy)}. Does one mean zero, or is the value unknown (drop)?"
        return self._questions.one_of(question, ("zero", "drop"), default=None, flag="--missing zero|drop")

    def _spammers(self) -> Document | None:
        options = self._options
        flags = [column.name for part in self._holders for column in proposal.bot_flags(part.survey)]
        marks = {"column": options.spammer_column or next(iter(flags), None), "ids": self._table_of("spammers")}
        rule: Document = {key: value for key, value in marks.items() if value}
        rule |= self._activity_rule(options.max_events) if options.max_events else {}
        if "count" in self._exposures.columns and not options.spammers:
            return None
        source = next(iter(self._offer.sources), None)
        example = {"source": source, "max_events": 100} if source else {"column": "is_bot"}
        self.spare["spammers"] = {"action": "cap", **example}
        question = "What should happen to spammers and bots?" + (f" They are marked by {flow(rule)}." if rule else "")
        action = options.spammers or self._questions.one_of(
            question, SPAMMER_ACTIONS, default="keep", flag="--spammers"
        )
        if action != "keep" and not rule:
            question = "Who are the spammers? Name a true/false column" + (
                f", or a limit like {source}=100." if source else "."
            )
            flag = "--spammer-column COL or --max-events SOURCE=N"
            rule = self._questions.ask(question, self._rule_from, default=None, flag=flag)
        return {"action": action, **rule} if rule else None

    def _rule_from(self, answer: str) -> Document:
        for column in self._found(answer):
            return {"column": column.name}
        return self._activity_rule(answer)

    def _activity_rule(self, text: str) -> Document:
        source, _, limit = (piece.strip() for piece in text.rpartition("="))
        if not (source and limit.isdecimal() and len(limit) < 10 and int(limit)):
            raise TrueliftError(f"{quoted(text)} is not a column, or a source with its most events, like orders=100.")
        return {"source": chosen(source, list(self._offer.sources)), "max_events": int(limit)}

    def _segments(self, metrics: dict[str, Document]) -> list[str]:
        columns = [column for part in self._holders for column in proposal.segments(part.survey, part.columns.values())]
        measured = [metric.get("value") for metric in metrics.values()]
        kinds = proposal.kinds_of_event(self._exposures.survey)
        columns = [column for column in columns if column.name not in measured and column not in kinds]
        names = self.spare["segments"] = list(dict.fromkeys(column.name for column in columns))
        if (given := self._options.segments) is not None:
            return [name for name in given if name.lower() != "none" or self._found(name)]
        viewport = [column.name for column in proposal.viewports(columns)][:1]
        return self._questions.some_of("Break the results down by viewport or other segments?", names, default=viewport)


def _table(part: Part) -> Document:
    declared = part.survey.table.declared
    columns = {key: column.name for key, column in part.columns.items()}
    spelling = {key: getattr(declared, key) for key in SPELLING_KEYS}
    entry = {"table": declared.table, **columns, **spelling}
    return {key: value for key, value in entry.items() if value}


def _source(events: Events) -> Document:
    """The exposures table may be one too."""
    entry = _table(events.part) | {"where": events.where}
    return {key: value for key, value in entry.items() if value and key in Source.model_fields}


def _window(text: object) -> str | None:
    if str(text).lower() == NO_WINDOW:
        return None
    with suppress(ValueError):
        if duration := parse_duration(text):
            return spell_duration(duration)
    raise TrueliftError(f"{quoted(text)} is not a window. Write it like 7d, 24h or 2w, or none.")
