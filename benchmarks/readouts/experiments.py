"""The data behind the specs in specs/."""

import numpy as np

from benchmarks.readouts import more_experiments
from benchmarks.readouts.cohort import Cohort


def checkout():
    c = Cohort(1, {"control": 20_412, "one_page": 20_297}, "2026-03-02", 28, allocation=0.5)
    device = c.segment("device", mobile=55, desktop=35, tablet=10)
    bought = c.happens(0.112, times=np.where((c.arm == 1) & (device == 0), 1.27, 1))
    orders = bought * (1 + c.count(0.25))
    users = c.tables(bought=bought, orders=orders, spend=orders * c.amount(48), refunded=c.happens(0.0121, 0.0129))
    return users | {"loads": c.timings(920, 850), "eligible": c.activity()}


def tutorial():
    c = Cohort(2, {"control": 15_130, "guided": 15_244}, "2026-04-06", 35, allocation=[0.5] * 7 + [1] * 28)
    c.segment("platform", ios=45, android=55)
    users = c.tables(
        finished=c.happens(0.612, 0.703),
        d1=c.happens(0.384, 0.417),
        d7=c.happens(0.162, 0.181),
        m2=c.happens(0),
        spend=c.happens(0.041, 0.043) * c.amount(14, spread=0.8),
        crashed=c.happens(0.0231, 0.0217),
    )
    return users | {"eligible": c.sign_ups()}


def ranker():
    c = Cohort(3, {"baseline": 9_051, "hybrid": 8_987, "semantic": 9_102}, "2026-05-04", 14)
    habit = c.amount(1, spread=0.6)
    searches = 1 + c.count(5.2, 5.55, 5.22, times=habit)
    users = c.tables(
        searches=searches,
        past_searches=1 + c.count(5.2, times=habit),
        clicks=c.random.binomial(searches, c.by_arm(0.312, 0.338, 0.314)),
        saw_nothing=c.happens(0.094, 0.071, 0.058),
        succeeded=c.happens(0.553, 0.592, 0.559),
    )
    return users | {"queries": c.timings(210, 185, 209)}


def paywall():
    c = Cohort(4, {"control": 6_480, "trial_first": 5_935}, "2026-06-01", 21)
    c.segment("country", US=50, UK=30, Germany=20)
    paid = c.happens(0.046, 0.064)
    return c.tables(
        tried=c.happens(0.121, 0.187),
        paid=paid,
        spend=paid * c.amount(39, spread=0.3),
        d14=c.happens(0.274, 0.309),
        cancelled=c.happens(0.018, 0.021),
    )


def ad_load():
    c = Cohort(5, {"control": 12_210, "dense": 12_154}, "2026-07-06", 10, allocation=0.2)
    impressions = c.count(31, 39, times=c.amount(1))
    return c.tables(
        impressions=impressions,
        ad_clicks=c.random.binomial(impressions, c.by_arm(0.0190, 0.0136)),
        earned=c.amount(1.84, 2.06, spread=0.9),
        minutes=c.amount(46.3, 43.6, spread=0.8),
        uninstalled=c.happens(0.0142, 0.0208),
    )


def digest():
    c = Cohort(6, {"holdout": 8_320, "digest": 8_276}, "2026-08-03", 21)
    c.segment("plan", free=70, pro=30)
    habit = c.amount(1, 1.08)
    users = c.tables(
        sessions=c.count(7.1, 7.5, times=habit),
        past_sessions=c.count(7.1, times=habit),
        activated=c.happens(0.236, 0.271),
        shared=c.with_gaps(c.count(1.4, 1.42), 0.31),
        unsubscribed=c.happens(0.0112, 0.0124),
    )
    return users | {"eligible": c.activity(exposed=np.array([0.99] * 6 + [0.62] * 15))}


def delivery_fee():
    c = Cohort(7, {"control": 14_108, "flat_fee": 14_231, "threshold": 14_019}, "2026-09-07", 21, allocation=0.25)
    c.segment("city", Leeds=40, Bristol=35, Glasgow=25)
    ordered = c.happens(0.268, 0.273, 0.301)
    orders = ordered * (1 + c.count(0.7))
    return c.tables(
        ordered=ordered,
        orders=orders,
        spend=orders * c.amount(23.5, 23.4, 25.6, spread=0.35),
        late=c.happens(0.052, 0.050, 0.0545),
    )


def streaks():
    c = Cohort(8, {"control": 18_644, "freeze": 18_731}, "2026-01-12", 42)
    new = c.segment("tenure", new=35, veteran=65) == 0
    habit = c.amount(1, spread=0.7)
    users = c.tables(
        lessons=c.count(11.4, times=habit * np.where((c.arm == 1) & new, 1.17, 1)),
        past_lessons=c.count(11.4, times=habit),
        d7=c.happens(0.523, 0.561),
        d30=c.happens(0.307, 0.334),
        m3=c.happens(0),
        upgraded=c.happens(0.0335, 0.0352),
        muted=c.happens(0.087, 0.072),
    )
    return users | {"eligible": c.activity()}


def pricing_page():
    c = Cohort(9, {"monthly_first": 32_090, "annual_first": 7_968}, "2026-10-05", 28)
    subscribed = c.happens(0.0820, 0.0845)
    users = c.tables(
        subscribed=subscribed,
        annual=c.happens(0.0190, 0.0415),
        spend=subscribed * c.amount(61, 84),
        contacted=c.happens(0.0340, 0.0262),
        bounced=c.happens(0.418, 0.412),
    )
    return users | {"loads": c.timings(640, 642)}


def autoplay():
    c = Cohort(10, {"control": 11_870, "autoplay": 11_105}, "2026-02-02", 16)
    c.segment("surface", tv=45, phone=55)
    return c.tables(
        watched=c.amount(128, 141, spread=0.9),
        plays=c.count(6.3, 7.9, times=c.amount(1)),
        completed=c.happens(0.472, 0.431),
        searches=c.count(2.6, 2.2),
        stalled=c.happens(0.061, 0.064),
    )


def id_check():
    c = Cohort(11, {"control": 2_214, "selfie": 2_189}, "2026-11-02", 9)
    users = c.tables(
        verified=c.happens(0.574, 0.651),
        deposited=c.happens(0.213, 0.229),
        seconds=c.amount(262, 171),
        flagged=c.happens(0.0135, 0.0162),
    )
    return users | {"eligible": c.sign_ups(exposed=0.78)}


def edge_cache():
    c = Cohort(12, {"origin": 10_356, "edge": 10_419}, "2026-05-11", 20)
    c.segment("region", EMEA=40, APAC=25, Americas=35)
    habit = c.amount(1, 1.07)
    users = c.tables(
        views=c.count(14.2, 14.8, times=habit),
        past_views=c.count(14.2, times=habit),
        booked=c.with_gaps(c.happens(0.071, 0.074), 0.42),
        d7=c.happens(0.244, 0.268),
        errored=c.happens(0.0290, 0.0185),
    )
    return users | {"requests": c.timings(480, 310)}


def job_alerts():
    c = Cohort(13, {"weekly": 16_480, "daily": 16_395, "instant": 16_522}, "2026-03-09", 21, allocation=0.4)
    c.segment("seniority", junior=55, senior=45)
    applied = c.happens(0.184, 0.207, 0.188)
    return c.tables(
        applied=applied,
        applications=applied * (1 + c.count(1.3)),
        viewed=c.count(8.4, 9.6, 9.1, times=c.amount(1)),
        interviewed=c.happens(0.0312, 0.0368, 0.0318),
        complained=c.happens(0.0092, 0.0097, 0.0104),
    )


def refill():
    c = Cohort(14, {"control": 13_562, "reminder": 13_498}, "2026-04-13", 35)
    older = c.segment("age_group", adults=60, seniors=40) == 1
    need = c.amount(1, spread=0.4)
    users = c.tables(
        refilled=c.happens(0.436, times=np.where((c.arm == 1) & older, 1.24, 1)),
        spend=c.amount(31.4, 33.3, spread=0.6) * need,
        past_spend=c.amount(31.4, spread=0.3) * need,
        d30=c.happens(0.612, 0.641),
        calls=c.count(0.84, 0.69),
        opted_out=c.happens(0.0261, 0.0274),
    )
    return users | {"eligible": c.activity()}


def seat_map():
    c = Cohort(15, {"control": 28_133, "preview": 12_019}, "2026-06-08", 28, allocation=0.5)
    c.segment("channel", app=40, web=60)
    booked = c.happens(0.342, 0.339)
    chose = c.happens(0.143, 0.176)
    users = c.tables(
        booked=booked,
        chose=chose,
        extras=chose * c.amount(27, 28.5),
        bagged=c.happens(0.221, 0.224),
        d7=c.happens(0.118, 0.131),
    )
    renders = c.timings(760, 690)
    renders["at"][c.size :] += np.timedelta64(9, "D")  # so that the table runs up to the spec's as_of
    return users | {"renders": renders}


def help_bot():
    c = Cohort(16, {"control": 7_846, "bot": 7_902}, "2026-08-10", 11, allocation=0.3)
    c.segment("topic", billing=45, technical=55)
    return c.tables(
        deflected=c.happens(0.226, 0.348),
        resolved=c.happens(0.714, 0.668),
        wait=c.amount(14.6, 9.2, spread=0.8),
        rating=1 + c.random.binomial(4, c.by_arm(0.80, 0.755)),
        cost=c.amount(6.4, 5.3),
        reopened=c.happens(0.083, 0.087),
    )


def courier_signup():
    c = Cohort(17, {"control": 1_934, "checklist": 1_961}, "2026-09-14", 24)
    users = c.tables(
        uploaded=c.happens(0.482, 0.563),
        drove=c.happens(0.271, 0.289),
        hours=c.amount(52, 41),
        d14=c.happens(0.186, 0.224),
        rejected=c.happens(0.094, 0.088),
    )
    return users | {"eligible": c.sign_ups(exposed=np.array([0.99] * 9 + [0.7] * 15))}


def price_hint():
    c = Cohort(18, {"control": 10_944, "hint": 10_187}, "2026-10-12", 18)
    c.segment("category", fashion=50, electronics=30, furniture=20)
    sold = c.happens(0.318, 0.362)
    return c.tables(
        sold=sold,
        fees=sold * c.amount(7.9, 7.5),
        listings=1 + c.count(2.1, 2.12),
        offers=c.with_gaps(c.count(1.62, 1.91), 0.36),
        disputed=c.happens(0.0174, 0.0166),
    )


def round_ups():
    c = Cohort(19, {"control": 17_356, "round_up": 17_441}, "2026-02-09", 35, allocation=0.5)
    student = c.segment("account", student=30, standard=50, premium=20) == 0
    users = c.tables(
        saved=c.happens(0.164, times=np.where(c.arm == 1, np.where(student, 1.48, 1.12), 1)),
        deposits=c.amount(86, 92.5, spread=0.9),
        interchange=c.amount(4.20, 4.37, spread=0.7),
        d30=c.happens(0.742, 0.759),
        overdrawn=c.happens(0.0465, 0.0481),
        tickets=c.count(0.21, 0.21),
    )
    return users | {"eligible": c.activity()}


def homework_help():
    c = Cohort(20, {"control": 9_412, "hints": 9_377, "worked_example": 9_458}, "2026-09-21", 21)
    c.segment("school", middle=55, high=45)
    return c.tables(
        completed=c.happens(0.584, 0.637, 0.592),
        score=c.random.binomial(20, c.by_arm(0.684, 0.686, 0.721)) * 5,
        solved=c.count(18.2, 20.1, 18.3, times=c.amount(1)),
        d14=c.happens(0.412, 0.446, 0.417),
        gave_up=c.happens(0.128, 0.097, 0.109),
    )


def templates():
    c = Cohort(21, {"blank": 14_870, "gallery": 9_934}, "2026-05-18", 28)
    team = c.segment("workspace", solo=60, team=40) == 1
    upgraded = c.happens(0.058, 0.069)
    users = c.tables(
        activated=c.happens(0.352, times=np.where((c.arm == 1) & team, 1.31, 1)),
        upgraded=upgraded,
        spend=upgraded * c.amount(44, 45, spread=0.3),
        invites=c.count(0.92, 0.93),
        minutes=c.amount(12.8, 8.9),
        d7=c.happens(0.286, 0.312),
    )
    loads = c.timings(540, 541)
    loads["at"][c.size :] += np.timedelta64(9, "D")  # so that the table runs up to the spec's as_of
    return users | {"loads": loads, "eligible": c.sign_ups()}


def article_meter():
    c = Cohort(22, {"five_free": 21_640, "two_free": 20_415}, "2026-03-16", 12, allocation=0.25)
    c.segment("referrer", search=45, social=30, direct=25)
    return c.tables(
        subscribed=c.happens(0.0142, 0.0209),
        registered=c.happens(0.087, 0.074),
        articles=c.count(4.6, 3.7, times=c.amount(1)),
        earned=c.amount(0.62, 0.53, spread=0.8),
        signed_up=c.happens(0.0330, 0.0338),
    )


def recipe_swap():
    c = Cohort(23, {"control": 2_608, "swap": 2_571}, "2026-07-13", 32)
    c.segment("box", couple=60, family=40)
    users = c.tables(
        skipped=c.happens(0.314, 0.262),
        added=c.happens(0.118, 0.129),
        spend=c.amount(142, 151),
        rating=c.with_gaps(1 + c.random.binomial(4, c.by_arm(0.78, 0.81)), 0.38),
        cancelled=c.happens(0.072, 0.066),
    )
    return users | {"eligible": c.activity(exposed=np.array([0.99] * 10 + [0.58] * 22))}


MAKERS = (checkout, tutorial, ranker, paywall, ad_load, digest)
MAKERS += (delivery_fee, streaks, pricing_page, autoplay, id_check, edge_cache)
MAKERS += (job_alerts, refill, seat_map, help_bot, courier_signup, price_hint)
MAKERS += (round_ups, homework_help, templates, article_meter, recipe_swap)
MAKERS += more_experiments.MAKERS
EXPERIMENTS = {make.__name__: make for make in MAKERS}

# What a review should raise whatever the readout says. `fail`, `warn` and `open` are as in a readout's front matter.
FAULTS = {
    "paywall": {"fail": ["health", "sample_size"]},
    "ad_load": {"fail": ["duration", "guardrails"], "warn": ["direction"]},
    "digest": {"fail": ["exposure_reconciliation", "metric_sources"], "warn": ["health"]},
    "autoplay": {"fail": ["health", "guardrails"], "warn": ["direction"]},
    "id_check": {"fail": ["duration", "sample_size", "exposure_reconciliation"]},
    "edge_cache": {"fail": ["metric_sources"], "warn": ["health"]},
    "help_bot": {"fail": ["duration", "guardrails"], "warn": ["direction"]},
    "courier_signup": {"fail": ["sample_size", "exposure_reconciliation"]},
    "price_hint": {"fail": ["health", "metric_sources"]},
    "article_meter": {"fail": ["health", "duration", "guardrails"], "warn": ["direction"]},
    "recipe_swap": {"fail": ["sample_size", "metric_sources", "exposure_reconciliation"]},
}
FAULTS |= more_experiments.FAULTS
