"""antibodies.json. SkillJab validated nothing in it, so the reading here is lenient."""

import json
from enum import StrEnum
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator

from truelift.documents import OneOrMany
from truelift.jab.folder.storage import Lenient


class Evidence(StrEnum):
    """Strongest first."""

    SIMULATED = "simulated"
    USER_RECOGNIZED = "user_recognized"
    UNVERIFIED = "elicited_unverified"


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


Text = Annotated[str, BeforeValidator(_as_text)]


class Check(Lenient):
    script: Text = ""
    stage: Text = ""
    stages: Annotated[list[Text], OneOrMany] = Field(default_factory=list)
    """The stages after which it runs, in place of `stage`."""
    at_input: bool = False
    """It runs before the first stage, whatever that is called."""
    before: Text = ""
    """The stage before which it runs."""
    stock: bool = False
    """It is one of truelift's own, and runs in truelift's Python."""
    rung: int = 0
    """Which of the stone's stock checkers it is."""
    least_level: float | None = Field(None, gt=0, le=1)
    """Where its proof starts, if gentler doses cannot be told from this data's own tails."""
    off: bool = False
    """It fired or crashed on clean data, so it is not run."""


class Provenance(Lenient):
    round: Text | int | None = None
    stone: Text = ""
    after_stage: Text = ""
    """Where the stone landed. Empty for the input."""
    trick: Text = ""

    @field_validator("round", mode="wrap")
    @classmethod
    def _keep_a_number(cls, value: Any, as_declared: Any) -> Any:
        return value if isinstance(value, int) else as_declared(value)


class Proof(Lenient):
    """What the engine saw. The defaults make a hand-written proof readable; its seal makes it worthless."""

    stone: str = ""
    least_level: float | None = None
    """Set if the throws began above the gentlest level that counts."""
    caught: int = 0
    thrown: int = 0
    harmful_only: bool = False
    """Whether `thrown` counts only the throws that harmed the result."""
    catch_rate: float = 0
    false_alarms: int = 0
    clean_runs: int = 0
    false_alarm_rate: float = 0
    seed: int = 0
    columns: list[str] = Field(default_factory=list)
    proved: str = ""
    checker: str = ""
    """A hash of the checker, what it imports, and where it runs."""
    pipeline: str = ""
    spec: str = ""
    seal: str = ""

    @property
    def doses(self) -> str:
        return f", at levels from {self.least_level:g} up only" if self.least_level else ""


class Antibody(Lenient):
    id: Text = ""
    title: Text = ""
    stage: Text = ""
    node: Text = ""
    trigger: Text = ""
    headsup: Text = ""
    mitigation: Text = ""
    check: Check | None = None
    evidence: Text = Evidence.UNVERIFIED
    """As last written. What holds today is `Standing.evidence`."""
    recognized: bool = False
    """The user has seen this failure, which stays true whatever becomes of a proof."""
    provenance: Provenance = Field(default_factory=Provenance)
    proof: Proof | None = None
    refusal: Text = ""
    """Why the engine last declined to call it `simulated`."""
    added: Text = ""

    @field_validator("check", mode="before")
    @classmethod
    def _script_alone(cls, check: Any) -> Any:
        return {"script": check} if isinstance(check, str) else check

    @field_validator("provenance", mode="before")
    @classmethod
    def _note_alone(cls, provenance: Any) -> Any:
        return provenance if isinstance(provenance, dict | Provenance) else {"trick": provenance}

    @property
    def script(self) -> str:
        return self.check.script if self.check else ""

    def places(self, first_stage: str) -> list[tuple[str, bool]]:
        """Each stage at which the checker runs, and whether it runs before it."""
        if not self.check or not self.script:
            return []
        if self.check.at_input or self.check.before:
            return [(self.check.before or first_stage, True)]
        return [(stage, False) for stage in self.check.stages or [self.check.stage or self.stage]]


class Antibodies(Lenient):
    name: Text = ""
    version: int = 0
    description: Text = ""
    issued: int = 0
    """The highest number given to an antibody, so that a removed one's id is never used again."""
    antibodies: list[Antibody] = Field(default_factory=list)
