"""The languages that are scanned, and how each writes comments and text."""

import re
from dataclasses import dataclass
from functools import cached_property

_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HASH = r"#[^\n]*"
_QUOTES = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_TRIPLE_QUOTES = r'""".*?"""|' + r"'''.*?'''"
_BACKTICKS = r"`(?:[^`\\]|\\.)*+`"
_JS_PATTERN = r"(?<=[(=,:] )/(?![/*>])(?:[^/\\\n]|\\.)++/|(?<=\()/(?![/*>])(?:[^/\\\n]|\\.)++/"
_HEREDOC = r"<<[~-]['\"]?(?P<tag>[A-Z_]+)\b.*?^\s*(?P=tag)$"


@dataclass(frozen=True)
class Language:
    name: str
    family: str  # languages that can name each other's constants and functions
    suffixes: str
    comment: str = _SLASHES
    text: str = f"{_TRIPLE_QUOTES}|{_QUOTES}"

    @cached_property
    def tokens(self) -> re.Pattern[str]:
        return re.compile(f"(?P<comment>{self.comment})|{self.text}", re.DOTALL | re.MULTILINE)


_SCRIPT = {"comment": rf"{_SLASHES}|<!--.*?-->", "text": f"{_QUOTES}|{_BACKTICKS}|{_JS_PATTERN}"}
SETTINGS = Language("settings", "settings", "json yaml yml toml properties", r"(?<!\S)#[^\n]*", _QUOTES)
LANGUAGES = (
    Language("JavaScript", "js", "js jsx mjs cjs vue svelte", **_SCRIPT),
    Language("TypeScript", "js", "ts tsx mts cts", **_SCRIPT),
    Language("Python", "python", "py", _HASH),
    Language("Ruby", "ruby", "rb rake", rf"{_HASH}|^=begin.*?^=end", f"{_HEREDOC}|{_QUOTES}"),
    # All that stands outside a template's tags is as good as a comment.
    Language("Ruby", "ruby", "erb", r"(?:\A(?!<%)|%>|<%#).*?(?=<%(?!#)|\Z)", _QUOTES),
    Language("Go", "go", "go", text=f"{_QUOTES}|`[^`]*`"),
    Language("Swift", "swift", "swift"),
    Language("Kotlin", "jvm", "kt"),
    Language("Java", "jvm", "java"),
    Language("Dart", "dart", "dart"),
    # No call is followed in these, but a flag that they name may well be read.
    Language("other", "other", "cs php rs m mm cpp cc scala ex exs haml slim html astro"),
    SETTINGS,
)
BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}
