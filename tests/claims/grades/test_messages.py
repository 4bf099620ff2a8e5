from truelift.claims.checker import check_claims


def test_a_claim_gives_its_line_the_truth_and_where_that_stands(two_arms):
    text = "\ufeff# Title\r\n\r\nThe new page did well over the two weeks, and D7 retention\r\nfell by **20%**.\r\n"
    (claim,) = check_claims(text, two_arms)
    assert (claim.line, claim.metric, claim.truth, text[slice(*claim.span)]) == (4, "retention_7", "-11.3%", "20%")
    assert claim.quote == "The new page did well over the two weeks, and D7 retention fell by 20%."
    assert claim.message == "Says “20%”, but the lift of retention_7 is -11.3%."
    _, _, number, *path = claim.source.split("/")
    assert (two_arms.comparisons[int(number)].metric, path) == ("retention_7", ["lift", "estimate"])


def test_a_figure_with_no_sign_is_not_said_to_have_the_wrong_one(two_arms):
    (claim,) = check_claims("The change in conversion was 45%.", two_arms)
    assert claim.message == "Says “45%”, but the lift of conversion is +20.0%."
