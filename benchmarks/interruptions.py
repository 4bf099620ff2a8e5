"""Kill the writing commands at random moments, run them at once, and fill their disk. No output may be left damaged.

    python benchmarks/interruptions.py [--rounds 20] [--only analyze,review] [--small-disk DIR]

Half of the kills come as soon as a draft is seen, since a random moment seldom falls within the writing. DIR is an
empty file system of about 40 MB, such as a tmpfs, that the script may fill; without it a limit on file size stands in.
"""

import argparse
import ast
import json
import os
import random
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import yaml
from harness import TRUELIFT, print_row

from truelift.jab.sample import write_sample
from truelift.workflows import demo

# Two forms of each command, whose outputs differ.
COMMANDS = {
    "analyze": ("analyze experiment.yaml --out readout --alpha {}", "0.05", "0.2"),
    "report": ("report readout --alpha {}", "0.05", "0.2"),
    "init": ("init exposures.csv orders.csv --out spec/made.yaml --force --yes --window {}", "3d", "7d"),
    "review": ("review {} --results kept --out review", "write-up.md", "other.md"),
    "crash-test": ("jab crash-test pipeline.yaml --spec spec.yaml --skill skill --replicates {}", "8", "9"),
    "improve": ("jab improve --skill skill{}", "", ""),
    "accept": ("jab accept outliers --skill skill --reason {}", "real", "rare"),
    "render": ("jab skill render --skill skill{}", "", ""),
    "jab report": ("jab report --skill skill{}", "", ""),
}
READERS = {".json": json.loads, ".yaml": yaml.safe_load, ".py": ast.parse}
OUTPUTS = ("readout", "spec", "review", "skill")


def start(command, form, **options):
    words = shlex.split(COMMANDS[command][0].format(COMMANDS[command][form]))
    return subprocess.Popen([TRUELIFT, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)


def finish(process, codes=(0, 1)):
    said = process.communicate()[1].decode()
    assert "Traceback" not in said and process.returncode in codes, (process.args, process.returncode, said)
    return process.returncode


def outputs(pattern):
    with suppress(FileNotFoundError):  # a folder went while it was being listed
        return [path for folder in OUTPUTS for path in Path(folder).rglob(pattern) if path.is_file()]
    return []


def check_outputs():
    for path in outputs("[!.]*"):
        if path.suffix in READERS:
            READERS[path.suffix](path.read_text())
        assert path.suffix != ".html" or path.read_text().rstrip().endswith("</html>"), path
    if (page := Path("readout/report.html")).exists():
        level = 1 - json.loads(Path("readout/results.json").read_text())["alpha"]
        assert f"{level:.0%} credible" in page.read_text(), "the report is of another run"
    for path in Path("review").glob("review.*"):
        name = json.loads(Path("review/bundle.json").read_text())["document"]["name"]
        assert name in path.read_text(), f"{path} is of another run"


def kill(command, chance, seconds):
    drafts = set(outputs(".*.draft.*"))
    process = start(command, chance.choice([1, 2]))
    if chance.random() < 0.5:
        time.sleep(chance.uniform(0, seconds))
    else:
        while process.poll() is None and not set(outputs(".*.draft.*")) - drafts:
            time.sleep(0.0005)
        time.sleep(chance.expovariate(500))
    process.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
    process.communicate()
    return process.returncode not in (0, 1)


def starve(command, chance, small_disk):
    room = int(2 ** chance.uniform(6, 23))
    if not small_disk:
        process = start(command, 2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
        return finish(process, (0, 1, 2))
    disk = os.statvfs(".")
    Path("filler").write_bytes(bytes(max(disk.f_bavail * disk.f_frsize - room, 0)))
    try:
        return finish(start(command, 2), (0, 1, 2))
    finally:
        Path("filler").unlink()


def trial(command, rounds, small_disk):
    chance, started = random.Random(0), time.monotonic()
    finish(start(command, 1))
    seconds, killed, refused = time.monotonic() - started, 0, 0
    for _ in range(rounds):
        killed += kill(command, chance, seconds)
        check_outputs()
    for process in [start(command, form) for form in (1, 2, 1, 2)]:
        finish(process)
    check_outputs()
    for _ in range(rounds // 2):
        refused += starve(command, chance, small_disk) == 2
        check_outputs()
    finish(start(command, 1))
    print_row(command, killed, refused, len(outputs(".*.draft.*")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--only", default=",".join(COMMANDS))
    parser.add_argument("--small-disk")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=given.small_disk) as folder:
        os.chdir(folder)
        Path("tmp").mkdir()
        os.environ |= {"TMPDIR": f"{folder}/tmp", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        demo.SHOP = replace(demo.SHOP, units=1500)
        demo.analyze.analyze(demo.write_project(Path()), out="kept", report=False)
        Path("other.md").write_text("Conversion rose 50%.")
        write_sample(Path())
        print_row("Command", "Runs killed", "Runs out of room", "Drafts left")
        for command in given.only.split(","):
            trial(command, given.rounds, given.small_disk)


if __name__ == "__main__":
    main()
