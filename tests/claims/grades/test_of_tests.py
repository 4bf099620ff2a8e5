from tests.claims.experiments import mistakes
from truelift.claims.checker import check_claims


def test_a_word_on_significance_follows_the_correction(two_arms):
    results = two_arms.model_copy(deep=True)
    row = next(row for row in results.overall if row.metric == "retention_7")
    row.p_value, row.p_adjusted, row.verdict = 0.03, 0.09, "inconclusive"
    text = (
        "D7 retention fell «-significantly» (p = «+0.03»).\n\n"
        "D7 retention is «+flat» (p = «+0.09», or p = «~0.5»).\n\n"
        "The fall in D7 retention is «+significant» before correction."
    )
    assert mistakes(text, lambda text: check_claims(text, results)) == []
