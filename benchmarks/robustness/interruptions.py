"""Kill the writing commands at random moments, run them at once, and fill their disk. No output may be left damaged.

    python -m benchmarks.robustness.interruptions [--rounds 20] [--only analyze,review] [--small-disk DIR]

Half of the kills come as soon as a draft is seen, since a random moment seldom falls within the writing. DIR is an
empty file system of about 40 MB, such as a tmpfs, that the script may fill; without it a limit on file size stands in.

After each event the files must be whole and agree, no process may be left, and the next command must work.
"""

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
from typing import NamedTuple

import psutil
import yaml

from benchmarks.harness import TRUELIFT, parser_of, print_header, print_row
from benchmarks.robustness import skill_folders
from truelift.workflows import demo


class Command(NamedTuple):
    line: str
    forms: tuple[str, str] = ("", "")
    """Two ways to fill in the line, whose outputs differ."""
    is_slow: bool = False
    """It is not run to its end after every event."""
    codes: tuple[int, ...] = (0, 1)


SKILL, TREE, DATA = "--skill skill", "skill/tree.json", "--data real/data.csv"
STONES, SEEDS = ("duplicates", "outliers"), ("1", "5")
COMMANDS = {
    "analyze": Command("analyze experiment.yaml --out readout --alpha {}", ("0.05", "0.2"), is_slow=True),
    "report": Command("report readout --alpha {}", ("0.05", "0.2")),
    "init": Command("init exposures.csv orders.csv --out spec/made.yaml --force --yes --window {}", ("3d", "7d")),
    "review": Command("review {} --results kept --out review", ("write-up.md", "other.md")),
    "jab init": Command("jab init --name n --pipeline pipeline.yaml --skill-dir skill --force --spec other.yaml"),
    "baseline": Command(f"jab baseline {SKILL} --target-n {{}}", ("5000", "9000"), is_slow=True),
    "crash-test": Command(f"jab crash-test pipeline.yaml {SKILL} --replicates {{}}", ("8", "9"), is_slow=True),
    "improve": Command(f"jab improve {SKILL} --replicates 8 --seed {{}}", SEEDS, is_slow=True),
    "sweep": Command(f"jab sweep {SKILL} --stone {{}} --replicates 8 --levels 2", STONES, is_slow=True),
    "accept": Command(f"jab accept outliers {SKILL} --reason {{}}", ("checked-upstream", "never-seen")),
    "antibody add": Command(f"jab antibody add {SKILL} --file {{}}", ("sound.json", "unquiet.json"), is_slow=True),
    "antibody prove": Command(f"jab antibody prove ab-001 {SKILL} --seed {{}}", SEEDS, is_slow=True),
    "antibody remove": Command(f"jab antibody remove ab-001 {SKILL}", codes=(0, 2)),  # it works only once
    "skill render": Command(f"jab skill render {SKILL}"),
    "skill bump": Command(f"jab skill bump {SKILL} --description {{}}", ("one", "two")),
    "jab report": Command(f"jab report {SKILL} {{}}", ("", "--out pages/report.html")),
    "round new": Command(f"jab round new {SKILL}"),
    "round stones": Command(f"jab round stones {{}} {SKILL} --level 1", STONES),
    "round run": Command(f"jab round run {SKILL} --replicates {{}}", ("8", "9"), is_slow=True),
    "round show": Command(f"jab round show {SKILL} --reveal"),
    "guard": Command(f"jab guard {SKILL} {DATA} --out run"),
    "run": Command(f"jab run --pipeline stalls.yaml {DATA} --out run"),
    "simulate": Command("jab simulate --spec spec.yaml --out made --size {}", ("1", "2")),
    "inject": Command(f"jab inject {DATA} --stones stones.json --out made/damaged.csv"),
    "stones manifest": Command("jab stones manifest {} --out made/stones.json", STONES),
    "check": Command("jab check --truth real/truth.json --run real/run.json --out made/verdict.json"),
    "timing fit": Command("jab timing fit real/run.json skill/history/sizes/3x/run.json --target-n 9000 --out made/t"),
    "plans diff": Command("jab plans diff plans --out made/map.json"),
    "tree build": Command(f"jab tree build {{}} --out {TREE}", ("plans", "plans/drop.json")),
    "tree add-evidence": Command(
        f"jab tree add-evidence --tree {TREE} --node gaps --kind elicited --summary x --choice {{}}", ("drop", "weigh")
    ),
    "lineup make": Command(f"jab lineup make plans {SKILL} --round 1 --no-plant --seed {{}}", SEEDS),
    "lineup score": Command(f"jab lineup score {SKILL} --lineup pick.json"),
    "graveyard add": Command(f"jab graveyard add {SKILL} --team team --file {{}}", ("shrank.json", "grew.json")),
}
READERS = {".json": json.loads, ".yaml": yaml.safe_load, ".py": ast.parse}
OUTPUTS = ("readout", "spec", "review", "skill", "pages", "run", "made", "team")
SECONDS_TO_END = 10


def start(command, form, **options):
    words = shlex.split(command.line.format(command.forms[form]))
    return subprocess.Popen([TRUELIFT, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)


def finish(process, codes):
    said = process.communicate()[1].decode()
    assert "Traceback" not in said and process.returncode in codes, (process.args, process.returncode, said)
    return process.returncode


def outputs(pattern):
    with suppress(FileNotFoundError):  # a folder went while it was being listed
        return [path for folder in OUTPUTS for path in Path(folder).rglob(pattern) if path.is_file()]
    return []


def check_outputs():
    for path in outputs("[!.]*"):
        if path.suffix in READERS and "work" not in path.parent.name:  # a stage writes as it likes
            READERS[path.suffix](path.read_text())
        assert path.suffix != ".html" or path.read_text().rstrip().endswith("</html>"), path
    if (page := Path("readout/report.html")).exists():
        level = 1 - json.loads(Path("readout/results.json").read_text())["alpha"]
        assert f"{level:.0%} credible" in page.read_text(), "the report is of another run"
    for path in Path("review").glob("review.*"):
        name = json.loads(Path("review/bundle.json").read_text())["document"]["name"]
        assert name in path.read_text(), f"{path} is of another run"
    skill_folders.check()


def strays():
    """The processes that began under this script, which its own temporary folder marks."""
    found = (process.info for process in psutil.process_iter(["environ", "cmdline"]))
    return [one["cmdline"] for one in found if os.environ["TMPDIR"] in (one["environ"] or {}).get("TMPDIR", "")]


def check_aftermath(command):
    deadline = time.monotonic() + SECONDS_TO_END
    while left := strays():
        assert time.monotonic() < deadline, f"still running: {left}"
        time.sleep(0.05)
    check_outputs()
    if not command.is_slow:
        finish(start(command, 0), command.codes)


def kill(command, chance, seconds):
    drafts = set(outputs(".*.draft.*"))
    process = start(command, chance.randrange(2), env=os.environ | {"STALL": "60"})
    if chance.random() < 0.5:
        time.sleep(chance.uniform(0, seconds))
    else:
        wanted, deadline = len(drafts) + chance.choice([1, 1, 2, 3, 5]), time.monotonic() + 2 * seconds
        while process.poll() is None and len(drafts) < wanted and time.monotonic() < deadline:
            drafts.update(outputs(".*.draft.*"))
            time.sleep(0.0005)
        time.sleep(chance.expovariate(500))
    process.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
    process.communicate()
    return process.returncode not in (0, 1)


def starve(command, chance, small_disk):
    room = int(2 ** chance.uniform(6, 14 if command.line.startswith("jab") else 23))
    if not small_disk:
        process = start(command, 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
        return finish(process, (0, 1, 2))
    disk = os.statvfs(".")
    Path("filler").write_bytes(bytes(max(disk.f_bavail * disk.f_frsize - room, 0)))
    try:
        return finish(start(command, 1), (0, 1, 2))
    finally:
        Path("filler").unlink()


def trial(name, rounds, small_disk):
    """Each event begins from the same skill, since a second `improve`, say, would have nothing left to write."""
    command, chance = COMMANDS[name], random.Random(name)
    skill_folders.rewind()
    started = time.monotonic()
    finish(start(command, 0), (0, 1))
    seconds, killed, refused = time.monotonic() - started, 0, 0
    skill_folders.rewind()
    for process in [start(command, form) for form in (0, 1, 0)]:
        finish(process, command.codes)
    check_outputs()
    for _ in range(rounds // 2):
        skill_folders.rewind()
        refused += starve(command, chance, small_disk) == 2
        check_aftermath(command)
    for _ in range(rounds):
        skill_folders.rewind()
        killed += kill(command, chance, seconds)
        check_aftermath(command)
    finish(start(command, 0), command.codes)
    check_outputs()
    print_row(name, killed, refused, len(outputs(".*.draft.*")))


def main():
    parser = parser_of(__doc__)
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
        skill_folders.prepare()
        print_header("Command", "Runs killed", "Runs out of room", "Drafts left")
        for command in given.only.split(","):
            trial(command, given.rounds, given.small_disk)


if __name__ == "__main__":
    main()
