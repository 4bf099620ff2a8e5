from truelift.claims.checker import check_claims


def test_the_thresholds_are_the_callers(two_arms):
    def status(**limits):
        return check_claims("Conversion rose 21.5%.", two_arms, **limits)[0].status

    assert status() == "contradicted"
    assert status(max_share_off=0.1) == "imprecise"
    assert status(max_share_off=0.1, max_points_off=1) == "contradicted"
