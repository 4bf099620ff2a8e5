from truelift.claims.checker import check_claims


def test_a_figure_for_converters_or_for_a_later_day_is_not_held_against_the_metric(two_arms):
    first, seventh = (row.control.value for row in two_arms.overall if row.metric in ("retention_1", "retention_7"))
    text = f"In control, {first:.1%} of users came back the next day and {seventh:.1%} after a week."
    assert "contradicted" not in {claim.status for claim in check_claims(text, two_arms)}
    unconverted = two_arms.model_copy(update={"metrics": {"revenue": two_arms.metrics["revenue"]}})
    claims = check_claims("Revenue per converted user fell 15%.", unconverted)
    assert [claim.status for claim in claims] == ["unverified"]
