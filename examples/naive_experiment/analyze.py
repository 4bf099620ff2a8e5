"""Conversion and orders in the 7 days after first exposure, with textbook 95% intervals. Right on clean logs."""

import csv
import json
import sys
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

WINDOW = timedelta(days=7)
exposures, orders, target = map(Path, sys.argv[1:])


def rows(path, *columns):
    with path.open(newline="") as file:
        reader = csv.reader(file)
        places = list(map(next(reader).index, columns))
        return [[row[place] for place in places] for row in reader]


def mean_and_its_variance(values):
    mean = sum(values) / len(values)
    return mean, sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values)


first_seen = {}
for time, user, arm in sorted(rows(exposures, "exposed_at", "user_id", "variant")):
    first_seen.setdefault((user, arm), datetime.fromisoformat(time))
order_times = defaultdict(list)
for time, user in rows(orders, "ordered_at", "user_id"):
    order_times[user].append(datetime.fromisoformat(time))
counts = defaultdict(list)
for (user, arm), seen in first_seen.items():
    counts[arm].append(sum(seen <= time < seen + WINDOW for time in order_times[user]))

estimates, intervals = {"conversion": sum(map(bool, counts["control"])) / len(counts["control"])}, {}
for name, measure in (("conversion_diff", bool), ("orders_diff", int)):
    control, treated = (mean_and_its_variance(list(map(measure, counts[arm]))) for arm in ("control", "treatment"))
    diff, margin = treated[0] - control[0], 1.96 * (treated[1] + control[1]) ** 0.5
    estimates[name], intervals[name] = diff, [diff - margin, diff + margin]
target.write_text(json.dumps({"estimates": estimates, "intervals": intervals}))
