"""Tools that review a write-up. Only post_review writes to a service."""

from typing import Annotated, Any, Literal

from pydantic import Field

from truelift.claims.supplied import SuppliedClaim
from truelift.files import expanded
from truelift.mcp_server.experiments import Offset
from truelift.mcp_server.serving import Answer, Effect, given, optional_path, page
from truelift.reviewing.records import Reviewer
from truelift.spec.review import Audience

Document = Annotated[str, Field(description="A file, a Notion page's address, or a bundle.json to add to.")]
Folder = Annotated[str, Field(description="The review's folder, which holds bundle.json.")]
Options = Annotated[
    dict[str, Any] | None,
    Field(
        description="Other flags of `truelift review`: id, control, policy (a YAML file), statsig_files (Statsig's"
        " replies as JSON files), counts (a JSON file of the rows that reconciliation_query's SQL returned),"
        " time_types (for that SQL: TIMESTAMP_NTZ, TIMESTAMP_TZ or DATE; or the exposures', a comma, the eligible's)."
    ),
]


def review(
    document: Document,
    experiment: Annotated[str | None, Field(description="A spec, to recompute everything from raw data.")] = None,
    results: Annotated[str | None, Field(description="A results.json, or its folder.")] = None,
    statsig: Annotated[str | None, Field(description="Its id. Default: the one that the document links to.")] = None,
    code: Annotated[list[str] | None, Field(description="Checkouts to scan for the flag.")] = None,
    out: Annotated[str | None, Field(description="Default: reviews/ID, or the folder of the bundle.")] = None,
    options: Options = None,
) -> Answer:
    """Gather a write-up and its evidence into a bundle, grade its claims, and run the three reviewers' checks. Writes
    the review to a folder, and posts nothing."""
    from truelift.workflows import review_agents

    sources = (options or {}) | given(experiment=experiment, results=results, statsig=statsig, code=code)
    return review_agents.begin(document, sources, optional_path(out))


def reconciliation_query(document: Document, experiment: str, options: Options = None) -> Answer:
    """The SQL that counts eligible and exposed units, to run unchanged through the user's own warehouse connection."""
    from truelift.workflows.review import reconciliation_sql

    return {"sql": reconciliation_sql(document, (options or {}) | {"experiment": experiment})}


def read_call_sites(folder: Folder) -> Answer:
    """Where code reads the experiment's flag, the targeting rules, and the classification so far."""
    from truelift.workflows import review_agents

    return review_agents.call_sites(expanded(folder))


def submit_classification(
    folder: Folder,
    type: Audience,
    evidence: Annotated[list[str], Field(min_length=1, description="Each as `file:line: what it shows`.")],
) -> Answer:
    """Say from the code whether the experiment is for onboarding or existing users. The spec's own word stands."""
    from truelift.workflows import review_agents

    return review_agents.classify(expanded(folder), type, evidence)


def read_slice(
    folder: Folder, reviewer: Reviewer, part: Literal["evidence", "document", "claims"] = "evidence", offset: Offset = 0
) -> Answer:
    """What one reviewer is given: its evidence with the glossary and its findings, the document with line numbers, or
    the claims that are graded already."""
    from truelift.workflows import review_agents

    done = review_agents.reopen(expanded(folder))
    if part == "evidence":
        return review_agents.evidence_for(done, reviewer)
    items = (
        review_agents.numbered_text(done) if part == "document" else review_agents.claims_in_brief(done.review.claims)
    )
    shown, more = page(items, offset)
    return {part: shown} | more


def submit_review(
    folder: Folder,
    reviewer: Reviewer,
    claims: Annotated[list[SuppliedClaim], Field(description="Those that the parser missed.")] = [],  # noqa: B006
    advice: Annotated[list[Annotated[str, Field(max_length=600)]], Field(max_length=3)] = [],  # noqa: B006
) -> Answer:
    """Add one reviewer's claims, which the engine grades, and its advice, which changes no finding and may hold only
    figures from its slice. If anything is refused, nothing is stored."""
    from truelift.workflows import review_agents

    return review_agents.add_opinion(expanded(folder), reviewer, claims, advice)


def read_review(folder: Folder) -> Answer:
    """The verdict as it stands, with all that is not a pass, and the reviewers' advice."""
    from truelift.workflows import review_agents

    return review_agents.outcome(review_agents.reopen(expanded(folder)).review)


def post_review(folder: Folder) -> Answer:
    """Comment on the reviewed Notion page, where the whole team sees it, and chart in Metabase. Only when the user
    has asked for that."""
    from truelift.workflows import review_agents

    return {"links": review_agents.post(expanded(folder))}


TOOLS = (
    (review, Effect.WRITES),
    (reconciliation_query, Effect.READS),
    (read_call_sites, Effect.READS),
    (submit_classification, Effect.WRITES),
    (read_slice, Effect.READS),
    (submit_review, Effect.WRITES),
    (read_review, Effect.READS),
    (post_review, Effect.POSTS),
)
