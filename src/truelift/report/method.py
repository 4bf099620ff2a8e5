"""How the numbers were made, in sentences that follow what this analysis actually did."""

from truelift import wording
from truelift.results import Results

_EXCLUSIONS = {
    "multiple_arms": ("unit", "in more than one arm"),
    "unknown_arm": ("unit", "in an arm that the split does not list"),
    "spammers": ("unit", "marked as a spammer or bot"),
    "no_cluster": ("unit", "with no cluster"),
    "no_arm": ("row", "with no arm"),
    "no_unit": ("row", "with no unit id"),
    "no_time": ("row", "with no time"),
    "outside_dates": ("row", "outside the experiment's dates"),
}


def steps(results: Results) -> dict[str, str]:
    return {
        "Units": _units(results),
        "Effects": _effects(results),
        "Bayesian figures": _bayes(results),
        "Test": _test(results),
        "Verdicts": _verdicts(results),
        "Decision": (
            "The first that matches: invalid if the sample-ratio, allocation or spammer check fails; do not ship if a "
            "primary metric or a guardrail is worse; ship if a primary metric is better and every guardrail margin "
            "is proven; keep running while the experiment is unfinished; otherwise inconclusive. Segments never decide."
        ),
    }


def _units(results: Results) -> str:
    spec, counts = results.spec, results.excluded.model_dump()
    exposures = spec["exposures"]
    if "unit" in exposures:
        text = f"Each {exposures['unit']} counts once, from its first exposure."
    else:
        text = f"Each row sums up {exposures['count']} units." if "count" in exposures else "Each row is a unit."
    if "cluster" in spec:
        text += f" Each {spec['cluster']} is one independent observation."
    left_out = [f"{wording.plural(counts[key], noun)} {why}" for key, (noun, why) in _EXCLUSIONS.items() if counts[key]]
    text += f" Left out: {wording.joined(left_out, limit=len(left_out))}." if left_out else ""
    if any(row.control.open_windows + row.treatment.open_windows for row in results.overall):
        text += " A unit whose window is still open is left out of that metric."
    return text + (f" Days are in {results.dates.timezone}." if results.dates.as_of else "")


def _effects(results: Results) -> str:
    kinds = {metric.kind for metric in results.metrics.values()}
    is_adjusted = any(row.variance_reduction is not None for row in results.overall)
    return _all_that_apply(
        (
            True,
            "Arm values are raw. The difference is treatment minus control, and lift is that over |control|.",
        ),
        (is_adjusted, "Differences are adjusted for what each unit did before exposure (CUPED)."),
        (
            len(results.spec.get("split", [])) > 1,
            "Arms are compared within each period of the split, then averaged.",
        ),
        (
            "ratio" in kinds or "cluster" in results.spec,
            "The variance of a ratio comes from the delta method.",
        ),
        (
            "quantile" in kinds,
            "A quantile's interval comes from order statistics, widened where a unit has many values.",
        ),
    )


def _bayes(results: Results) -> str:
    has_prior = any(metric.prior for metric in results.metrics.values())
    return _all_that_apply(
        (
            any(row.control.beta for row in results.overall),
            "A plain proportion has a Beta-Binomial posterior, with a weak prior centred on the pooled rate.",
        ),
        (
            not all(row.control.beta for row in results.overall),
            "An estimated effect has a normal posterior, "
            + ("under a normal prior on lift." if has_prior else "under a flat prior."),
        ),
        (True, "Expected loss is what choosing the treatment gives up on average, counting gains as zero."),
    )


def _test(results: Results) -> str:
    skew = (
        ""
        if results.spec.get("test") == "welch"
        else ", corrected for skew where the arms differ in size (Hall's transform)"
    )
    return _all_that_apply(
        (
            True,
            f"Welch's t test{skew}. Confidence intervals invert the same test (Fieller's method for lift).",
        ),
        (not results.dates.finished, "Both are made always-valid with a normal mixture (mSPRT)."),
    )


def _verdicts(results: Results) -> str:
    if any(metric.prior for metric in results.metrics.values()):
        return "A verdict is better or worse when the credible interval excludes 0."
    correction = "Holm's method" if results.spec.get("correction", "holm") == "holm" else "Benjamini-Hochberg"
    return (
        f"A verdict is better or worse when the adjusted p-value is below {results.alpha:g}. Primary metrics, "
        f"guardrails, other metrics and segments are four families, each corrected by {correction}. "
        "Intervals are not corrected."
    )


def _all_that_apply(*sentences: tuple[bool, str]) -> str:
    return " ".join(sentence for applies, sentence in sentences if applies)
