"""Run `truelift analyze` on the logs in a folder, and hand its figures and its checks to jab."""

import json
import shutil
import sys
from pathlib import Path

import truelift

folder, target = map(Path, sys.argv[1:])
results = truelift.analyze(shutil.copy("experiment.yaml", folder))
diffs = {f"{row.metric}_diff": row.diff for row in results.overall}
answer = {
    "estimates": {"conversion": results.overall[0].control.value} | {name: d.estimate for name, d in diffs.items()},
    "intervals": {name: [diff.low, diff.high] for name, diff in diffs.items()},
    "problems": {check.id: check.message for check in results.problems},
}
target.write_text(json.dumps(answer))
