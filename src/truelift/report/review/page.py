"""review.html: the findings, and the document with its claims marked in place."""

from truelift.report import shell
from truelift.report.charts.reconciliation import reconciliation_charts
from truelift.report.marked import Mark, marked_html
from truelift.report.review import text as review_text
from truelift.reviewing.bundle import Bundle
from truelift.reviewing.reviewers import Review


def review_page(review: Review, bundle: Bundle) -> str:
    numbered = list(enumerate(review.claims, 1))
    states = list(review_text.CLAIM_STATES)
    numbered.sort(key=lambda pair: states.index(pair[1].status))
    marks = [
        Mark(tuple(stated["span"]), stated["status"], "finding-revenue", "See the finding on revenue.")
        for finding in review.findings
        for stated in finding.values.get("projections", ())
    ]
    marks += [
        Mark(claim.span, review_text.CLAIM_STATES[claim.status], f"claim-{number}", f"{claim.status}: {claim.message}")
        for number, claim in numbered
    ]
    platform_exposed = bundle.platform.exposed if bundle.platform else {}
    charts = bundle.reconciliation and reconciliation_charts(bundle.reconciliation, platform_exposed)
    return shell.page(
        "review.html",
        with_charts=bool(charts),
        review=review,
        bundle=bundle,
        text=review_text,
        claims=numbered,
        document=marked_html(bundle.document.text, marks),
        charts=charts,
    )
