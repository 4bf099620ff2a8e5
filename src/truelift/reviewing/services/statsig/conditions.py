"""Whether one targeting condition can hold for a visitor of whom only the device and the app's version are known."""

import operator
import re
from enum import IntEnum
from typing import NamedTuple

from truelift.reviewing.names import name_key
from truelift.reviewing.services.statsig.shapes import Condition

Version = tuple[int, ...]

APP_SYSTEMS = ("iOS", "Android")
DESKTOP_SYSTEMS = ("Windows", "Mac OS X", "Linux")

_VERSION_TESTS = {
    "version_gt": operator.gt,
    "version_gte": operator.ge,
    "version_lt": operator.lt,
    "version_lte": operator.le,
    "version_eq": operator.eq,
    "any": operator.eq,
}
_OPPOSITES = {"none": "any", "neq": "any", "version_neq": "any", "str_contains_none": "str_contains_any"}
_SYSTEM_NAMES = {"macos": "macosx", "macosx": "macosx", "osx": "macosx", "ipados": "ios", "iphoneos": "ios"}
_PLATFORM_FIELDS = ("platform", "os", "osname", "client", "clienttype", "clientplatform", "appplatform", "deviceos")
_VERSION_FIELDS = ("appversion", "clientversion")
_PLATFORM_WORDS = {"ios", "android", "web", "mobile", "app", "native", "desktop", "windows", "macosx", "linux"}
_PEOPLE = ("user_id", "unit_id", "email", "ip_address")
# These pick some visitors on every platform and version.
_UNRELATED = (*_PEOPLE, "country", "locale", "time", "custom_field", "os_version", "experiment_group")
_IN_A_BROWSER = ("browser_name", "browser_version", "url")


class Can(IntEnum):
    """Ordered, so that `min` is "and" and `max` is "or". UNSURE hangs on something that could not be read."""

    NO = 0
    UNSURE = 1
    YES = 2


class Outcomes(NamedTuple):
    hold: Can
    fail: Can

    @property
    def opposite(self) -> "Outcomes":
        return Outcomes(self.fail, self.hold)


ALWAYS, NEVER = Outcomes(Can.YES, Can.NO), Outcomes(Can.NO, Can.YES)
EITHER, UNREADABLE = Outcomes(Can.YES, Can.YES), Outcomes(Can.UNSURE, Can.UNSURE)


class Visitor(NamedTuple):
    """In an app when there is a `version`, else in a browser. One who `is_listed` may be named by a rule."""

    system: str
    version: Version | None
    is_listed: bool


def parse_version(text: str) -> Version | None:
    """Without trailing zeros, so that 5.12 equals 5.12.0. Statsig ignores a suffix such as -beta."""
    if not (found := re.fullmatch(r"[vV]?(\d{1,12}(?:\.\d{1,12})*)(?:[-+ ].*)?", text.strip())):
        return None
    return tuple(map(int, re.sub(r"(\.0+)+$", "", found[1]).split(".")))


def is_on_version(condition: Condition) -> bool:
    return condition.type == "app_version" or _custom_field(condition) in _VERSION_FIELDS


def is_on_browser(condition: Condition) -> bool:
    return condition.type in _IN_A_BROWSER


def names_people(condition: Condition) -> bool:
    return condition.type in _PEOPLE and condition.operator in ("any", "eq", "str_contains_any", "str_ends_with_any")


def picks_a_part(condition: Condition) -> bool:
    """Such as a country: more than a few people, and neither a platform nor a version."""
    is_read_otherwise = _custom_field(condition) in _PLATFORM_FIELDS + _VERSION_FIELDS
    return condition.type in _UNRELATED and condition.type not in _PEOPLE and not is_read_otherwise


def outcomes(condition: Condition, visitor: Visitor) -> Outcomes:
    """Of any condition but one on another gate or a segment."""
    if condition.operator in _OPPOSITES:
        return outcomes(condition.model_copy(update={"operator": _OPPOSITES[condition.operator]}), visitor).opposite
    if condition.type == "public":
        return ALWAYS
    if is_on_version(condition):
        return _on_version(condition, visitor.version)
    if condition.type == "os_name":
        return _one_of(condition, {_word(visitor.system)})
    if condition.type == "environment_tier":
        return _one_of(condition, {"production", "prod"})
    if _custom_field(condition) in _PLATFORM_FIELDS:
        is_known = _PLATFORM_WORDS.issuperset(map(_word, condition.target_value))
        return _one_of(condition, _platform_words(visitor)) if is_known else UNREADABLE
    if is_on_browser(condition):
        return EITHER if visitor.version is None else NEVER
    if names_people(condition) and not visitor.is_listed:
        return NEVER
    return EITHER if condition.type in _UNRELATED else UNREADABLE


def _on_version(condition: Condition, version: Version | None) -> Outcomes:
    test = _VERSION_TESTS.get("any" if condition.operator == "eq" else condition.operator)
    targets = [parse_version(text) for text in condition.target_value]
    if not test or not targets or None in targets:
        return UNREADABLE
    return ALWAYS if version is not None and any(test(version, target) for target in targets if target) else NEVER


def _one_of(condition: Condition, words: set[str]) -> Outcomes:
    if condition.operator not in ("any", "eq", "str_contains_any", "") or not condition.target_value:
        return UNREADABLE
    return NEVER if words.isdisjoint(map(_word, condition.target_value)) else ALWAYS


def _platform_words(visitor: Visitor) -> set[str]:
    if visitor.version is not None:
        return {_word(visitor.system), "mobile", "app", "native"}
    return {"web", "desktop", _word(visitor.system)} if visitor.system in DESKTOP_SYSTEMS else {"web"}


def _custom_field(condition: Condition) -> str | None:
    return _word(condition.field) if condition.type == "custom_field" else None


def _word(text: str) -> str:
    word = name_key(text)
    return _SYSTEM_NAMES.get(word, word)
