"""Fires when one of the analysis's own health checks warns or fails. It never looks at the data."""

import json
import sys
from pathlib import Path

if problems := json.loads(Path(sys.argv[1]).read_text())["problems"]:
    sys.exit(" ".join(f"[{name}] {message}" for name, message in problems.items()))
