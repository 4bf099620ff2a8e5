"""What the words of a readout mean to the checker. Each key is the tags that its phrases carry."""

from typing import Literal

from truelift.claims.people import A_PERSON, PEOPLE

# What keeps a statement from being this experiment's result.
Mood = Literal["plan", "maybe", "earlier", "preamble"]
MOODS: tuple[Mood, ...] = ("earlier", "plan", "maybe")

CUES = {
    # Which way a metric went. `good` and `bad` depend on the metric; a `weak` word is too common to judge alone.
    "up past": """rose, risen, increased, grew, grown, climbed, jumped, surged, soared, spiked, raised, boosted, lifted,
        went up, gone up, shot up, moved up, bumped, expanded, leapt, swelled, lengthened, rebounded, accelerated,
        skyrocketed, ballooned, augmented, has come up, leaped, rocketed""",
    "down past": """fell, fallen, decreased, declined, dropped, reduced, lowered, shrank, shrunk, sank, slid, slipped,
        plunged, plummeted, tumbled, tanked, went down, gone down, came down, slashed, shortened, shaved, trimmed,
        contracted, eased, slumped, collapsed, cratered, eroded, softened, sagged, depressed, diminished, decayed, come
        down, nosedived, dived, dwindled, lessened""",
    "up past tentative": """ticked up, edged up, inched up, crept up, nudged up, drifted up, trended up,
        edged higher""",
    "down past tentative": """ticked down, edged down, inched down, nudged down, drifted down, trended down,
        dipped""",
    "up good past": "gained",
    "down bad past": "lost",
    "good past": "improved, helped, sped up, got better, enhanced, strengthened, benefited",
    "good past versus": "outperformed, beat, beats, outperforms, outpaced",
    "bad past": """worsened, regressed, degraded, deteriorated, hurt, harmed, suffered, slowed, slowed down,
        got worse, weakened, damaged""",
    "bad past versus": "underperformed, underperforms, trailed, trails, lagged, lost to",
    "up": "up, higher, rises, increases, grows, climbs, raises, boosts, lifts, ↑, ▲, ⬆, ↗, 📈, 🔺, 🔼",
    "down": "down, lower, falls, decreases, declines, drops, reduces, lowers, cuts, cut, ↓, ▼, ⬇, ↘, 📉, 🔻, 🔽",
    "weak up": "more often, more frequently",
    "weak down": "less often, less frequently",
    "good": "better, improves",
    "good speed": "faster, quicker",
    "bad speed": "slower",
    "bad": "worse, worsens, regresses, degrades, hurts, harms, slows",
    "up weak": "more, greater, longer, larger, bigger, extra, additional, added, adds, plus, upward, upwards",
    "down weak": "less, fewer, shorter, smaller, minus, downward, downwards, saved, saves, dropping, falling",
    "up weak change": """increase, rise, growth, jump, spike, bump, uptick, surge, increasing, rising, raising,
        raise, increment""",
    "down weak change": """decrease, decline, drop, fall, reduction, dip, reductions, reduce, reducing, decreasing,
        declining, lowering, cutting, downtick""",
    "up good weak change": "lift, uplift, gain, gains, boost, positive, positively, lifting, boosting, ahead",
    "down bad weak change": "loss, losses, negative, negatively, behind",
    "good weak change": "improvement, improvements, improve, improving, speedup, benefit",
    "bad weak change": """regression, regressions, degradation, deterioration, harm, slowdown, damage, regress, degrade,
        worsen, worsening, hurting, harming, adverse, adversely, penalty, take a hit, took a hit, a hit to, downside,
        drag, suffer, cannibalisation, cannibalization""",
    "good win": "win, wins, won, winner, winning, success, successful",
    "change": """change, changes, changed, difference, differences, differ, differed, different, diff, delta, δ, ∆,
        effect, effects, impact, impacts, impacted, affect, affected, affects, move, moved, moves, movement, shift, move
        the needle, moved the needle, shifted, budge, budged, gap, estimate, point estimate, best estimate, effect size,
        signal, treatment effect""",
    "relative": "relative, rel, relatively",
    "absolute": "absolute, abs",
    # What a test said.
    "significant": """significant, significantly, significance, stat sig, statsig, stat significant, sig, ss,
        statistically significant, statistically significantly, statistical significance, conclusive, signif,
        statistically meaningful, statistically reliable, statistically detectable, statistically clear, excludes zero,
        excluded zero, statistically distinguishable, statistically real, outside the noise, outside noise, outside of
        noise, beyond noise, beyond the noise, clears significance, cleared significance, clears the significance bar,
        cleared the significance bar, clears the significance threshold, cleared the significance threshold, reject the
        null, reject the null hypothesis, rejected the null, rejected the null hypothesis, can reject the null, can
        reject the null hypothesis, reject h 0, reject h₀, exclude zero, does not include zero, does not cross zero,
        does not contain zero, significative, significatively, significatif, significativo, signifikant, significent,
        signficant, signifcant, stat signif, statistically relevant, statistically valid, statistically solid,
        statistically robust, statistically sound, statistically proven, statistically confirmed, statistically
        credible, statistically different, excluding zero, clear of zero, does not span zero, does not overlap zero, not
        a fluke, no fluke, more than noise, not due to chance, unlikely to be noise, unlikely to be chance, unlikely to
        be due to chance, passed the significance test, pass the significance test, crossed the significance threshold,
        cross the significance threshold, met the significance threshold, meet the significance threshold, reached the
        significance threshold, reach the significance threshold, clear the significance threshold, clear the
        significance bar, clear the bar for significance, cleared the bar for significance, clear significance""",
    "flat": """flat, neutral, n s, ns, nss, insignificant, insignificantly, inconclusive, indistinguishable, unaffected,
        unmoved, held flat, within noise, within the noise, in the noise, noise, a wash, on par, at parity, null result,
        includes zero, included zero, crosses zero, crossed zero, spans zero, contains zero, straddles zero, overlaps
        zero, including zero, crossing zero, spanning zero, within the margin of error, statistically tied, barely
        moved, barely changed, within the error bars, no different, unaltered, negligible, could be noise, could be
        chance, could be due to chance, may be noise, may be due to chance, due to chance, down to chance, stayed put, a
        coin toss, a coin flip, stayed level, remained level, hardly moved, hardly changed, hardly budged, barely
        budged, scarcely moved, scarcely changed, nothing there, nothing to see, flatlined, flat lined, flattish,
        untouched, stood still, stayed where it was, statistical tie, a dead heat, neck and neck, a toss up, too close
        to call, within margin of error, within error, within chance, covers zero, spanned zero, straddled zero,
        contained zero, straddling zero, unsignificant, nonsignificant, insig, insignificative, statistically equal,
        statistically equivalent, statistically the same, a fluke, within random variation, within normal variation,
        inside the noise""",
    "safe": """held, held up, holds, safe, healthy, intact, unharmed, all clear, is fine, are fine, was fine, were fine,
        looks fine, look fine, looks ok, is ok, no issues, no concerns, no concern""",
    "within_margin": "within margin, within its margin, within their margins, within the margin",
    "not": """not, no, never, without, neither, nor, none, non, nothing, cannot, can not, could not, failed to,
        fails to, fail to, lack of, lacks, short of, fell short of, falls short of, missed, misses, no longer, zero,
        nowhere near, far from, unlikely""",
    "tentative": """directional, directionally, trend, trends, trending, trended, slight, slightly, numerically,
        appears, appeared, seems, seemed, suggests, suggestive, hint, hints, possibly, perhaps, maybe, apparent,
        leaning, leans, leaned, marginally, marginal, borderline, nearly, almost, approaching, approached, close to,
        noisy, a bit, a touch, tentative, tentatively, unclear, uncertain""",
    "uncorrected": """nominally, nominal, uncorrected, unadjusted, before correction, before correcting,
        before adjustment, before adjusting, without correction, on its own, in isolation, raw""",
    "yes": "yes, y, true, ✅, ✓, ✔, ☑",
    "nay": "n, false, ❌, ✗, ✘, ✖",
    # What kind of figure a number is.
    "p": "p, p value, p values, pvalue, pval, p val, q value, p adj, padj, p adjusted",
    "interval": """ci, cis, cri, c i, hdi, interval, intervals, confidence interval, credible interval, conf int,
        confidence intervals, credible intervals, credible, always valid, range, ranges, ranging, ranged, bounds,
        anywhere, somewhere, plausible range, likely range""",
    "end": """lower bound, upper bound, lower end, upper end, low end, high end, ci low, ci high, ci lower, ci upper,
        lower ci, upper ci, lower limit, upper limit, worst case, best case, at worst, at best, as much as,
        as little as, as low as, as high as, as large as, as small as, up to, rule out, rules out, ruled out,
        bottom of the interval, bottom of its interval, bottom of the range, top of the interval, top of its interval,
        top of the range, bottom end, top end""",
    "chance": """chance, probability, prob, likelihood, likely, chance to win, chance of winning, chance to beat, ctw,
        probability to beat, win probability, win prob, probability to be best, probability of being best, p2bb, pr,
        probability to win, prob to beat, chance of beating, probability of beating, win chance""",
    "loss": "expected loss, exp loss",
    "spread": "±, +/-, +-, plus or minus",
    "error": """se, standard error, std err, stderr, sd, std, standard deviation, variance, z, t, z score, t stat, df,
        statistic, t statistic, z statistic, test statistic, u, cohen, degrees of freedom, max, maximum, min,
        minimum""",
    "confidence": "confidence, confident, level, conf, significance level, confidence level, sure, certain",
    "sample": """n, sample, samples, sample size, sample sizes, enrolled, exposed, exposures, randomized, randomised,
        assigned, bucketed, allocated, analyzed, analysed, entered, enrollment, enrolment, population, participated,
        group sizes, arm sizes, group size, arm size, took part, taking part, participating, tested on""",
    "people": ", ".join((*A_PERSON, *PEOPLE)),
    "each": "each, both, all, every, either",
    "total": "total, in total, altogether, combined, totals, totaling, totalling, totaled, totalled",
    "left_out": """excluded, left out, removed, filtered, filtered out, bots, spammers, spammer, outliers, duplicates,
        eligible, missing, leave out, outlier, removing, including bots, including spammers, bot""",
    "ran": """ran, lasted, run for, running for, duration, runtime, run time, live for, ran for, lasted for,
        was live for, test length""",
    "setting": """alpha, α, power, powered, mde, minimum detectable effect, split, allocation, traffic, ramp, ramped,
        ramp up, ramped up, ramping, rolled out, roll out, rollout, ship to, launch to, budget, cap, capped,
        winsorized, winsorised, percentile, quantile, window, weight, coverage, cutoff, bar, sla, slo, fdr,
        variance reduction, discount, off""",
    # How figures are joined.
    "from": "from",
    "to": "to",
    "arrow": "→, ->, -->, =>, ⇒, ➝, ➜, ➔, ➡, ⟶",
    "by": "by",
    "between": "between",
    "of": "of, out of",
    "is": """was, is, were, are, at, reached, hit, averaged, came in at, landed at, stood at, sits at, sat at, ended at,
        amounts to, amounted to, comes to, translates to, corresponds to, equates to, works out to, stands at, came to,
        comes in at, came out at, settled at, finished at""",
    "shown": """saw, see, showed, shows, show, delivered, drove, caused, produced, led to, resulted in, found, had,
        got, has, have, gave, gives, yielded, yields, generated, achieved, delivers, drives, produces, brought,
        posted, recorded, sees, observed""",
    "versus": """vs, v, versus, against, compared to, compared with, relative to, over, above, below, ahead of, in
        comparison to, in comparison with, instead of, as against, respect to, as compared to, as opposed to""",
    "versus than": "than",
    "place": "in, on, for, under, with, within, across, during, inside",
    "place among": "among, amongst",
    "per": "per",
    "article": "the, a, an, our, this, its, their, these, that",
    "respectively": "respectively, resp",
    "group": "group, groups, arm, arms, cell, bucket, condition, variants, treatments",
    "rest": "other, others, remaining, most, rest, some",
    # Where a clause ends.
    "and": "and, &, or, nor, as well as",
    "break": """which, where, when, after, before, then, also, alongside, along with, driven by, thanks to, due to,
        led by""",
    "break turn": """;, |, ·, •, —, –, --, -, but, while, whilst, whereas, although, though, however, because, since,
        as, so, despite, given, meanwhile""",
    # Whom a figure is about, if not everyone.
    "overall": """overall, all users, in aggregate, topline, top line, blended, pooled, everyone, across the board,
        all platforms, all devices, all segments, all markets, all countries, both platforms, all visitors,
        all players, whole population, full population, globally, worldwide, site wide, sitewide""",
    "breakdown": """segment, segments, segmented, segmentation, subgroup, subgroups, cohort, cohorts, slice, slices,
        platform, platforms, device, country, countries, region, regions, market, markets, channel, channels, browser,
        tier, geo""",
    "scope": """mobile, desktop, tablet, ios, android, iphone, safari, chrome, returning, first time, power users,
        heavy users, logged out, organic, weekend, weekends, weekday, weekdays, first week, second week, third week,
        final week, first day, first days, first few days, first half, second half, early on, initially, at first,
        over time, week over week, wow, yoy, year over year, subset, without the cap, without cuped, peaked, peak,
        monday, tuesday, wednesday, thursday, friday, saturday, sunday, interim, midway, halfway, emea, apac,
        latam""",
    # What is not this experiment's result.
    "plan": """hypothesis, hypotheses, hypothesized, hypothesised, hypothesize, hypothesise, goal, goals, target,
        targets, targeted, targeting a, aim, aims, aimed, aiming, objective, objectives, planned, plan, planning,
        expected, expectation, expectations, hoped, hope, hoping, predicted, anticipated, wanted, want, criteria,
        criterion, mde, minimum detectable effect, to detect, powered, power, sized, designed to, intended, required,
        require, requires, needed, need, needs, must, decision rule, assumed, assuming, assume, assumes, assumption,
        assumptions, pre registered, preregistered, whether, bet, thought, believed, feared, worried, success meant,
        success means, success is defined, we agreed, we set out, set out to, next step, stop rule, stopping rule, kill
        switch, alert if, alert when, h 0, h 1, h a, h₀, h₁, null hypothesis, smallest detectable effect, break even,
        breakeven, has to, have to, had to, looking for, looked for, beforehand, in advance, a
        priori, realistic, acceptable, tolerate, tolerable, promised, ambition, okr, our bar, bar for, bar is, bar was,
        our threshold, threshold for, our rule""",
    "maybe": """would, could, should, will, might, may, can, if, unless, expect, expects, ll, once, until, monitor,
        watch, risk, risks, potential, potentially, investigate, ensure, make sure, verify, confirm, suppose,
        typically, usually, often, generally, tends to, tend to, in theory, for every, for each extra, imagine,
        hypothetically, scenario, is worth""",
    "maybe forecast": """projected, projection, projections, project, forecast, forecasts, annualized, annualised,
        annually, annual, per year, a year, yearly, per month, a month, per quarter, run rate, arr, extrapolated,
        extrapolating, extrapolates, full rollout, full launch, at scale, opportunity, / yr, / year, / month, / mo""",
    "earlier": """previously, in the past, historically, historical, industry, benchmark, benchmarks, competitor,
        competitors, literature, pilot, before the test, before the experiment, before launch, going in, predecessor,
        survey, surveyed, back in, the year before, months ago""",
    "preamble": """background, context, motivation, problem, history, rationale, glossary, definitions, related work,
        why we ran, why we did, why this test, why we tested""",
    "now": """actual, actually, observed, measured, in fact, this time, here, now, this test, this experiment,
        instead, result, results, outcome, achieved, in practice, turned out, findings, got""",
    # These may also be what the product is about, so they set a mood only where little else is said.
    "everyday": """plan, planning, goal, goals, target, targets, targeted, power, powered, need, needs, needed, want,
        wanted, required, require, requires, bet, thought, whether, annual, yearly, project, opportunity, pilot, survey,
        industry, benchmark, benchmarks, competitor, competitors, history, problem, context, risk, watch, monitor""",
    # These speak of the past or of others, but open no account of another test.
    "passing": """previously, in the past, historically, historical, industry, benchmark, benchmarks, competitor,
        competitors, literature, before the test, before the experiment, before launch, going in""",
    "like": """unlike, like, consistent with, in line with, similar to, as in, as with, contrary to, matching,
        echoing""",
    "health": """aa, a / a, pre experiment, pre period, pre exposure, pre test, pre treatment, bias, novelty,
        interaction, heterogeneity, chi square, chi squared, pre launch, aa test, a / a test""",
    "health balance srm": "srm, sample ratio, sample ratio mismatch",
    "passed": "pass, passed, passes, passing, clean, ok, fine, green",
    "failed": "fail, failed, fails, failing, detected, flagged",
    "former": """previous, earlier, prior, last, past, another, similar, original, older, preceding, precedent,
        separate, related""",
    "each apiece": """apiece, per arm, per group, per variant, per cell, per side, an arm, each arm, each group,
        each variant, each side, each cell, a side""",
    "rest except": "except, apart from, aside from, besides, other than, outside, save for, everything but, all but",
    "scope guess": """new users, existing users, new customers, existing customers, new visitors, excluding,
        if we exclude, logged in, web, uncapped""",
    "health balance": """balance, balanced, imbalance, health check, health checks, sanity, randomization,
        randomisation""",
    "word": "time spent, time on site, time on page, time in app, time to, same day",
    "status_quo": "without, keeping, old, current, existing, original, legacy, reverting, rolling back",
    "bad weak": "cost us, costs us",
    "setting limit": "margin, margins, threshold, thresholds, tolerance, limit",
    "flat alike": """stable, steady, held steady, unchanged, stayed the same, remained the same, about the same,
        virtually identical, nearly identical, essentially the same, roughly the same, roughly equal, nearly the same,
        almost the same, almost identical, was the same, is the same, were the same, was similar, is similar, were
        similar, was comparable, were comparable, was identical, were identical, more or less same, almost same, more or
        less the same, much the same, basically the same, practically the same, pretty much the same, is same, was same,
        are same, were same, are the same, stays the same, remains the same, remains same, remained same, stayed same,
        remains equal, remained equal, stays equal, remained constant, remains constant, stayed constant, held level,
        practically identical, basically identical, essentially identical, broadly similar, very similar, virtually the
        same, was equal, were equal, was level, were level, remained in line, stayed in line, did not go anywhere, went
        nowhere""",
    # Phrases whose words would mislead, taken alone.
    "plain": """as expected, as hypothesized, as hypothesised, as predicted, as planned, as hoped, as intended, not
        only, not just, no doubt, lower is better, higher is better, lower = better, higher = better, follow up, set up,
        write up, make up, makes up, made up, sum up, wrap up, clean up, shows up, showed up, ended up, lines up, picked
        up, break down, broken down, breaks down, drill down, comes down to, down to the, drop off, in order to, a / b,
        a / b test, ab test, t test, z test, practically significant, practical significance, as a result, as well, as
        of, such as, so far, more or less, what's more, good news, bad news, bottom line, tl ; dr, tldr, n / a, for
        context, at all, can see, can say, can conclude, can confirm, can report, will note, best guess, in short, of
        course, on the other hand, in other words, put another way, most importantly, more importantly, once again, more
        so, no wonder, no surprise, no less, head over, more likely than not, hypothesis test, hypothesis tests,
        hypothesis testing, target metric, target metrics, goal metric, success metric, success metrics, our platform,
        the platform, in may, of may, breakdown, breakdowns, mann whitney, u test, call to action, looks like, look
        like, seems like, sounds like, feels like, a factor of, something like, in case of, in the case of, wanted to
        share, want to share, wanted to flag, inferior to, superior to, a head, per head, per capita,
        want to flag, want to highlight, wanted to
        highlight, need to know, as promised, as anticipated, as we hoped, as we expected, as we predicted, as required,
        target audience, target population, target group, as you can imagine""",
}

# Words that name nothing which could be measured, so a clause made of these alone is still about the last metric.
PLAIN_WORDS = """
    my your his her me
    i we you it they he she us them there those what who whose how one ones itself be been being am do does did done
    doing has have having get gets go goes going went gone come comes came make makes made making give gives gave put
    puts take takes took say says said tell tells told look looks seen seeing mean means meaning meant remain remains
    stay stays keep keeps kept sit sits land lands run runs reach reaches work works translate translates represent
    represents representing amount amounts correspond corresponds corresponding equal equals equivalent equates imply
    implies yield yields yielding giving showing bringing brought taking moving driving drive drives driven lead leads
    led deliver delivers sent left felt think know note notes see read reads report reports find finds hold holding
    using use uses about around roughly approx approximately circa ca c near just only even still yet already again
    too very quite rather much well far least any same such own into onto out through throughout via upon back away
    together like else big small large huge tiny modest massive strong solid sizable sizeable substantial notable
    meaningful real clear healthy nice great good bad impressive whopping robust sharp decent respectable material
    measurable detectable noticeable discernible statistical mild minor major wide narrow tight comfortable true full
    whole entire net final main key primary secondary headline core best average avg typical single two three four
    first second metric metrics kpi kpis guardrail guardrails rate rates value values number numbers figure figures
    percent percentage point points pp terms basis size magnitude direction data evidence analysis readout summary
    conclusion takeaway takeaways highlights verdict status decision recommendation detail details stats statistics
    reading story picture experiment experiments test tests study period version design redesign experience feature
    flow launch day days week weeks month months today cuped holm bonferroni bayesian frequentist posterior welch
    sided tailed correction adjustment multiple comparisons testing e g ie eg etc btw fyi imo tho w re yep yes okay
    news thing side end start case fact way line course time top plausible possible anywhere somewhere enough
    important worth january february march april june july august september october november december jan feb mar apr
    jun jul aug sep sept oct nov dec ship shipping shipped recommend st nd rd th x s m adj est pct ms sec usd eur gbp
"""
