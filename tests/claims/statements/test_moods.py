from truelift.claims.checker import check_claims


def test_a_forecast_is_no_claim(two_arms):
    assert check_claims("Full rollout would add about $8,000 in revenue every 14 days.", two_arms) == []
