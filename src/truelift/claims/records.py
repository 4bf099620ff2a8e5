"""A document, and a claim in it once it has been graded."""

from typing import Literal

from pydantic import Field

from truelift.results import Record

ClaimStatus = Literal["verified", "imprecise", "contradicted", "unverified"]
Side = Literal["control", "treatment"]
Kind = Literal[
    "change",  # a lift, a difference or a multiple
    "level",  # one arm's value
    "figure",  # either of those
    "interval",
    "range",  # an interval, the two arms' values, or a bracket around the change
    "interval_end",
    "spread",  # what follows ±, or a standard error
    "p_value",
    "chance_to_win",
    "expected_loss",
    "sample_size",
    "events",  # how many units converted
    "duration",
    "significance",
    "direction",
    "health",
    "other",  # a number that nothing explains
]


class Document(Record):
    """A write-up as Markdown. Lines and spans count in `text`."""

    name: str
    text: str
    url: str | None = None
    blocks: dict[int, str] = Field(default_factory=dict, description="The id of the Notion block on each line.")
    gaps: list[str] = Field(default_factory=list, description="What the source holds that could not be read.")


class Claim(Record):
    quote: str
    line: int
    metric: str | None
    status: ClaimStatus
    message: str
    kind: Kind = "other"
    side: Side | None = Field(None, description="The arm whose value it gives.")
    variant: str | None = None
    segment: dict[str, str | None] | None = None
    span: tuple[int, int] = Field(description="Of the figure or the words that carry the claim.")
    truth: str | None = Field(None, description="The true figure, as it would be written.")
    source: str | None = Field(None, description="Where it stands in results.json, as a JSON Pointer.")
    asserts_effect: bool = Field(
        False, description="It presents a change as real: not hedged, called flat, or a bare figure in a table."
    )
