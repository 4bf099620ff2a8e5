"""The manual's pages, taken apart into blocks, commands, code spans and links."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
SHELL = ("", "sh", "console")


@dataclass
class Command:
    words: list[str]
    exit_code: int = 0
    shown: list[str] = field(default_factory=list)

    def __str__(self):
        return " ".join(self.words)


@dataclass
class Block:
    language: str
    title: str
    text: str
    line: int

    @property
    def commands(self) -> list[Command]:
        if self.language not in SHELL:
            return []
        has_prompts = self.text.startswith("$ ")
        commands, typed = [], ""
        for line in self.text.replace("\\\n", "").splitlines():
            if has_prompts and not typed and not line.startswith("$ "):
                commands[-1].shown.append(line)
                continue
            typed += line.removeprefix("$ ") + "\n"
            try:
                commands += _commands_in(typed)
            except ValueError:  # a quote goes on in the next line
                continue
            typed = ""
        assert not typed, f"A quote is left open: {typed}"
        return commands


def _commands_in(line: str) -> list[Command]:
    stated = re.search(r"# exits with (\d)", line)
    chain = groupby(shlex.split(line, comments=True), lambda word: word == "&&")
    commands = [Command(list(words)) for is_link, words in chain if not is_link]
    if stated:
        commands[-1].exit_code = int(stated[1])
    return commands


class Page:
    def __init__(self, path: Path):
        self.path, self.text = path, path.read_text(encoding="utf-8")
        self._tokens = MarkdownIt().enable("table").parse(self.text)

    @property
    def blocks(self) -> Iterator[Block]:
        for token in self._tokens:
            if token.type == "fence":
                language, _, title = token.info.partition(" title=")
                yield Block(language, title, token.content, token.map[0] + 1)

    @property
    def commands(self) -> list[Command]:
        return [command for block in self.blocks for command in block.commands]

    @property
    def code_spans(self) -> list[str]:
        return [token.content for token in self._inline("code_inline")]

    @property
    def links(self) -> list[str]:
        return [token.attrs.get("href") or token.attrs["src"] for token in self._inline("link_open", "image")]

    @property
    def anchors(self) -> set[str]:
        """As GitHub derives them from the headings."""
        headings = (
            self._tokens[at + 1].content for at, token in enumerate(self._tokens) if token.type == "heading_open"
        )
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def _inline(self, *types):
        return (child for token in self._tokens for child in token.children or () if child.type in types)


PAGES = {
    path.relative_to(ROOT).as_posix(): Page(path) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
}
