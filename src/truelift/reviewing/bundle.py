"""The context bundle: all that a review rests on, in one file that can be reviewed again offline."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from truelift.claims.records import Document
from truelift.claims.supplied import SuppliedClaim
from truelift.documents import Section, refuse_newer, validated
from truelift.results import Record, Results
from truelift.reviewing.records import Classification, CodeScan, PlatformView, Reconciliation, Reviewer
from truelift.spec.review import Declared, Settings

FILE_NAME = "bundle.json"

Source = Literal["experiment", "statsig", "code", "eligible"]


class Supplied(Section):
    """What the plugin's agents add. The engine grades the claims, and advice changes no finding."""

    claims: tuple[SuppliedClaim, ...] = ()
    advice: dict[Reviewer, tuple[str, ...]] = Field(default_factory=dict)
    classification: Declared | None = None
    classification_evidence: tuple[str, ...] = ()

    def added_to(self, earlier: "Supplied") -> "Supplied":
        """Claims add up. A reviewer's advice, or a classification, replaces its own earlier word."""
        classifier = self if self.classification else earlier
        return Supplied(
            claims=(*earlier.claims, *(claim for claim in self.claims if claim not in earlier.claims)),
            advice=earlier.advice | self.advice,
            classification=classifier.classification,
            classification_evidence=classifier.classification_evidence,
        )


class Bundle(Record):
    format: Literal[1] = 1
    document: Document
    settings: Settings = Field(default_factory=Settings)
    recomputed: Results | None = Field(None, description="From the raw data, when the bundle was gathered.")
    reported: Results | None = Field(None, description="A results.json that was handed in.")
    platform: PlatformView | None = None
    scan: CodeScan | None = None
    reconciliation: Reconciliation | None = None
    counted_as: Classification | None = Field(None, description="The classification that it was counted under.")
    supplied: Supplied = Field(default_factory=Supplied)
    gaps: dict[Source, str] = Field(default_factory=dict, description="Why a source that was asked for is missing.")

    is_saved: bool = Field(False, exclude=True)

    @classmethod
    def saved(cls, data: dict[str, Any], path: Path) -> "Bundle":
        refuse_newer(data, 1, path)
        bundle = validated(cls, data | {"is_saved": True}, f"{path} is not a bundle.json")
        for results in bundle.sources.values():
            results.require_whole(path)
        return bundle

    @property
    def sources(self) -> dict[str, Results]:
        """By the name that a reader knows each by, the most trusted first."""
        named = {
            "the recomputation": self.recomputed,
            "results.json": self.reported,
            "Statsig": self.platform and self.platform.results,
        }
        return {name: results for name, results in named.items() if results}
