"""Scoring a judge's picks, so that its opinion is worth no more than its record."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import Field, model_validator

from truelift.errors import TrueliftError, quoted, suggestion
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, Lenient, now, read_stored, write_json
from truelift.jab.funnel.records import Text, Texts
from truelift.jab.funnel.spelling import folded
from truelift.jab.steps.rounds import all_rounds
from truelift.wording import plural

KEY_FILE = "lineup-key.json"


class Key(Lenient):
    """What a lineup hides."""

    names: dict[str, str]
    culprit: str | None = None
    flaw: str | None = None


class Judgment(Lenient):
    """A judge's answer. The pick and the reason may also lie under `failed`."""

    round: int | None = None
    plans: Texts = Field(default_factory=list)
    question: Text = ""
    judge_pick: Text = Field("", description="The plan that failed, by its label.")
    judge_reason: Text = ""
    culprit: Text | None = Field(None, description="The plan known to have failed. Not for the judge to fill in.")

    @model_validator(mode="before")
    @classmethod
    def _either_shape(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        failed = data["failed"] if isinstance(data.get("failed"), dict) else {}
        lifted = {key: data.get(key) or failed.get(key) for key in ("judge_pick", "judge_reason", "culprit")}
        if isinstance(plans := data.get("plans"), list | dict):
            lifted["plans"] = [plan.get("name", plan) if isinstance(plan, dict) else plan for plan in plans]
        return data | {key: value for key, value in lifted.items() if value is not None}


class _Scored(Judgment):
    planted: bool = False
    scored: str = ""

    @property
    def is_hit(self) -> bool | None:
        return _label(self.judge_pick) == _label(self.culprit) if self.judge_pick and self.culprit else None


class _Log(Lenient):
    entries: list[_Scored] = Field(default_factory=list)


def score_lineup(skill: Skill, judgment: Judgment) -> Document:
    """Record the pick and reveal the culprit. A lineup counts once, and its first pick stands."""
    if not judgment.judge_pick:
        raise TrueliftError("The lineup has no `judge_pick`. Add the name of the plan that the judge chose.")
    with skill.lock(creating=True):
        number, key = _key_for(skill, judgment)
        entry = _scored(judgment, number, key)
        log = _read_log(skill)
        earlier = next((old for old in log.entries if _is_same_lineup(old, entry, is_keyed=bool(key))), None)
        if earlier and _label(earlier.judge_pick) != _label(entry.judge_pick):
            raise TrueliftError(f"Round {number}'s lineup is scored, and its first pick stands. Make a new lineup.")
        if earlier and earlier.culprit and not entry.culprit:
            entry = earlier
        log.entries = [*(old for old in log.entries if old is not earlier), entry]
        write_json(_log_file(skill), {"entries": [old.model_dump() | {"hit": old.is_hit} for old in log.entries]})
    revealed = {"names": key.names, "flaw": key.flaw} if key else {}
    return {"hit": entry.is_hit, "culprit": entry.culprit, "was_planted": entry.planted, **revealed} | _stats(log)


def lineup_stats(skill: Skill) -> Document:
    """The hit rate with its 95% interval, over all lineups with a known culprit and over the planted ones."""
    if not skill.folder.is_dir():
        raise TrueliftError(f"{skill.folder} is not a skill folder. Check the path.")
    return _stats(_read_log(skill))


def is_judged(skill: Skill, number: int) -> bool:
    """Whether the round has a scored lineup of lettered plans, which a new one would be mistaken for."""
    return any(entry.round == number and entry.plans[:1] == ["A"] for entry in _read_log(skill).entries)


def _key_for(skill: Skill, judgment: Judgment) -> tuple[int | None, Key | None]:
    """The lineup that the engine made, unless the judgment is about plans under their own names."""
    keyed = [past for past in all_rounds(skill) if (past.private / KEY_FILE).exists()]
    keyed = [past for past in keyed if judgment.round in (None, past.number)]
    if keyed:
        key = read_stored(Key, keyed[-1].private / KEY_FILE)
        if set(map(_label, judgment.plans)) <= set(map(_label, key.names)):
            return keyed[-1].number, key
    return judgment.round, None


def _scored(judgment: Judgment, number: int | None, key: Key | None) -> _Scored:
    plans = list(key.names) if key else judgment.plans
    culprit = (key and key.culprit) or judgment.culprit
    settled = {
        "round": number,
        "plans": plans,
        "judge_pick": _one_of(plans, judgment.judge_pick),
        "culprit": _one_of(plans, culprit) if culprit else None,
        "planted": bool(key and key.culprit),
        "scored": now(),
    }
    return _Scored.model_validate(judgment.model_dump(exclude={"failed"} if key else None) | settled)


def _one_of(plans: Sequence[str], name: str) -> str:
    matches = [plan for plan in plans if _label(plan) == _label(name)]
    if plans and not matches:
        raise TrueliftError(f"{quoted(name)} is not in the lineup. {suggestion(name, plans)}")
    return matches[0] if matches else name


def _label(name: str) -> str:
    """`Plan A`, `a` and `plans/a.json` are one plan."""
    path = PurePosixPath(name)
    label = folded(path.stem if path.suffix in (".json", ".yaml", ".yml") else name)
    return label.removeprefix("plan").lstrip("-") or label


def _is_same_lineup(old: _Scored, new: _Scored, *, is_keyed: bool) -> bool:
    if new.round is None or (old.round, old.plans) != (new.round, new.plans):
        return False
    is_repeated = (old.question, old.judge_pick, old.judge_reason) == (new.question, new.judge_pick, new.judge_reason)
    return is_keyed or (is_repeated and (old.culprit == new.culprit or None in (old.culprit, new.culprit)))


def _stats(log: _Log) -> Document:
    scored = [entry for entry in log.entries if entry.is_hit is not None]
    overall = _rate(scored)
    return overall | {
        "n_unscored": len(log.entries) - len(scored),
        "planted": _rate([entry for entry in scored if entry.planted]),
        "message": _message(overall),
    }


def _rate(scored: Sequence[_Scored]) -> Document:
    hits, count = sum(bool(entry.is_hit) for entry in scored), len(scored)
    rate: Document = {"n_scored": count, "hits": hits, "hit_rate": None, "interval": None, "chance": None}
    if scored:
        from truelift.stats.resplits import rate_bounds  # loads NumPy, which a skill with no lineups never needs

        rate |= {"hit_rate": hits / count, "interval": list(rate_bounds(hits / count, count))}
        if all(entry.plans for entry in scored):
            rate["chance"] = sum(1 / len(entry.plans) for entry in scored) / count
    return rate


def _message(rate: Document) -> str:
    if not rate["n_scored"]:
        return "No lineup with a known culprit has been scored, so the judge's picks are only opinions."
    low, high = rate["interval"]
    record = (
        f"The judge found the culprit in {rate['hits']} of {plural(rate['n_scored'], 'lineup')}: "
        f"{rate['hit_rate']:.0%} (95% interval {low:.0%} to {high:.0%})."
    )
    if rate["chance"] is None:
        return record
    standing = "better than" if low > rate["chance"] else "not shown to be better than"
    return f"{record} That is {standing} guessing, at {rate['chance']:.0%}."


def _log_file(skill: Skill) -> Path:
    return skill.history / "lineup_log.json"


def _read_log(skill: Skill) -> _Log:
    return read_stored(_Log, _log_file(skill)) if _log_file(skill).exists() else _Log()
