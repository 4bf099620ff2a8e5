"""Where a piece of code runs."""

import re
from collections.abc import Iterable
from typing import Literal

from truelift.reviewing.code.checkouts import File
from truelift.wording import words_of

Runtime = Literal["web", "mobile", "server"]

_BY_FAMILY: dict[str, Runtime] = {"python": "server", "ruby": "server", "go": "server", "swift": "mobile"}
_SIGNS: dict[str, dict[Runtime, bytes]] = {
    "js": {
        "mobile": rb"""["'](?:react-native|expo|@capacitor/core|@?statsig[/-](?:react-native|expo)[\w-]*)["']""",
        "server": rb"""["'](?:statsig-node[\w-]*|@statsig/statsig-node-core)["']""",
        "web": rb"""["'](?:statsig-(?:js|react)|@statsig/(?:js-|react-bind|next)[\w-]*|react-dom|next|vue)["']""",
    },
    "jvm": {
        "mobile": rb"import (?:androidx?\.|com\.statsig\.android)",
        "server": rb"import (?:com\.statsig\.(?:sdk|[A-Z])|org\.springframework|io\.ktor\.server|jakarta\.)",
    },
}


class Platforms:
    def __init__(self, files: Iterable[File]) -> None:
        self._packages = {(file.root, file.folder): file for file in files if file.path.endswith("package.json")}

    def of(self, file: File) -> Runtime | None:
        """None where it could be several, as Flutter's code can."""
        family, words = file.language.family, words_of(f"{file.checkout}/{file.folder}")
        if family not in _SIGNS:
            return _BY_FAMILY.get(family)
        own, package = _signs(family, file), _signs(family, self._package_of(file) if family == "js" else None)
        if "mobile" in own or ("mobile" in package and "server" not in own):  # React Native uses the web's SDK too
            return "mobile"
        if found := own or (package if len(package) == 1 else []):
            return found[0]
        return "mobile" if "android" in words else None

    def _package_of(self, file: File) -> File | None:
        steps = file.folder.split("/")
        folders = ("/".join(steps[:length]) for length in range(len(steps), -1, -1))
        return next(filter(None, (self._packages.get((file.root, folder)) for folder in folders)), None)


def _signs(family: str, file: File | None) -> list[Runtime]:
    return [runtime for runtime, sign in _SIGNS[family].items() if file and re.search(sign, file.content)]
