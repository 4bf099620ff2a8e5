from tests.claims.experiments import analyzed, mistakes
from truelift.claims.checker import check_claims


def test_a_failed_sample_ratio_is_not_passed(tmp_path):
    results = analyzed(tmp_path, "one_page", split={"control": 55, "one_page": 45})
    text = "The SRM check «-passed» (p = «-0.4»).\n\nThere is «-no» sample ratio mismatch.\n\nThe SRM check failed."
    assert mistakes(text, lambda text: check_claims(text, results)) == []
