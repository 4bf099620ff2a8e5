"""A document, and a claim in it once it has been graded."""

from typing import Literal

from pydantic import Field

from truelift.results import Record

ClaimStatus = Literal["verified", "imprecise", "contradicted", "unverified"]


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
    variant: str | None = None
    segment: dict[str, str | None] | None = None
    span: tuple[int, int] = Field(description="Of the figure or the words that carry the claim.")
    truth: str | None = Field(None, description="The true figure, as it would be written.")
    source: str | None = Field(None, description="Where it stands in results.json, as a JSON Pointer.")
    asserts_effect: bool = Field(
        False, description="It presents a change as real: not hedged, called flat, or a bare figure in a table."
    )
