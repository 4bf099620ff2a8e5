"""How a column writes its numbers and its empty cells."""

import re
from dataclasses import dataclass

_EXAMPLE = re.compile(r"(\D*)1(\D?)234(?:[.,](0+))?(\D*)")
_PLAIN = re.compile(r"(-?)(\d+)(?:\.(\d+))?")


@dataclass(frozen=True)
class Style:
    holds_numbers: bool = False
    prefix: str = ""
    thousands: str = ""
    least_decimals: int = 0
    suffix: str = ""
    empty: str = ""

    @classmethod
    def of(cls, example: str | None) -> "Style":
        """The style in which 1234 is spelled as `example`."""
        if example is None:
            return cls()
        if not (found := _EXAMPLE.fullmatch(example)):
            raise ValueError(f"`written` should spell the number 1234, as '$1,234.00' does, not {example!r}.")
        prefix, thousands, decimals, suffix = found.groups("")
        return cls(True, prefix, thousands, len(decimals), suffix)

    def spell(self, texts: list[str], decimal: str) -> list[str]:
        """Whatever is not a plain number stays as it is, so a stone's typos survive."""
        if self.holds_numbers and (decimal != "." or self != Style(True, empty=self.empty)):
            texts = [self._number(text, decimal) for text in texts]
        return [text or self.empty for text in texts] if self.empty else texts

    def _number(self, text: str, decimal: str) -> str:
        if not (found := _PLAIN.fullmatch(text)):
            return text.replace(".", decimal) if "e" in text else text
        sign, whole, fraction = found.groups("")
        fraction = fraction.rstrip("0").ljust(self.least_decimals, "0")
        whole = f"{int(whole):,}".replace(",", self.thousands)
        return f"{sign}{self.prefix}{whole}{fraction and decimal}{fraction}{self.suffix}"
