"""The platform and the lowest app version that an experiment's targeting lets in.

Rules are tried in order, nest, and can exclude, so no one condition gives the answer. Instead they are run on a
visitor from each system, at each version where a rule could change its mind.
"""

import math
from collections.abc import Callable, Iterable

from truelift import wording
from truelift.reviewing.records import Limit, Targeting
from truelift.reviewing.services.statsig import conditions
from truelift.reviewing.services.statsig.conditions import (
    ALWAYS,
    APP_SYSTEMS,
    DESKTOP_SYSTEMS,
    EITHER,
    NEVER,
    UNREADABLE,
    Can,
    Outcomes,
    Version,
    Visitor,
)
from truelift.reviewing.services.statsig.shapes import Condition, Experiment, Gate, Rule
from truelift.spec.review import Platform

Key = tuple[str, str]

MAX_NESTING = 20
_INLINE = ("inline", "")
_OLDEST: Version = (0,)
_MOST_LINES = 20


def targeting(experiment: Experiment, find: Callable[[str, str], Gate | None]) -> Targeting:
    """`find("gates" or "segments", id)` gives None for one that could not be read."""
    rules = _Rules(experiment, find)
    if not rules.entries:
        everyone = "The experiment has no targeting gate and no inline rules"
        return Targeting(
            platform="both",
            apps=dict.fromkeys(APP_SYSTEMS),
            platform_evidence=[f"{everyone}, so every platform is let in."],
            version_evidence=[f"{everyone}, so there is no minimum version."],
        )
    # A rule for the staff or a few testers does not make the audience, unless there is no other.
    admitted = rules.admitted(is_listed=False) or rules.admitted(is_listed=True)
    if not admitted:
        nobody = ["Unknown: as the rules stand today they let nobody in.", *rules.described()]
        return Targeting(platform_evidence=nobody, version_evidence=nobody)
    sure = [visitor for visitor, can in admitted.items() if can == Can.YES]
    platform, platform_reason = _platform(admitted, sure)
    apps = _minimums(admitted, rules.versions)
    is_known = apps == _minimums(sure, rules.versions)
    version, version_reason = _version(apps) if is_known else (None, "Unknown: it hangs on what could not be read.")
    return Targeting(
        platform=platform,
        version=version,
        apps=apps if is_known else {},
        passing=math.prod(rules.even_shares.values()),
        limits=rules.limits(),
        platform_evidence=[platform_reason, *rules.described()],
        version_evidence=[version_reason, *rules.described(conditions.is_on_version)],
    )


class _Rules:
    """A visitor must pass every one of `entries`. A gate that could not be read is None."""

    def __init__(self, experiment: Experiment, find: Callable[[str, str], Gate | None]) -> None:
        self.gates: dict[Key, Gate | None] = {}
        if experiment.inline_targeting_rules:
            self.gates[_INLINE] = experiment.inline_gate
        elif "".join(experiment.inline_targeting_rules_json.split()) not in ("", "{}", "[]", "null"):
            self.gates[_INLINE] = None
        own = [("gates", experiment.targeting_gate_id)] if experiment.targeting_gate_id else []
        self.entries = [*self.gates, *own]
        pending = [*own, *experiment.inline_gate.refers_to]
        for key in pending:
            if key not in self.gates:
                gate = self.gates[key] = find(*key)
                pending += gate.refers_to if gate else []
        live = [rule for gate in self.gates.values() if gate for rule in gate.rules or () if rule.is_live]
        self._conditions = [condition for rule in live for condition in rule.conditions]
        self.versions = _turning_points(self._conditions)
        shares = {key: _shares(self.gates[key]) for key in self.entries}
        self.even_shares = {key: found[0] / 100 for key, found in shares.items() if len(found) == 1}

    def admitted(self, *, is_listed: bool) -> dict[Visitor, Can]:
        # A rule on iOS or Android means the app, unless the rules also speak of browsers.
        browsers = DESKTOP_SYSTEMS + APP_SYSTEMS * any(map(conditions.is_on_browser, self._conditions))
        visitors = [Visitor(system, None, is_listed) for system in browsers]
        visitors += [Visitor(system, version, is_listed) for system in APP_SYSTEMS for version in self.versions]
        chances = {visitor: _Trial(self.gates, visitor).passes(self.entries) for visitor in visitors}
        return {visitor: can for visitor, can in chances.items() if can}

    def limits(self) -> list[Limit]:
        uneven = [gate for key, gate in self.gates.items() if key not in self.even_shares]
        tests = {_test(one): one.field or one.type for one in self._conditions if conditions.picks_a_part(one)}
        shares = {f"{share:g}% passing": None for gate in uneven for share in _shares(gate) if share < 100}
        return [Limit(text=text, field=field) for text, field in (tests | shares).items()]

    def described(self, is_relevant: Callable[[Condition], bool] | None = None) -> list[str]:
        lines = [line for key, gate in self.gates.items() for line in _described(key, gate, is_relevant)]
        return lines[:_MOST_LINES] + [f"And {len(lines) - _MOST_LINES:,} more rules."] * (len(lines) > _MOST_LINES)


class _Trial:
    """The rules, run on one visitor."""

    def __init__(self, gates: dict[Key, Gate | None], visitor: Visitor) -> None:
        self._gates, self._visitor = gates, visitor
        self._known: dict[Key, Outcomes] = {}

    def passes(self, keys: list[Key]) -> Can:
        return min(self._gate(key, 0).hold for key in keys)

    def _gate(self, key: Key, depth: int) -> Outcomes:
        if key not in self._known:
            self._known[key] = UNREADABLE  # what a gate that refers to itself finds
            if (gate := self._gates[key]) and depth < MAX_NESTING:
                self._known[key] = self._run(gate, depth)
        return self._known[key]

    def _run(self, gate: Gate, depth: int) -> Outcomes:
        if gate.type.endswith("_list"):
            return EITHER if self._visitor.is_listed else NEVER
        if gate.rules is None or not gate.is_enabled:  # switched off or launched since, so its rules no longer tell
            return UNREADABLE
        reaches, passes, fails = Can.YES, Can.NO, Can.NO
        for rule in (rule for rule in gate.rules if rule.is_live):
            each = [self._condition(condition, depth) for condition in rule.conditions] or [ALWAYS]
            matches = min(reaches, *(outcomes.hold for outcomes in each))
            passes = max(passes, matches) if rule.pass_percentage > 0 else passes
            fails = max(fails, matches) if rule.pass_percentage < 100 else fails
            reaches = min(reaches, max(outcomes.fail for outcomes in each))
        return Outcomes(passes, max(fails, reaches))

    def _condition(self, condition: Condition, depth: int) -> Outcomes:
        if not condition.refers_to:
            return conditions.outcomes(condition, self._visitor)
        each = [self._gate(key, depth + 1) for key in condition.refers_to]
        passes_one = Outcomes(max(outcomes.hold for outcomes in each), min(outcomes.fail for outcomes in each))
        return passes_one if condition.type.startswith("passes") else passes_one.opposite


def _shares(gate: Gate | None) -> list[float]:
    """The percentages at which its rules let a crowd in."""
    rules = [rule for rule in gate.rules or () if rule.is_live] if gate and gate.is_enabled else []
    for_many = (rule for rule in rules if not any(map(conditions.names_people, rule.conditions)))
    return sorted({min(rule.pass_percentage, 100) for rule in for_many if rule.pass_percentage > 0})


def _turning_points(found: list[Condition]) -> dict[Version, str]:
    """Each version that a rule names, the next one after it, and the oldest of all, with their spellings."""
    named = {
        version: text.strip().lstrip("vV")
        for condition in filter(conditions.is_on_version, found)
        for text in condition.target_value
        if (version := conditions.parse_version(text))
    }
    padded = [version + (0,) * (3 - len(version)) for version in named]
    following = [(*version[:-1], version[-1] + 1) for version in padded]
    return dict(sorted(({_OLDEST: "0"} | {after: ".".join(map(str, after)) for after in following} | named).items()))


def _platform(admitted: Iterable[Visitor], sure: list[Visitor]) -> tuple[Platform | None, str]:
    apps = list(dict.fromkeys(visitor.system for visitor in admitted if visitor.version is not None))
    if not apps:
        return "web", "The rules let in browsers, and no app."
    if all(visitor.version is not None for visitor in admitted):
        return "mobile", f"The rules let in {wording.joined(apps)}, and no desktop browser."
    if len({visitor.version is None for visitor in sure}) == 2:
        return "both", f"The rules let in browsers, and {wording.joined(apps)}."
    return None, "Unknown: it hangs on what could not be read."


def _minimums(admitted: Iterable[Visitor], spellings: dict[Version, str]) -> dict[str, str | None]:
    lowest: dict[str, str | None] = {}
    for visitor in admitted:  # in rising order of version
        if visitor.version is not None:
            lowest.setdefault(visitor.system, None if visitor.version == _OLDEST else spellings[visitor.version])
    return lowest


def _version(apps: dict[str, str | None]) -> tuple[str | None, str]:
    if not apps:
        return None, "No app is let in, so there is no minimum version."
    each = [f"{system} from {version}" if version else f"{system} at any version" for system, version in apps.items()]
    lowest = min(apps.values(), key=lambda version: conditions.parse_version(version or "") or ())
    return lowest, f"The rules let in {wording.joined(each)}."


def _described(key: Key, gate: Gate | None, is_relevant: Callable[[Condition], bool] | None) -> list[str]:
    name = "Inline targeting" if key == _INLINE else f"{key[0][:-1].capitalize()} {key[1]}"
    if gate is None:
        why = ": Statsig gave it only in its internal format" if key == _INLINE else ""
        return [f"{name} is unreadable{why}."]
    if not gate.is_enabled:
        return [f"{name} is switched off or launched, so its rules may not be those of the experiment."]
    if gate.type.endswith("_list"):
        return [] if is_relevant else [f"{name} is a list of ids."]
    relevant = [rule for rule in gate.rules or () if not is_relevant or any(map(is_relevant, rule.conditions))]
    return [f"{name}, rule {rule.name or 'without a name'}: {_rule(rule)}." for rule in relevant]


def _rule(rule: Rule) -> str:
    tests = " and ".join(map(_test, rule.conditions)) or "everyone"
    if not rule.is_live:
        return f"{tests}; not counted, as it is for {wording.joined(rule.environments)} only"
    return f"{tests}; {f'{rule.pass_percentage:g}% pass' if rule.pass_percentage else 'excluded'}"


def _test(condition: Condition) -> str:
    if condition.type == "public":
        return "everyone"
    if conditions.names_people(condition):  # their addresses and ids do not belong in a review
        return f"named people by {condition.type}"
    values = ", ".join(condition.target_value[:6]) + ", …" * (len(condition.target_value) > 6)
    return " ".join(filter(None, [condition.field or condition.type, condition.operator, values]))
