"""Text that suits the terminal's width and encoding, whatever a user's names hold."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.text import Text

from truelift.console import one_line

STYLES = {
    **dict.fromkeys(("better", "within_margin", "ship", "pass"), "bold blue"),
    **dict.fromkeys(("worse", "do_not_ship", "fail", "invalid"), "bold red"),
    **dict.fromkeys(("warn", "keep_running"), "bold yellow"),
}
_ASCII = str.maketrans({"✓": "+", "✗": "x", "–": "-", "…": "...", "·": "|", "∞": "inf", "≈": "~", "“": '"', "”": '"'})


class Screen(ABC):
    """Laid out only when it is printed, since the terminal's width and encoding decide what it shows."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        self._width, self._encoding = options.max_width, options.encoding
        self._is_unicode = self._encoding.startswith("utf")
        for line in console.render_lines(Group(*self.parts()), options, pad=False):
            yield _unpadded(line)

    @abstractmethod
    def parts(self) -> Iterator[RenderableType]: ...

    def _section(self, title: str, lines: Sequence[str], style: str = "", tone: str = "") -> Iterator[RenderableType]:
        if title or lines:
            yield Text()
        if title:
            yield self._text(title, STYLES.get(tone, "bold"))
        yield from ((self._indented if title else self._text)(line, style) for line in lines)

    def _indented(self, text: str, style: str = "", *, depth: int = 1) -> RenderableType:
        return Padding(self._text(text, style), (0, 0, 0, 2 * depth))

    def _labelled(self, label: str, tone: str, text: str) -> RenderableType:
        return Padding(Text.assemble(self._text(f"{label}: ", STYLES.get(tone, "dim")), self._text(text)), (0, 0, 0, 2))

    def _text(self, text: str, style: str = "") -> Text:
        """One line that the terminal can spell, and that is never read as markup."""
        text = one_line(text)
        if not self._is_unicode:
            text = text.translate(_ASCII)
        return Text(text.encode(self._encoding, "backslashreplace").decode(self._encoding), style=style)


def _unpadded(line: Sequence[Segment]) -> Text:
    """Rich pads a table's lines with spaces, which a file or a diff would keep."""
    text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
    text.rstrip()
    return text
