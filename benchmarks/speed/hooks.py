"""What the plugin's hooks add to a tool call that has nothing to do with truelift: python -m benchmarks.speed.hooks"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ROOT
from truelift.jab.folder.skill import init_skill

EXAMPLE = ROOT / "examples" / "naive_regression"
REPEATS = 30


def milliseconds(script: str, project: Path, tool: str) -> float:
    event = json.dumps(
        {"cwd": str(project), "tool_name": tool, "tool_input": {"command": "pytest test_other.py"}}
    ).encode()
    variables, times = os.environ | {"CLAUDE_PROJECT_DIR": str(project)}, []
    for _ in range(REPEATS):
        started = time.perf_counter()
        subprocess.run(["sh", ROOT / "plugin" / "hooks" / script], input=event, env=variables, check=True)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        print(f"The guard, on any call: {milliseconds('blind.sh', project, 'Read'):.1f} ms")
        print(f"The warning, on Bash with no skill folder: {milliseconds('unjabbed.sh', project, 'Bash'):.1f} ms")
        init_skill("fit", EXAMPLE / "pipeline.yaml", project / ".claude/skills/fit", EXAMPLE / "spec.yaml", force=False)
        print(f"The warning, on Bash with one: {milliseconds('unjabbed.sh', project, 'Bash'):.1f} ms")


if __name__ == "__main__":
    main()
