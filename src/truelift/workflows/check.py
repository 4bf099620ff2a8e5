"""Check a commentary against the results that it speaks of."""

from collections.abc import Sequence
from pathlib import Path

from truelift.claims.documents.files import read_document
from truelift.claims.strict.rules import Checked, check_commentary
from truelift.claims.supplied import SuppliedClaim, read_claims
from truelift.files import expanded
from truelift.results import Results


def check(
    document: str | Path, results: Results | str | Path, *, claims: str | Path | Sequence[SuppliedClaim] = ()
) -> Checked:
    """Hold the text in the file `document` to the rules of a commentary. `claims` add to those that are found in it."""
    text = read_document(document).text
    evidence = results if isinstance(results, Results) else Results.load(expanded(results))
    extra = read_claims(expanded(claims)) if isinstance(claims, str | Path) else claims
    return check_commentary(text, evidence, extra)
