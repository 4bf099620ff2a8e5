"""Scan a made-up checkout of 100,000 source files, beside `grep -r` for the flag's name alone.

python -m benchmarks.speed.code_scan [--files 100000] [--repeats 3]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import parser_of, print_header, print_row, side_by_side
from tests.reviewing import sample_repo

# Every file has 25 functions. One in 20 reads other flags, and one in 50 uses the words of the flag's constants.
FUNCTIONS = {
    "py": "def step_{n}(order, user):\n    # Adds up the order.\n    total = price(order, 'line {n}')\n    {extra}\n\n",
    "ts": "export function step{n}(order: Order) {{\n  const total = price(order, 'line {n}');\n  {extra};\n}}\n\n",
    "kt": 'fun step{n}(order: Order) {{\n    val total = price(order, "line {n}") // the sum\n    {extra}\n}}\n\n',
    "swift": 'func step{n}(order: Order) {{\n    let total = price(order, "line {n}")\n    {extra}\n}}\n\n',
    "go": 'func Step{n}(order Order) {{\n\ttotal := price(order, "line {n}")\n\t{extra}\n}}\n\n',
    "rb": 'def step_{n}(order)\n  total = price order, "line {n}" # the sum\n  {extra}\nend\n\n',
    "java": 'void step{n}(Order order) {{\n    int total = price(order, "line {n}");\n    {extra};\n}}\n\n',
}
SCAN = """
import sys
from truelift.reviewing.code import Checkouts, scan
from truelift.reviewing.records import Flag
print(*sorted(site.place for site in scan(Checkouts(sys.argv[1:]), Flag(name="checkout_v2")).sites))
"""


def write(folder, files):
    checkouts = list(sample_repo.write(folder).values())
    for index in range(files):
        suffix, function = list(FUNCTIONS.items())[index % len(FUNCTIONS)]
        first = "save(total)"
        if index % 20 == 0:
            first = f'statsig.getExperiment(user, "other_{index}")'
        elif index % 50 == 1:
            first = "checkout = open(Route.CHECKOUT, order.checkout)"
        path = checkouts[index % len(checkouts)] / f"src/area_{index // 2000}/part_{index // 60}/file_{index}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(function.format(n=n, extra="save(total)" if n else first) for n in range(25)))
    return checkouts


def main():
    parser = parser_of(__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        checkouts = write(Path(folder), arguments.files)
        commands = {"scan": [sys.executable, "-c", SCAN, *checkouts], "grep": ["grep", "-rl", "checkout_v2", folder]}
        scan, grep = side_by_side(commands, arguments.repeats).values()
    if scan.output.split() != sample_repo.marked("checkout_v2"):
        sys.exit(f"The scan found other places: {scan.output}")
    print_header("Files", "Scan", "grep", "Ratio")
    print_row(f"{arguments.files:,}", scan, grep, f"{scan.seconds / grep.seconds:.1f}×")


if __name__ == "__main__":
    main()
