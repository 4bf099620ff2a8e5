"""Statsig's replies as a PlatformView. Nothing here reaches the network."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any, TypeVar

from truelift.analysis.judging.decision import decide_all
from truelift.documents import validated
from truelift.errors import TrueliftError, quoted
from truelift.results import Dates, Excluded, Results
from truelift.reviewing.records import Flag, PlatformView
from truelift.reviewing.services.statsig import metrics
from truelift.reviewing.services.statsig.comparisons import comparison
from truelift.reviewing.services.statsig.links import LINK
from truelift.reviewing.services.statsig.shapes import ZONE, ZONE_NAME, Experiment, Exposures, Gate, Pulse, Row, Shape
from truelift.reviewing.services.statsig.targeting import targeting
from truelift.spec.review import Term
from truelift.version import __version__

Part = TypeVar("Part", bound=Shape)

_LONGEST_PLAN_DAYS = 3650


def platform_view(replies: Mapping[str, Any], glossary: Mapping[str, Term] | None = None) -> PlatformView:
    """`replies` come from `fetch` or `read_replies`. A part that is missing or unreadable becomes a gap."""
    experiment = validated(Experiment, replies.get("experiment"), "The Statsig experiment")
    parts = _Parts(replies)
    if not experiment.marked_control:
        parts.gaps.append(f"Statsig marks no group as control, so the first, {experiment.control.name}, was taken.")
    pulses, exposures = parts.pulses(experiment), parts.exposures()
    measured = metrics.gather(experiment, pulses)
    audience = targeting(experiment, parts.gate)
    share = None if experiment.allocation is None else min(max(experiment.allocation / 100, 0), 1)
    return PlatformView(
        flag=Flag(
            name=experiment.id,
            layer=experiment.layer_id or None,
            parameters=list(dict.fromkeys(name for group in experiment.groups for name in group.parameter_values)),
        ),
        url=experiment.permalink
        if experiment.permalink.startswith("https://") and LINK.match(experiment.permalink)
        else None,
        results=_results(experiment, pulses, exposures, measured, glossary or {}) if pulses else None,
        allocation=None if share is None else share * audience.passing,
        split=experiment.split,
        planned_effect={
            name: abs(metric.declared.hypothesized_value) / 100
            for name, metric in measured.items()
            if metric.declared and metric.declared.hypothesized_value
        },
        targeting=audience,
        exposed={day: sum(series.up_to(day) for series in exposures.groups) for day in exposures.days},
        gaps=list(dict.fromkeys(parts.gaps)),
    )


class _Parts:
    """Reads the parts that the review can do without, and notes each that it has to."""

    def __init__(self, replies: Mapping[str, Any]) -> None:
        self._replies = replies
        self.gaps: list[str] = []

    def pulses(self, experiment: Experiment) -> dict[str, Pulse]:
        found = {}
        for group in experiment.treatments:
            label = f"Statsig's results for {quoted(group.name)}"
            pulse = self._read(Pulse, self._stored("results", group.key), f"results/{group.key}", label)
            if pulse and pulse.rows:
                found[group.name] = pulse
            elif pulse:
                self.gaps.append(f"{label} are empty. They come about a day after the experiment starts.")
        return found

    def exposures(self) -> Exposures:
        data = self._replies.get("exposures")
        wrapped = None if data is None else {"groups": data}
        return self._read(Exposures, wrapped, "exposures", "Statsig's cumulative exposures") or Exposures()

    def gate(self, kind: str, name: str) -> Gate | None:
        return self._read(Gate, self._stored(kind, name), f"{kind}/{name}", f"Statsig's {kind[:-1]} {quoted(name)}")

    def _stored(self, kind: str, name: str) -> Any:
        stored = self._replies.get(kind)
        return stored.get(name) if isinstance(stored, dict) else None

    def _read(self, shape: type[Part], data: Any, part: str, label: str) -> Part | None:
        if data is None:
            self.gaps.append(f"{label} could not be read. {self._stored('failures', part) or 'No reply was given.'}")
            return None
        try:
            return validated(shape, data, f"{label} could not be read")
        except TrueliftError as error:
            self.gaps.append(str(error))
            return None


def _results(
    experiment: Experiment,
    pulses: dict[str, Pulse],
    exposures: Exposures,
    measured: dict[str, metrics.Measured],
    glossary: Mapping[str, Term],
) -> Results:
    from truelift.reviewing.services.statsig import health  # SciPy is slow to import

    summaries = {name: metrics.summary(name, metric, experiment, glossary) for name, metric in measured.items()}
    comparisons = [
        comparison(name, summaries[name], variant, metric.rows.get(variant, Row()), experiment)
        for name, metric in measured.items()
        for variant in pulses
    ]
    results_day = min((pulse.ds for pulse in pulses.values() if pulse.ds), default=None)
    dates = _dates(experiment, results_day, exposures.days)
    exposed = {group.name: series.up_to(results_day) for group in experiment.groups if (series := exposures.of(group))}
    arms, are_whole = (exposed, True) if any(exposed.values()) else _units_in_metrics(experiment, pulses)
    checks = health.checks(experiment, arms if are_whole else {})
    return Results(
        id=experiment.id,
        control=experiment.control.name,
        arms=_units_in_metrics(experiment, pulses)[0] | arms,
        excluded=Excluded(),
        checks=checks,
        comparisons=comparisons,
        decision=decide_all(comparisons, summaries, checks, finished=dates.finished),
        alpha=experiment.alpha,
        metrics=summaries,
        dates=dates,
        spec=_spec(experiment, dates),
        versions={"truelift": __version__, "source": "Statsig"},
    )


def _units_in_metrics(experiment: Experiment, pulses: dict[str, Pulse]) -> tuple[dict[str, int], bool]:
    """The most units that any metric has, and whether they are all who were exposed.

    A ratio counts only those who took part, so it takes two metrics with the same counts to show that.
    """
    arms, are_whole = {experiment.control.name: 0}, True
    for variant, pulse in pulses.items():
        counts = Counter((round(row.control_units or 0), round(row.test_units or 0)) for row in pulse.rows)
        control, arms[variant] = most = max(counts, key=sum)
        arms[experiment.control.name] = max(arms[experiment.control.name], control)
        are_whole &= counts[most] > 1
    return arms, are_whole


def _dates(experiment: Experiment, results_day: date | None, exposure_days: list[date]) -> Dates:
    first = experiment.start_time.date() if experiment.start_time else min(exposure_days, default=None)
    covered = results_day or max(exposure_days, default=None)
    is_running = experiment.status in ("active", "setup", "")
    stops = [] if is_running else [moment for moment in (experiment.end_time, experiment.decision_time) if moment]
    stopped = (min(stops) - timedelta(milliseconds=1)).date() if stops else None  # midnight adds no day
    planned_days = round(experiment.duration or 0)
    planned = first + timedelta(planned_days - 1) if first and 0 < planned_days <= _LONGEST_PLAN_DAYS else None
    last = min(filter(None, [stopped, covered]), default=None)
    is_finished = not is_running or bool(planned and covered and covered >= planned)
    return Dates(
        timezone=ZONE_NAME,
        first_exposure=first,
        last_exposure=last,
        as_of=datetime.combine(covered, time.max, ZONE) if covered else None,
        planned_end=last if is_finished else planned,  # Statsig lets an experiment stop early, or outrun its plan
        finished=is_finished,
    )


def _spec(experiment: Experiment, dates: Dates) -> dict[str, Any]:
    """The keys of an experiment.yaml that Statsig has an answer to."""
    spec = {
        "id": experiment.id,
        "control": experiment.control.name,
        "split": [{"split": experiment.split}] if experiment.split else None,
        "start": dates.first_exposure and dates.first_exposure.isoformat(),
        "end": dates.last_exposure and dates.last_exposure.isoformat(),
        "timezone": ZONE_NAME,
        "alpha": experiment.alpha,
    }
    return {key: value for key, value in spec.items() if value is not None}
