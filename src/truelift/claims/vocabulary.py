"""What the words of a readout mean to the checker. Each key is the tags that its phrases carry."""

CUES = {
    # Which way a metric went. `good` and `bad` depend on the metric; a `weak` word alone is too common to hold anyone to.
    "up past": """rose, risen, increased, grew, grown, climbed, jumped, surged, soared, spiked, raised, boosted, lifted,
        went up, gone up, shot up, moved up, bumped, expanded, leapt, swelled, lengthened""",
    "down past": """fell, fallen, decreased, declined, dropped, reduced, lowered, shrank, shrunk, sank, slid, slipped,
        plunged, plummeted, tumbled, tanked, went down, gone down, came down, slashed, shortened, shaved, trimmed""",
    "up past tentative": "ticked up, edged up, inched up, crept up, nudged up, drifted up, trended up, edged higher",
    "down past tentative": "ticked down, edged down, inched down, nudged down, drifted down, trended down, dipped",
    "up good past": "gained",
    "down bad past": "lost",
    "good past": "improved, sped up, got better",
    "good past versus": "outperformed, beat, beats, outperforms, outpaced",
    "bad past": "worsened, regressed, degraded, deteriorated, hurt, harmed, suffered, slowed, slowed down, got worse",
    "bad past versus": "underperformed, underperforms, trailed, trails, lagged, lost to",
    "up": "up, higher, rises, increases, grows, climbs, raises, boosts, lifts, ↑, ▲, ⬆, ↗, 📈, 🔺, 🔼",
    "down": "down, lower, falls, decreases, declines, drops, reduces, lowers, cuts, cut, ↓, ▼, ⬇, ↘, 📉, 🔻, 🔽",
    "good": "better, faster, improves, quicker",
    "bad": "worse, slower, worsens, regresses, degrades, hurts, harms, slows",
    "up weak": "more, greater, longer, larger, bigger, extra, additional, added, adds, plus, upward, upwards",
    "down weak": "less, fewer, shorter, smaller, minus, downward, downwards, saved, saves, dropping, falling",
    "up weak change": "increase, rise, growth, jump, spike, bump, uptick, surge, increasing, rising, raising, raise",
    "down weak change": """decrease, decline, drop, fall, reduction, dip, reductions, reduce, reducing, decreasing,
        declining, lowering, cutting, downtick""",
    "up good weak change": "lift, uplift, gain, gains, boost, positive, positively, lifting, boosting, ahead",
    "down bad weak change": "loss, losses, negative, negatively, behind",
    "good weak change": "improvement, improvements, improve, improving, speedup, benefit",
    "bad weak change": """regression, regressions, degradation, deterioration, harm, slowdown, damage, regress, degrade,
        worsen, worsening, hurting, harming, adverse, adversely, penalty""",
    "good win": "win, wins, won, winner, winning, success, successful",
    "change": """change, changes, changed, difference, differences, differ, differed, different, diff, delta, δ, ∆,
        effect, effects, impact, impacts, impacted, affect, affected, affects, move, moved, moves, movement, shift,
        shifted, budge, budged, gap, estimate, point estimate, best estimate, effect size, signal, treatment effect""",
    "relative": "relative, rel, relatively",
    "absolute": "absolute, abs",
    # What a test said.
    "significant": """significant, significantly, significance, stat sig, statsig, stat significant, sig, ss,
        statistically significant, statistically significantly, statistical significance, conclusive, signif,
        statistically meaningful, statistically reliable, statistically detectable, statistically clear,
        excludes zero, excluded zero, statistically distinguishable""",
    "flat": """flat, unchanged, neutral, n s, ns, nss, insignificant, insignificantly, inconclusive, indistinguishable,
        unaffected, unmoved, stable, steady, held steady, held flat, within noise, within the noise, in the noise, noise,
        a wash, on par, at parity, null result, includes zero, included zero, crosses zero, crossed zero, spans zero,
        contains zero, straddles zero, overlaps zero, including zero, crossing zero, spanning zero, stayed the same,
        about the same, within the margin of error, statistically tied, barely moved, barely changed""",
    "safe": "held, held up, holds, safe, healthy, intact, unharmed, all clear",
    "within_margin": "within margin, within its margin, within their margins, within the margin",
    "not": """not, no, never, without, neither, nor, none, non, nothing, cannot, failed to, fails to, fail to, lack of,
        lacks, short of, fell short of, falls short of, missed, misses, no longer, zero, nowhere near, far from""",
    "tentative": """directional, directionally, trend, trends, trending, trended, slight, slightly, numerically, appears,
        appeared, seems, seemed, suggests, suggestive, hint, hints, possibly, perhaps, maybe, apparent, leaning, leans,
        leaned, marginally, marginal, borderline, nearly, almost, approaching, approached, close to, noisy, a bit, a touch,
        tentative, tentatively, unclear, uncertain""",
    "uncorrected": """nominally, nominal, uncorrected, unadjusted, before correction, before correcting,
        before adjustment, before adjusting, without correction, on its own, in isolation, raw""",
    "yes": "yes, y, true, ✅, ✓, ✔, ☑",
    "nay": "n, false, ❌, ✗, ✘, ✖",
    # What kind of figure a number is.
    "p": "p, p value, p values, pvalue, pval, p val, q value, p adj, padj, p adjusted",
    "interval": """ci, cis, cri, c i, hdi, interval, intervals, confidence interval, credible interval, conf int,
        confidence intervals, credible intervals, credible, always valid, range, ranges, ranging, ranged, bounds""",
    "end": """lower bound, upper bound, lower end, upper end, low end, high end, ci low, ci high, ci lower, ci upper,
        lower ci, upper ci, lower limit, upper limit, worst case, best case, at worst, at best, as much as, as little as,
        as low as, as high as, as large as, as small as, up to, rule out, rules out, ruled out, low, high""",
    "chance": """chance, probability, prob, likelihood, likely, chance to win, chance of winning, chance to beat, ctw,
        probability to beat, win probability, win prob, probability to be best, probability of being best, p2bb, pr,
        probability to win, prob to beat, chance of beating, probability of beating, win chance""",
    "loss": "expected loss, exp loss",
    "spread": "±, +/-, +-, plus or minus",
    "error": "se, standard error, std err, stderr, sd, std, standard deviation, variance, z, t, z score, t stat, df",
    "confidence": "confidence, confident, level, conf, significance level, confidence level, sure, certain",
    "sample": """n, sample, samples, sample size, sample sizes, enrolled, exposed, exposures, randomized, randomised,
        assigned, bucketed, allocated, analyzed, analysed, entered, enrollment, enrolment, population, participated""",
    "people": """user, users, unit, units, visitor, visitors, customer, customers, player, players, people, participants,
        accounts, members, shoppers, subscribers, subjects, recipients, devices, learners, readers, riders, guests""",
    "each": "each, both, all, apiece, per arm, per group, per variant, per cell, per side, an arm, every, either",
    "total": "total, in total, altogether, combined, totals, totaling, totalling",
    "left_out": """excluded, left out, removed, filtered, filtered out, bots, spammers, spammer, outliers, duplicates,
        eligible, missing, leave out""",
    "ran": "ran, lasted, run for, running for, duration, runtime, run time, live for",
    "setting": """alpha, α, power, powered, mde, minimum detectable effect, detectable effect, split, allocation, traffic,
        ramp, ramped, ramp up, ramped up, ramping, rolled out, roll out, rollout, ship to, launch to, margin, margins,
        threshold, thresholds, tolerance, limit, budget, cap, capped, winsorized, winsorised, percentile, quantile,
        window, weight, coverage, cutoff, bar, sla, slo, fdr, prior, variance reduction, discount, off""",
    # How figures are joined.
    "from": "from",
    "to": "to",
    "arrow": "→, ->, -->, =>, ⇒, ➝, ➜, ➔, ➡, ⟶",
    "by": "by",
    "between": "between",
    "of": "of, out of",
    "is": "was, is, were, are, at, reached, hit, averaged, came in at, landed at, stood at, sits at, sat at, ended at",
    "shown": "saw, see, showed, shows, show, delivered, drove, caused, produced, led to, resulted in, found, had, got",
    "versus": """vs, v, versus, against, compared to, compared with, relative to, over, above, below, ahead of,
        in comparison to, in comparison with, instead of""",
    "versus than": "than",
    "place": "in, on, for, under, with, within, across, during, inside",
    "place among": "among, amongst",
    "per": "per",
    "article": "the, a, an, our, this, its, their, these, that",
    "respectively": "respectively, resp",
    "group": "group, groups, arm, arms, cell, bucket, condition, variants, treatments",
    "rest": "other, others, remaining, most, rest, some, except, apart from, aside from, besides",
    # Where a clause ends.
    "and": "and, &, or, nor, as well as",
    "break": "which, where, when, after, before, then, also, alongside, along with, driven by, thanks to, due to, led by",
    "break turn": """;, |, ·, •, —, –, --, -, but, while, whilst, whereas, although, though, however, because, since,
        as, so, despite, given, meanwhile""",
    # Whom a figure is about, if not everyone.
    "overall": "overall, all users, in aggregate, topline, top line, blended, pooled, everyone, across the board",
    "breakdown": """segment, segments, segmented, segmentation, breakdown, breakdowns, subgroup, subgroups, cohort, cohorts,
        slice, slices, platform, platforms, device, country, countries, region, regions, market, markets, channel,
        channels, browser, tier, geo""",
    "scope": """mobile, desktop, tablet, ios, android, web, iphone, safari, chrome, returning, new users, existing users,
        new customers, existing customers, new visitors, first time, power users, heavy users, logged in, logged out,
        organic, weekend, weekends, weekday, weekdays, first week, second week, third week, final week, first day,
        first days, first few days, first half, second half, early on, initially, at first, over time, week over week,
        wow, yoy, year over year, excluding, if we exclude, subset, uncapped, without the cap, without cuped, peaked, peak,
        monday, tuesday, wednesday, thursday, friday, saturday, sunday, interim, midway, halfway, emea, apac, latam""",
    # What is not this experiment's result.
    "plan": """hypothesis, hypotheses, hypothesized, hypothesised, hypothesize, hypothesise, goal, goals, target, targets,
        targeted, targeting a, aim, aims, aimed, aiming, objective, objectives, planned, plan, planning, expected,
        expectation, expectations, hoped, hope, hoping, predicted, anticipated, wanted, want, criteria, criterion, mde,
        minimum detectable effect, detectable effect, to detect, powered, power, sized, designed to, intended, required,
        require, requires, needed, need, needs, must, decision rule, assumed, assuming, assume, assumes, assumption,
        assumptions, pre registered, preregistered, whether, bet, thought, believed, feared, worried, success metric""",
    "maybe": """would, could, should, will, might, may, can, if, unless, expect, expects, ll, once, until, monitor, watch,
        risk, risks, potential, potentially, investigate, ensure, make sure, verify, confirm, suppose, typically, usually,
        often, generally, tends to, tend to, in theory""",
    "maybe forecast": """projected, projection, projections, project, forecast, forecasts, annualized, annualised,
        annually, annual, per year, a year, yearly, per month, a month, per quarter, run rate, arr, extrapolated,
        extrapolating, extrapolates, full rollout, full launch, at scale, opportunity, / yr, / year, / month, / mo""",
    "earlier": """previous, previously, earlier, last year, last quarter, last month, last time, last test, last experiment,
        last spring, last summer, last autumn, last fall, last winter, prior test, prior experiment, prior tests,
        prior experiments, prior work, prior quarter, past tests, past experiments, in the past, historically, historical,
        industry, benchmark, benchmarks, competitor, competitors, literature, pilot, first attempt, original test,
        another test, another experiment, similar test, similar experiment, ago, before the test, before the experiment,
        before launch, going in, predecessor, survey, surveyed, earlier draft, first draft""",
    "preamble": "background, context, motivation, problem, why, history, rationale, glossary, definitions, related work",
    "now": """actual, actually, observed, measured, in fact, this time, here, now, this test, this experiment, instead,
        result, results, outcome, achieved, in practice, turned out, findings, got""",
    "like": "unlike, like, consistent with, in line with, similar to, as in, as with, contrary to, matching, echoing",
    "health": """aa, a / a, pre experiment, pre period, pre exposure, pre test, pre treatment, balance, balanced, imbalance,
        bias, novelty, interaction, heterogeneity, chi square, chi squared, health check, health checks, sanity""",
    "health srm": "srm, sample ratio, sample ratio mismatch",
    "passed": "pass, passed, passes, passing, clean, ok, fine, green",
    "failed": "fail, failed, fails, failing, detected, flagged",
    # Phrases whose words would mislead, taken alone.
    "plain": """as expected, as hypothesized, as hypothesised, as predicted, as planned, as hoped, as intended, not only,
        not just, no doubt, lower is better, higher is better, lower = better, higher = better, follow up, set up, write up,
        make up, makes up, made up, sum up, wrap up, clean up, shows up, showed up, ended up, lines up, picked up,
        break down, broken down, breaks down, drill down, comes down to, down to the, drop off, in order to, a / b, a / b test,
        ab test, t test, z test, practically significant, practical significance, as a result, as well, as of, such as,
        so far, more or less, what's more, good news, bad news, bottom line, tl ; dr, tldr, n / a, for context, at all,
        can see, can say, can conclude, can confirm, can report, will note, best guess, in short, of course""",
}

# Words that name nothing which could be measured, so a clause made of these alone is still about the last metric.
PLAIN_WORDS = """
    i we you it they he she us them there those what who whose how one ones itself be been being am do does did done doing
    has have having get gets go goes going went gone come comes came make makes made making give gives gave put puts take
    takes took say says said tell tells told look looks seen seeing mean means meaning meant remain remains stay stays
    keep keeps kept sit sits land lands run runs reach reaches work works translate translates represent represents
    representing amount amounts correspond corresponds corresponding equal equals equivalent equates imply implies yield
    yields yielding giving showing bringing brought taking moving driving drive drives driven lead leads led deliver
    delivers sent left felt think know note notes see read reads report reports find finds hold holding using use uses
    about around roughly approx approximately circa ca c near just only even still yet already again too very quite rather
    much well far least any same such own into onto out through throughout via upon back away together like else
    big small large huge tiny modest massive strong solid sizable sizeable substantial notable meaningful real clear
    healthy nice great good bad impressive whopping robust sharp decent respectable material measurable detectable
    noticeable discernible statistical mild minor major wide narrow tight comfortable true full whole entire net final
    main key primary secondary headline core best average avg mean typical single two three four first second
    metric metrics kpi kpis guardrail guardrails rate rates value values number numbers figure figures percent percentage
    point points pp terms basis size magnitude direction data evidence analysis readout summary conclusion takeaway
    takeaways highlights verdict status decision recommendation detail details stats statistics reading story picture
    experiment experiments test tests trial study period version design redesign experience feature flow launch
    day days week weeks month months today cuped holm bonferroni bayesian frequentist posterior welch sided tailed
    correction adjustment multiple comparisons testing e g ie eg etc btw fyi imo tho w re yep yes okay news thing
    side end start case fact way line course time top plausible possible anywhere somewhere enough important worth
    st nd rd th x s adj est approx pct ms sec usd eur gbp
"""
