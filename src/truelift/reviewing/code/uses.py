"""The places, in any file, that use a definition."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from truelift.reviewing.code.calls import qualifier
from truelift.reviewing.code.checkouts import File, holding
from truelift.reviewing.code.names import Definition, definitions_of, is_named_after, meant
from truelift.reviewing.code.source import Source
from truelift.reviewing.names import name_key

Use = tuple[Source, int, int]


class Uses:
    def __init__(self, files: Sequence[File], source_of: Callable[[File], Source]) -> None:
        self._source_of = source_of
        self._families: dict[str, list[File]] = defaultdict(list)
        for file in files:
            self._families[file.language.family].append(file)
        self._families["settings"] = [file for file in files if file.language.family != "settings"]  # any may read it
        self._holding = cache(lambda name, family: list(holding(name, self._families[family])))
        self._found = cache(lambda definition, flag: list(self._find(definition, flag)))

    def of(self, definition: Definition, flag: str) -> list[Use]:
        return self._found(definition, flag)

    def _find(self, definition: Definition, flag: str) -> Iterator[Use]:
        name = definition.name
        is_telling = is_named_after(name, flag) or definition.needs_no_type
        sources = [self._source_of(file) for file in self._may_use(definition, is_telling)]
        rivals = [rival for source in sources for rival in definitions_of(name, source) if rival != definition]
        defining = {(other.source, other.place) for other in (definition, *rivals)}
        is_alone = is_telling and all(rival.reach for rival in rivals)
        by_owner: dict[str | Source, list[Definition]] = defaultdict(list)
        for rival in rivals:
            for key in (rival.source, *(() if rival.reach else rival.owners)):
                by_owner[key].append(rival)
        for source in sources:
            for start, end in source.words(name):
                if (source, start) not in defining and meant([definition], source, start)[0]:
                    near = {rival for key in _owners_in_sight(source, start) for rival in by_owner.get(key, ())}
                    found, is_sure = meant([definition, *near], source, start)
                    if definition in found and (is_sure or is_alone):
                        yield source, start, end

    def _may_use(self, definition: Definition, is_telling: bool) -> list[File]:
        """A name like `key` is in thousands of files, of which few have to do with this definition."""
        home = definition.source.file
        if definition.reach:
            return [home]
        name = re.escape(definition.name.encode())
        whole = re.compile(name + rb"(?<![\w$]" + name + rb")(?![\w$])")
        owners = [owner.encode() for owner in (definition.type, definition.module) if owner]
        owners += [b"." + definition.name.encode()] if is_telling else []
        is_free = is_telling and not (definition.type and definition.name.islower())

        def is_related(file: File) -> bool:
            return (file.root, file.folder) == (home.root, home.folder) or any(map(file.content.__contains__, owners))

        files = self._holding(definition.name, home.language.family)
        return [file for file in files if (is_free or is_related(file)) and whole.search(file.content)]


def _owners_in_sight(source: Source, start: int) -> set[str | Source]:
    names = [qualifier(source, start) or "", source.file.folder.rpartition("/")[2], *source.imported]
    return {source, *map(name_key, names)}
