"""How often the baseline is wrong about an analysis on a `--like` miniature.

python -m benchmarks.accuracy.like [--seeds 5]
"""

from benchmarks.accuracy.like_cases import CORRECT, WRONG, baseline_of
from benchmarks.harness import parser_of


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    seeds = range(parser.parse_args().seeds)
    for title, cases, should_pass in (("correct that fail", CORRECT, True), ("wrong that pass", WRONG, False)):
        mistakes = 0
        for name, case in cases.items():
            for seed in seeds:
                baseline, _ = baseline_of(*case, seed)
                if baseline.passed != should_pass:
                    mistakes += 1
                    print(f"{name}, seed {seed}: {baseline.message}")
        print(f"Analyses {title}: {mistakes} of {len(cases) * len(seeds)}")


if __name__ == "__main__":
    main()
