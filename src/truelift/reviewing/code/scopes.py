"""A file's classes and functions. Indentation says where each ends, which works alike in every language."""

import re
from dataclasses import dataclass

_LONGEST_HEADER = 400
_TYPE = re.compile(
    r"\b(?:(?:enum|data|companion) +)?(?:class|struct|enum|object|interface|extension|namespace|module|mixin|record)"
    r" +(?:\w+::)*(?P<type>[A-Z_]\w*)"
)
_MODIFIERS = r"(?:(?:export|default|declare|public|private|protected|static|readonly|const|let|var) +)*"
_NOT_A_NAME = r"(?!(?:if|for|while|switch|catch|return|new|else|await|throw|super|this|synchronized|try|assert|case)\b)"
_SIGNATURE = r"\((?:[^()]|\([^()]*\))*(?:\)\s*(?:(?::|throws|async)[^=;{]*)?(?:\{|=>|$)|$)"
_HEADERS = {
    "Python": [r"\bdef +(?P<function>\w+)"],
    "Ruby": [r"\bdef +(?:self\.)?(?P<function>\w+[?!]?)", r"^\s*(?P<table>[A-Z]\w*) *= *\{"],
    "Go": [
        r"^func +(?:\(\w* *\*?(?P<receiver>\w+)[^)]*\) *)?(?P<function>\w+)",
        r"^(?:var )?\s*(?P<table>\w+) += &?[\w.]+\{",
    ],
    "Swift": [r"\bfunc +(?P<function>\w+)", r"\bvar +(?P<getter>\w+) *:[^={]+\{", r"\b(?P<method>init)\??\("],
    "Kotlin": [
        r"\bfun +(?:<[^>]*> *)?(?:(?P<receiver>\w+)\.)?(?P<function>\w+)",
        r"\bva[lr] +(?P<getter>\w+)(?: *:[^=]*?)?(?:\bget\(\)| by lazy|(?<=[\w?>]) *$)",
    ],
    "Java": [rf"^\s*{_NOT_A_NAME}(?:[\w<>\[\],.?@]+ +)+{_NOT_A_NAME}(?P<function>\w+) *(?={_SIGNATURE})"],
    "Dart": [
        rf"^\s*{_NOT_A_NAME}(?!(?:const|final)\b)(?:[\w<>,?]+ +)+{_NOT_A_NAME}(?P<function>\w+) *(?={_SIGNATURE})",
        r"\bget +(?P<getter>\w+) *(?:async *)?(?:=>|\{)",
    ],
    "JavaScript": [
        r"\bfunction\b[ *]*(?P<function>[\w$]+)",
        rf"^\s*{_MODIFIERS}(?P<arrow>[\w$]+) *(?::[^=]+=|[=:]) *(?:(?:React\.)?(?:useCallback|memo|forwardRef)\()?"
        r"(?:async *)?(?:function\b|(?:<[^>]*>)?\((?:(?:[^()]|\([^()]*\))*\)[^=;]*=>|\{? *$)|[\w$]+ *=>)",
        rf"^\s*{_MODIFIERS}(?:(?:async|get|override) +)*{_NOT_A_NAME}(?P<method>[\w$]+)(?:<[^>]*>)?"
        r"(?=\((?:[^()]|\([^()]*\))*\) *(?::[^=;{]*)?\{|(?P<unfinished>)\(\{? *$)",
        rf"^\s*{_MODIFIERS}(?P<table>[\w$]+) *(?::[^=]+=|[=:]) *(?:Object\.freeze\()?\{{",
    ],
}
_HEADERS["TypeScript"] = _HEADERS["JavaScript"]
_HEADERS["Python"].append(r"^(?P<table>\w+)(?: *:[^=]+)? *= *\{")
_PATTERNS = {language: [re.compile(header) for header in headers] for language, headers in _HEADERS.items()}
_ENUM = re.compile(r"\benum |Enum\):")
_NAMES = ("type", "table", "function", "method", "arrow", "getter")
_CONTINUES = (")", "{", "where ", "throws ", "->")  # a header, on a line that is no deeper
_BODY_FOLLOWS = re.compile(r"\s*\}?[^()]*\)[^;()]*\{")


@dataclass(frozen=True)
class Scope:
    name: str
    is_function: bool
    start: int  # where its name stands
    end: int
    receiver: str | None = None  # the type that a Go method or a Kotlin extension belongs to
    is_enum: bool = False


def find_scopes(bare: str, language: str) -> list[Scope]:
    """In the order in which they begin."""
    scopes: list[Scope] = []
    unclosed: list[tuple[int, re.Match[str], int]] = []  # depth, header and the line's place

    def close(depth: int, end: int) -> None:
        while unclosed and unclosed[-1][0] >= depth:
            _, header, offset = unclosed.pop()
            scopes.extend(_scope(bare, header, offset, end))

    for line in re.finditer(r"^([ \t]*)\S.*", bare, re.MULTILINE):
        depth, text = len(line[1].expandtabs(4)), line[0].lstrip()
        continues = text.startswith(_CONTINUES) or (text.startswith("}") and _BODY_FOLLOWS.match(text))
        close(depth + bool(continues), line.start())
        if patterns := _PATTERNS.get(language):
            head = line[0][:_LONGEST_HEADER]
            headers = [*_TYPE.finditer(head), *(pattern.search(head) for pattern in patterns)]
            unclosed += [(depth, header, line.start()) for header in headers if header]
    close(0, len(bare))
    return sorted(scopes, key=lambda scope: scope.start)


def _scope(bare: str, header: re.Match[str], offset: int, end: int) -> list[Scope]:
    groups = header.groupdict()
    kind = next(name for name in _NAMES if groups.get(name))
    start = offset + header.start(kind)
    if groups.get("unfinished") is not None and not re.search(r"\n\s*\}?[^()\n]*\)[^;()\n]*\{ *\n", bare[start:end]):
        return []  # a call over several lines
    is_enum = kind == "type" and bool(_ENUM.search(header.string))
    return [Scope(groups[kind], kind not in ("type", "table"), start, end, groups.get("receiver"), is_enum)]
