"""The sources and metrics that a set of tables offers."""

import re
from dataclasses import dataclass, field
from typing import Any

from truelift.analysis.reading import proposal
from truelift.analysis.reading.survey import Facts
from truelift.workflows.init.tables import Part, unused

_MOST_KINDS_OF_EVENT = 12


@dataclass(frozen=True)
class Events:
    """A source: the rows of a table, or those of them that hold certain values."""

    part: Part
    only: dict[str, str]

    @property
    def where(self) -> str | None:
        if not self.only:
            return None
        from sqlglot import exp

        sides = [
            exp.column(name, quoted=not re.fullmatch("[a-z_]+", name)).eq(text) for name, text in self.only.items()
        ]
        return exp.and_(*sides).sql(self.part.survey.engine.dialect)


@dataclass
class Offer:
    sources: dict[str, Events] = field(default_factory=dict)
    metrics: dict[str, dict[str, Any]] = field(default_factory=dict)
    likely: list[str] = field(default_factory=list)  # the others may only describe the units
    exposures: Events | None = None  # in a log of all events, those that are exposures
    purchases: list[str] = field(default_factory=list)  # the metrics that say whether a unit bought

    def add(self, name: str, metric: dict[str, Any], *, is_likely: bool = True) -> None:
        if metric.get("source") and name in self.metrics:
            name = f"{metric['source']}_{name}"
        name = unused(name, list(self.metrics))
        is_unwanted = proposal.lower_is_better(name) or proposal.lower_is_better(metric.get("source", ""))
        self.metrics[name] = metric | ({"better": "lower"} if is_unwanted else {})
        self.likely += [name] * is_likely


def offer_of(parts: list[Part], experiment: str | None, taken: list[Facts]) -> Offer:
    offer, exposures = Offer(), parts[0]
    events = [part for part in parts if part.role == "events"]
    if not events and _is_a_log_of_events(exposures, taken):
        column = exposures.columns.get("experiment")
        _add_events(offer, exposures, {column.name: experiment} if column and experiment else {}, taken)
        _set_exposures_apart(offer)
    else:
        _add_columns(offer, exposures, taken, is_likely=not events)
    if exposures.exposure_event:
        kind = proposal.kinds_of_event(exposures.survey)[0]
        offer.exposures = Events(exposures, {kind.name: exposures.exposure_event})
    for part in events:
        _add_events(offer, part, {}, taken)
    for part in parts:
        if part.role == "units":
            _add_columns(offer, part, taken, is_likely=not offer.likely)
    _name_conversion(offer)
    return offer


def _name_conversion(offer: Offer) -> None:
    """A write-up says `conversion` for `any_orders`, and a review can only check what it can tie to a metric."""
    is_taken = any("conver" in name.lower() and not name.startswith("any_") for name in offer.metrics)
    if len(offer.purchases) == 1 and offer.purchases[0] in offer.metrics and not is_taken:
        offer.metrics[offer.purchases[0]]["aliases"] = ["conversion"]


def _set_exposures_apart(offer: Offer) -> None:
    """Where one kind of event is the exposure, the clock starts there, and it is no outcome."""
    found = [name for name in offer.sources if proposal.is_exposure_event(name)]
    if len(found) == 1 and len(offer.sources) > 1:
        offer.exposures = offer.sources.pop(found[0])
        offer.metrics = {name: metric for name, metric in offer.metrics.items() if metric["source"] != found[0]}
        offer.likely = [name for name in offer.likely if name in offer.metrics]


def _numbers(part: Part, taken: list[Facts]) -> list[Facts]:
    return proposal.numbers(part.survey, [*part.columns.values(), *taken])


def _is_a_log_of_events(exposures: Part, taken: list[Facts]) -> bool:
    """One table with the arm on every event, whose rows are to be summed for each unit."""
    unit, changing = (
        exposures.columns.get("unit"),
        _numbers(exposures, taken) + proposal.kinds_of_event(exposures.survey),
    )
    return unit is not None and exposures.survey.varies_within(unit, changing)


def _add_columns(offer: Offer, part: Part, taken: list[Facts], *, is_likely: bool) -> None:
    numbers, is_totals = _numbers(part, taken), "count" in part.columns
    earlier = {} if is_totals else proposal.earlier_values(numbers)
    for column in numbers:
        if column not in earlier.values():
            # With no kind, the whole column decides between a proportion and a mean, not its first rows.
            metric = {"value": column.name} | ({"pre": earlier[column].name} if column in earlier else {})
            is_outcome = proposal.may_count_units(column) if is_totals else not proposal.describes(column)
            offer.add(column.name, metric, is_likely=is_likely and is_outcome)


def _add_events(offer: Offer, part: Part, only: dict[str, str], taken: list[Facts]) -> None:
    numbers = _numbers(part, taken)
    kind = next(iter(proposal.kinds_of_event(part.survey)), None)
    groups = part.survey.groups(kind, numbers, limit=_MOST_KINDS_OF_EVENT, whole=False) if kind else []
    if kind is None or len(groups) < 2:
        _add_source(offer, part.name, Events(part, only), numbers)
        return
    for group in groups:
        if group.label != part.exposure_event:
            filled = [column for column in numbers if group.filled[column.name]]
            _add_source(offer, _as_name(group.label), Events(part, only | {kind.name: group.label}), filled)


def _as_name(label: str) -> str:
    """`Order Completed` as `order_completed`, which needs no quotes in a spec or a flag."""
    words = label.lstrip("$").split()
    return "_".join(words).lower() if words[1:] else "".join(words) or label


def _add_source(offer: Offer, name: str, events: Events, numbers: list[Facts]) -> None:
    source, part = unused(name, list(offer.sources)), events.part
    offer.sources[source] = events
    # Where rows only carry measurements or outcomes, having one says nothing.
    is_carrier = any(proposal.is_waiting_time(column.name) for column in numbers) or (
        "time" not in part.columns and any(column.is_flag and not proposal.never_varies(column) for column in numbers)
    )
    is_everyone = part.role == "exposures" and not proposal.kinds_of_event(part.survey)
    offer.add(f"any_{source}", {"kind": "proportion", "source": source}, is_likely=not (is_carrier or is_everyone))
    if proposal.is_purchase(source, numbers) and not (is_carrier or is_everyone):
        offer.purchases.append(list(offer.metrics)[-1])
    offer.add(source, {"kind": "mean", "source": source}, is_likely=not (is_carrier or part.columns["unit"].is_unique))
    for column in numbers:
        own = {"source": source, "value": column.name}
        name = _as_name(column.key) if column.key != column.name else column.name
        if proposal.is_waiting_time(name):
            offer.add(f"{name}_p95", {"kind": "quantile", **own, "q": 0.95})
        else:
            kind = "proportion" if column.is_flag else "mean"
            is_outcome = not (proposal.describes(column) or proposal.never_varies(column))
            offer.add(name, {"kind": kind, **own}, is_likely=is_outcome)
