"""The document's figures and words against the results."""

from collections import Counter

from truelift import wording
from truelift.outcome import Outcome, skipped
from truelift.reviewing.reading.slices import BusinessAnalystSlice


def check(given: BusinessAnalystSlice) -> Outcome:
    if not given.claims:
        return skipped("No claim about a result was found. If the document names metrics otherwise, add `aliases`.")
    counts: Counter[str] = Counter(claim.status for claim in given.claims)
    total = wording.plural(len(given.claims), "claim")
    if counts["verified"] == len(given.claims):
        return Outcome("pass", f"The results bear out every claim ({len(given.claims):,}).", dict(counts))
    fixes = {
        "contradicted": "contradicted",
        "imprecise": "imprecise",
        "unverified": "not in the results",
        "verified": "verified",
    }
    told = [f"{counts[status]:,} {words}" for status, words in fixes.items() if counts[status]]
    lines = sorted({claim.line for claim in given.claims if claim.status == "contradicted"})
    if lines:
        fix = f"Correct line{'s' * (len(lines) > 1)} {wording.joined([*map(str, lines)], limit=12)}."
    else:
        fix = "Use the true figures." * bool(counts["imprecise"]) or "Name a source for what is not."
    return Outcome("fail" if lines else "warn", f"Of {total}: {wording.joined(told)}. {fix}", dict(counts))
