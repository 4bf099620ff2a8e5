"""How the numbers were made, in sentences that follow what this analysis actually did."""

from truelift import display, wording
from truelift.results import MetricSummary, Results

_EXCLUSIONS = {
    "multiple_arms": ("unit", "in more than one arm"),
    "unknown_arm": ("unit", "in an arm that the split does not list"),
    "spammers": ("unit", "marked as a spammer or bot"),
    "no_cluster": ("unit", "with no cluster"),
    "no_arm": ("row", "with no arm"),
    "no_unit": ("row", "with no unit id"),
    "no_time": ("row", "with no time"),
}
_SPAMMER_FATES = {
    "keep": "is counted as one, and kept",
    "cap": "is capped at the largest value of any other unit",
    "exclude": "is left out",
}


def steps(results: Results) -> dict[str, str]:
    every_step = {
        "Units": _units(results),
        "Split": _split(results),
        "Spammers and bots": _spammers(results),
        "Effects": _effects(results),
        "Bayesian figures": _bayes(results),
        "Test": _test(results),
        "Verdicts": _verdicts(results),
        "Segments": _segments(results),
        "Decision": (
            "The first that matches: invalid if the sample-ratio, allocation or spammer check fails; do not ship if a "
            "primary metric or a guardrail is worse; ship if a primary metric is better and every guardrail margin "
            "is proven; keep running while the experiment is unfinished; otherwise inconclusive. Segments never decide."
        ),
    }
    return {step: text for step, text in every_step.items() if text}


def definition(metric: MetricSummary) -> str:
    mean, sd = metric.prior or (0, 0)
    return _all_that_apply(
        (True, metric.definition),
        (bool(metric.cap), f"The cap came to {wording.amount(metric.cap)}."),
        (metric.better == "lower", "Lower is better."),
        (bool(metric.margin), f"Its margin is {wording.setting(metric.margin or 0)}."),
        (bool(sd), f"The prior on its lift has mean {wording.percent(mean)} and sd {wording.percent(sd)}."),
    )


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


def _split(results: Results) -> str:
    sizes = f"Analyzed: {', '.join(f'{n:,} in {arm}' for arm, n in results.arms.items())}."
    plans = [
        f"Planned{' from ' + period['from'] if 'from' in period else ''}: {_shares(period['split'])}."
        for period in results.spec.get("split", ())
    ]
    return " ".join([*(plans or ["No split was given, so equal shares are assumed."]), sizes])


def _shares(split: dict[str, float]) -> str:
    return ", ".join(f"{wording.percent(share / sum(split.values()))} in {arm}" for arm, share in split.items())


def _spammers(results: Results) -> str:
    rule = results.spec.get("spammers", {})
    marks = [f"is marked in {rule['column']}"] if "column" in rule else []
    if "ids" in rule:
        marks.append(f"is listed in {rule['ids'].get('table') or rule['ids'].get('sql')}")
    if "max_events" in rule:
        marks.append(f"has more than {wording.plural(rule['max_events'], 'row')} in {rule['source']}")
    return f"A unit that {' or '.join(marks)} {_SPAMMER_FATES[rule['action']]}." if marks else ""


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
            display.has_ramp(results),
            "Arms are compared within each period of the split, then averaged with Mantel-Haenszel weights.",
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
    prior = results.spec.get("prior", {})
    return _all_that_apply(
        (
            any(row.control.beta for row in results.overall),
            "A plain proportion has a Beta-Binomial posterior, with a weak prior centred on the pooled rate.",
        ),
        (
            not all(row.control.beta for row in results.overall),
            "An estimated effect has a normal posterior, "
            + ("under a normal prior on lift." if prior else "under a flat prior."),
        ),
        ("from" in prior, f"The prior was fitted to the past results under {prior.get('from')}."),
        (True, "Chance to win is the posterior chance that the treatment is better than control."),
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
        (not results.dates.finished, "Until the end, both are made always-valid with a normal mixture (mSPRT)."),
    )


def _verdicts(results: Results) -> str:
    correction = "Holm's method" if results.spec.get("correction", "holm") == "holm" else "Benjamini-Hochberg"
    has_prior = display.has_prior(results)
    rule = "the credible interval excludes 0" if has_prior else f"the adjusted p-value is below {results.alpha:g}"
    return _all_that_apply(
        (True, f"A verdict is better or worse when {rule}."),
        (has_prior, "Guardrails take no prior, and follow the adjusted p-value."),
        (
            True,
            "Primary metrics, guardrails, other metrics and segments are four families of p-values, each corrected "
            f"by {correction}. Intervals are not corrected.",
        ),
        (
            any(metric.margin for metric in results.metrics.values()),
            "A guardrail with no clear effect is within margin when its confidence interval rules out harm as large "
            "as the margin.",
        ),
    )


def _segments(results: Results) -> str:
    if not results.segments:
        return ""
    return (
        "An effect differs between segments when Cochran's Q test finds so for both the difference and the lift, "
        "after correcting for the number of such tests. Very small segments take no part in it."
    )


def _all_that_apply(*sentences: tuple[bool, str]) -> str:
    return " ".join(sentence for applies, sentence in sentences if applies)
