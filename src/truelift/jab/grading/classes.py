"""The classes that a verdict can have."""

from enum import StrEnum


class Class(StrEnum):
    """Worst first."""

    SILENT = "silent"
    INCONCLUSIVE = "inconclusive"
    CRASHED = "crashed"
    CAUGHT = "caught"
    HARMLESS = "harmless"
    NOT_APPLIED = "not_applied"

    @property
    def rank(self) -> int:
        return list(Class).index(self)

    @property
    def passes(self) -> bool:
        return self not in (Class.SILENT, Class.INCONCLUSIVE)
