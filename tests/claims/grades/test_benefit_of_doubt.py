from truelift.claims.checker import check_claims


def test_among_many_metrics_a_few_digits_name_none(two_arms):
    text, wide = "Stickiness was 26.60% with the new page.", two_arms.model_copy(deep=True)
    for n in range(100):
        wide.metrics[f"usage_{n}"] = wide.metrics["support_tickets"]
    assert [claim.metric for claim in check_claims(text, two_arms)] == ["retention_7"]
    assert all(claim.status == "unverified" for claim in check_claims(text, wide))
