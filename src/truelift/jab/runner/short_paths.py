"""What a stage says is kept in a history that users commit, so its paths must not be those of one machine."""

import re
from collections.abc import Mapping
from pathlib import Path

_LIBRARY_IN_A_TRACEBACK = re.compile(r'(?<=File ")/[^"\n]*/(?=(site|dist)-packages/|python3[\d.]*t?/)')


class ShortPaths:
    def __init__(self, names: Mapping[Path, str]) -> None:
        """`names` gives the relative name of each folder."""
        self._names = {str(folder): name for folder, name in names.items() if folder != folder.parent}
        folders = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w./-])({folders})(/|(?![\w-]|\.\w))")

    def __call__(self, text: str) -> str:
        return self._pattern.sub(self._short, _LIBRARY_IN_A_TRACEBACK.sub(".../", text))

    def _short(self, found: re.Match[str]) -> str:
        return self._names[found[1]] + found[2]
