"""How often the baseline is wrong: correct pipelines that fail it, and broken ones that pass.

python -m benchmarks.accuracy.jab_baseline [--seeds 100]
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import parser_of

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks.accuracy.jab_in_process import altered, design_of, difference_of_rates, lab_of, least_squares, logistic
from benchmarks.harness import print_row
from truelift.jab.grading.baseline import run_baseline

LIMIT_POOLED, LIMIT_ON_ANY_SPEC = 0.02, 0.05
SKILLJAB_TOLERANCE = {"relative": 0.25, "absolute": 0.1}


def regression(effects, *, n=400, noise_sd=1):
    truth = {
        "intercept": 1,
        "noise_sd": noise_sd,
        "effects": dict(zip(("x1", "x2", "x3"), effects, strict=True)),
    }
    return {"n": n, "features": {"numeric": 4, "categorical": 1}, "truth": truth}, least_squares


def lift(**keys):
    return {"generator": "two_group_lift", **keys}, difference_of_rates


CHURN = {
    "generator": "tabular_classification",
    "n": 1500,
    "features": {
        "numeric": {
            "tenure": {"mean": 24, "sd": 12, "min": 0, "integer": True},
            "bill": {"mean": 70, "sd": 25, "min": 5},
            "tickets": {"mean": 1.5, "sd": 1.5, "min": 0, "integer": True},
        },
        "categorical": {"term": ["m1", "y1", "y2"], "plan": ["a", "b", "c"]},
    },
    "truth": {
        "outcome": "churned",
        "intercept": -0.2,
        "effects": {"tenure": -0.04, "bill": 0.012, "tickets": 0.35},
        "cat_effects": {"term": {"y1": -0.8, "y2": -1.6}},
    },
    "tolerance": {"relative": 0.3, "absolute": 0.01},
}
SPECS = {
    "toy": regression((0.8, -0.5, 0)),
    "all effects null": regression((0, 0, 0)),
    "small effects": regression((0.2, -0.1, 0.05)),
    "toy, n=100": regression((0.8, -0.5, 0), n=100),
    "toy, noise SD 2": regression((0.8, -0.5, 0), noise_sd=2),
    "null, noise SD 3": regression((0, 0, 0), noise_sd=3),
    "classification": ({"generator": "tabular_classification"}, logistic),
    "churn": (CHURN, logistic),
    "lift": lift(),
    "lift, tolerance 0.01": lift(tolerance={"absolute": 0.01}),
    "the same, n=4000": lift(tolerance={"absolute": 0.01}, n=4000),
}
PIPELINES = ("correct fails", "hard-coded passes", "zero passes", "sign-flipped passes")


def mistakes(name, seed, tolerance):
    """For each pipeline, whether the baseline judged it wrongly. None where there is no effect to lose."""
    spec, estimator = SPECS[name]
    design = design_of(**{"tolerance": tolerance, **spec, "seed": seed})
    truth = design.miniature().truth
    effects = {name for name in truth if name not in ("base_rate", "prevalence")}

    def passes(pipeline):
        return run_baseline(lab_of(design, pipeline)).passed

    def scaled(factor):
        if not any(truth[name] for name in effects):
            return None
        return passes(altered(estimator, lambda name, value: value * factor if name in effects else value))

    hard_coded = altered(estimator, lambda name, _: truth.get(name, 0))
    return not passes(estimator), passes(hard_coded), scaled(0), scaled(-1)


def rates(outcomes):
    judged = ([wrong for wrong in column if wrong is not None] for column in zip(*outcomes, strict=True))
    return [sum(column) / len(column) if column else None for column in judged]


def report(name, found, limit):
    print_row(name, *("" if rate is None else f"{rate:.1%}" for rate in found))
    return all(rate is None or rate <= limit for rate in found)


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = range(parser.parse_args().seeds)
    met = []
    for title, tolerance in (("no tolerance", {}), ("SkillJab's default tolerance", SKILLJAB_TOLERANCE)):
        print(f"\n| Spec, else {title} | " + " | ".join(PIPELINES) + " |\n" + "|---" * 5 + "|")
        pooled = []
        with ProcessPoolExecutor() as pool:
            for name in SPECS:
                outcomes = list(pool.map(mistakes, [name] * len(seeds), seeds, [tolerance] * len(seeds)))
                met.append(report(name, rates(outcomes), LIMIT_ON_ANY_SPEC))
                pooled += outcomes
        met.append(report("pooled", rates(pooled), LIMIT_POOLED))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
