"""The pack: points of view for planners, and vague symptoms that jog a user's memory."""

import random
from collections.abc import Sequence
from typing import Literal

from truelift.documents import read_yaml
from truelift.errors import TrueliftError
from truelift.jab.folder.storage import Document
from truelift.jab.funnel.records import PACK

PackName = Literal["personas", "symptoms", "catalog"]


def read_pack(name: PackName) -> Document:
    if name != "catalog":
        return read_yaml(PACK / f"{name}.yaml")
    from truelift.jab.stones.throws import Catalogue  # loads NumPy

    catalogue = Catalogue()
    return {"stones": [catalogue.describe(stone, hint=True) for stone in catalogue.stones]}


def cast_planners(count: int, *, seed: int | None = None) -> list[Document]:
    """A persona and a constraint for each planner, no two alike."""
    pack, rng = read_pack("personas"), random.Random(seed)
    personas, constraints = (_drawn(pack[key], count, rng) for key in ("personas", "constraints"))
    field = rng.choice(pack["outsider_fields"])
    return [
        {
            "persona": persona["id"],
            "constraint": constraint["id"],
            "prompt": f"{persona['prompt'].replace('{field}', field)} {constraint['prompt']}",
        }
        for persona, constraint in zip(personas, constraints, strict=True)
    ]


def vague_symptoms(count: int, stages: Sequence[str] = (), *, seed: int | None = None) -> list[Document]:
    """Symptoms as someone half remembers them, each set at one of the `stages`."""
    pack, rng = read_pack("symptoms"), random.Random(seed)
    return [
        {
            "id": template["id"],
            "text": template["text"].format(
                stage=rng.choice(stages or ["one of the steps"]), artifact=rng.choice(pack["artifacts"])
            ),
        }
        for template in _drawn(pack["templates"], count, rng)
    ]


def _drawn(items: Sequence[Document], count: int, rng: random.Random) -> list[Document]:
    if not 1 <= count <= len(items):
        raise TrueliftError(f"Draw from 1 to {len(items)}, not {count:,}.")
    return rng.sample(items, count)
