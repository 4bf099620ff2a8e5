"""Drop every row that has an empty cell, without asking why it is empty."""

import csv
import sys
from pathlib import Path

source, target = map(Path, sys.argv[1:])
with source.open(newline="") as raw, target.open("w", newline="") as cleaned:
    csv.writer(cleaned).writerows(row for row in csv.reader(raw) if all(row))
