from tests.claims.experiments import mistakes
from truelift.claims.checker import check_claims


def test_figures_that_a_platform_lacks_are_unverified(two_arms):
    results = two_arms.model_copy(deep=True)
    for row in results.comparisons:
        row.basis = row.credible = row.chance_to_win = row.diff = row.control.value = row.treatment.value = None
    text = "Conversion rose «+20%» («?2 pp») from «?10%», with a «?99%» chance to win. Revenue «-fell»."
    assert mistakes(text, lambda text: check_claims(text, results)) == []


def test_a_name_that_fits_several_metrics_goes_to_the_one_that_moved(two_arms):
    results = two_arms.model_copy(deep=True)
    next(row for row in results.overall if row.metric == "retention_1").diff.estimate = -0.001
    assert [claim.metric for claim in check_claims("It hurt retention.", results)] == ["retention_7"]
