"""The data behind more of the specs in specs/."""

import numpy as np

from benchmarks.readouts.cohort import Cohort


def starter_plan():
    c = Cohort(101, {"control": 12_684, "coached": 12_751}, "2026-01-05", 35)
    beginner = c.segment("level", beginner=60, experienced=40) == 0
    users = c.tables(
        trained=c.happens(0.412, times=np.where((c.arm == 1) & beginner, 1.22, 1)),
        workouts=c.count(3.6, 4.05, times=c.amount(1)),
        d30=c.happens(0.218, 0.243),
        spend=c.happens(0.088, 0.092) * c.amount(42, spread=0.3),
        muted=c.happens(0.064, 0.067),
    )
    return users | {"eligible": c.sign_ups()}


def room_rates():
    c = Cohort(102, {"control": 21_340, "upfront": 21_466, "badge": 21_287}, "2026-05-04", 21, allocation=0.5)
    c.segment("trip", leisure=70, business=30)
    booked = c.happens(0.124, 0.141, 0.126)
    return c.tables(
        booked=booked,
        commission=booked * c.amount(46, 46.4, 45.8, spread=0.4),
        abandoned=c.happens(0.187, 0.149, 0.184),
        d7=c.happens(0.263, 0.281, 0.265),
        cancelled=c.happens(0.0216, 0.0228, 0.0221),
    )


def fresh_mix():
    c = Cohort(103, {"holdback": 9_873, "fresh": 23_094}, "2026-07-06", 28, allocation=0.25)
    free = c.segment("tier", free=65, premium=35) == 0
    habit = c.amount(1, spread=0.6)
    streams = 1 + c.count(58, 61, times=habit)
    users = c.tables(
        minutes=c.amount(214, spread=0.4) * habit * np.where((c.arm == 1) & free, 1.09, 1),
        past_minutes=c.amount(214, spread=0.4) * habit,
        streams=streams,
        skips=c.random.binomial(streams, c.by_arm(0.286, 0.251)),
        saves=c.count(1.7, 2.5, times=c.amount(1)),
        d14=c.happens(0.571, 0.592),
        earned=c.amount(1.32, 1.39, spread=0.7),
        stalled=c.happens(0.043, 0.0415),
    )
    return users | {"eligible": c.activity()}


def gift_ladder():
    c = Cohort(104, {"control": 4_318, "anchored": 4_276}, "2026-11-23", 10)
    c.segment("referrer", email=55, social=45)
    gave = c.happens(0.196, 0.168)
    return c.tables(
        gave=gave,
        raised=gave * c.amount(31, 43),
        monthly=c.happens(0.0380, 0.0255),
        covered=c.happens(0.092, 0.088),
        left=c.happens(0.334, 0.381),
    )


def bundle_offer():
    c = Cohort(105, {"control": 15_912, "bundles": 14_871}, "2026-09-07", 20)
    c.segment("department", womenswear=50, menswear=25, kids=25)
    bought = c.happens(0.231, 0.252)
    items = bought * (1 + c.count(0.6, 0.95))
    users = c.tables(
        bought=bought,
        items=items,
        spend=items * c.amount(12.4, 11.3),
        messages=c.with_gaps(c.count(2.3, 1.9), 0.34),
        returned=c.happens(0.0192, 0.0207),
    )
    return users | {"eligible": c.activity(exposed=np.array([0.99] * 7 + [0.58] * 13))}


def quick_quote():
    c = Cohort(401, {"control": 14_206, "prefill": 14_318}, "2026-02-02", 35)
    c.segment("product", motor=60, home=40)
    bound = c.happens(0.112, 0.126)
    users = c.tables(
        quoted=c.happens(0.462, 0.528),
        bound=bound,
        earned=bound * c.amount(88, spread=0.3),
        called=c.happens(0.081, 0.069),
        d30=c.happens(0.305, 0.309),
    )
    return users | {"eligible": c.sign_ups()}


def data_boost():
    c = Cohort(402, {"control": 16_420, "banner": 16_377, "sms": 16_509}, "2026-04-06", 21, allocation=0.5)
    c.segment("plan", prepaid=55, postpaid=45)
    return c.tables(
        boosted=c.happens(0.084, 0.087, 0.106),
        billed=c.amount(23.5, 23.55, 24.2),
        complained=c.happens(0.031, 0.030, 0.032),
        d14=c.happens(0.612, 0.615, 0.631),
    )


def commute_map():
    c = Cohort(403, {"list": 18_093, "map": 12_041}, "2026-06-01", 28)
    renter = c.segment("intent", renters=60, buyers=40) == 0
    users = c.tables(
        enquired=c.happens(0.152, times=np.where((c.arm == 1) & renter, 1.2, 1)),
        saved=c.count(2.4, 2.75),
        fees=c.amount(3.1, 3.29, spread=0.8),
        bounced=c.happens(0.274, 0.243),
        d7=c.happens(0.381, 0.384),
    )
    return users | {"eligible": c.activity()}


def like_limit():
    c = Cohort(404, {"control": 3_912, "capped": 3_874}, "2026-08-03", 9)
    paid = c.happens(0.052, 0.074)
    return c.tables(
        paid=paid,
        spend=paid * c.amount(19, spread=0.2),
        matches=c.count(3.2, 3.5),
        chats=c.count(1.45, 1.21),
        deleted=c.happens(0.036, 0.055),
    )


def permit_form():
    c = Cohort(405, {"control": 9_640, "stepped": 8_871}, "2026-09-14", 22)
    c.segment("device", phone=62, desktop=38)
    users = c.tables(
        submitted=c.happens(0.583, 0.641),
        minutes=c.amount(17.4, 14.9),
        rating=c.with_gaps(1 + c.random.binomial(4, c.by_arm(0.66, 0.71)), 0.41),
        rejected=c.happens(0.072, 0.069),
    )
    return users | {"eligible": c.activity(exposed=np.array([0.99] * 8 + [0.62] * 14))}


MAKERS = (
    starter_plan,
    room_rates,
    fresh_mix,
    gift_ladder,
    bundle_offer,
    quick_quote,
    data_boost,
    commute_map,
    like_limit,
    permit_form,
)

FAULTS = {
    "gift_ladder": {"fail": ["duration", "sample_size", "guardrails"], "warn": ["direction"]},
    "bundle_offer": {"fail": ["health", "metric_sources", "exposure_reconciliation"]},
    "like_limit": {"fail": ["duration", "sample_size", "guardrails"], "warn": ["direction"]},
    "permit_form": {"fail": ["health", "metric_sources", "exposure_reconciliation"]},
}
