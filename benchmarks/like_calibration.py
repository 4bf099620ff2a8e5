"""How often the baseline is wrong about an analysis on a `--like` miniature.

python benchmarks/like_calibration.py [--seeds 5]
"""

import argparse

from like_cases import CORRECT, WRONG, baseline_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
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
