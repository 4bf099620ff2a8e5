"""For interruptions.py: a skill folder with a bit of everything in it, and what must hold of it after any event."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from benchmarks.harness import TRUELIFT
from truelift.jab.antibodies.record import Evidence
from truelift.jab.antibodies.standing import standings
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.status import status
from truelift.jab.history.overview import overview
from truelift.jab.sample import write_sample
from truelift.jab.steps.rounds import all_rounds

HOME, UNTOUCHED = Path("skill"), Path("untouched-skill")
NEW_COLUMN = "import sys\nsys.exit(open(sys.argv[1]).readline().count(',') != 2)\n"
FILES = {
    "stalls.yaml": {"stages": [{"id": "fit", "cmd": "sleep ${STALL:-1}; python3 fit.py {in} {out}"}]},
    "sound.json": {"title": "A stray column", "stone": "target_leakage", "check": {"source": NEW_COLUMN}},
    "unquiet.json": {"title": "Anything", "stone": "outliers", "check": {"source": "raise SystemExit(1)"}},
    "pick.json": {"judge_pick": "A"},
    **{f"{word}.json": {"shape": ["fit"], "failure": f"The effect {word}"} for word in ("shrank", "grew")},
    **{f"plans/{way}.json": {"decisions": [{"id": "gaps", "choice": way}]} for way in ("drop", "fill", "weigh")},
}
STEPS = """
init --name sample --pipeline pipeline.yaml --spec spec.yaml --skill-dir skill
antibody add --skill skill --file sound.json
crash-test pipeline.yaml --skill skill --replicates 8
tree build plans --out skill/tree.json
lineup make plans --skill skill --no-plant
round stones unit_mix --skill skill --level 1
round run --skill skill --replicates 8
simulate --spec spec.yaml --out real
run --pipeline pipeline.yaml --data real/data.csv --out real
stones manifest outliers --out stones.json
"""


def prepare():
    _, spec = write_sample(Path())
    Path("other.yaml").write_text(spec.read_text().replace("seed: 1", "seed: 2"))
    Path("plans").mkdir()
    for name, content in FILES.items():
        Path(name).write_text(json.dumps(content))
    for step in STEPS.strip().splitlines():
        done = subprocess.run([TRUELIFT, "jab", *shlex.split(step)], capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), (step, done.stderr)
    shutil.copytree(HOME, UNTOUCHED)


def rewind():
    shutil.rmtree(HOME)
    shutil.copytree(UNTOUCHED, HOME)


def check():
    """First as `status` and `guard` find it, and then as the next command that takes the lock leaves it."""
    skill = Skill(HOME)
    assert not status(skill)["jabbed"], "no checker reveals some of the sample's silent stones"
    assert all((HOME / known.script).is_file() for known in skill.antibodies.antibodies if known.script)
    for past in all_rounds(skill):
        check_round(past)
    check_runs_and_miniatures()
    with Skill(HOME).lock() as skill:
        assert not overview(skill).problems
        check_checkers_and_skill_md(skill)


def check_checkers_and_skill_md(skill):
    scripts = {file.relative_to(HOME).as_posix() for file in HOME.glob("checks/*.py")}
    recorded = [*skill.antibodies.antibodies, *Skill(UNTOUCHED).antibodies.antibodies]  # `remove` keeps a user's script
    assert scripts <= {known.script for known in recorded}, scripts
    sources = "".join((HOME / script).read_text() for script in scripts)
    assert all(library.name in sources for library in HOME.glob("checks/stock_*"))
    text = (HOME / "SKILL.md").read_text()
    backed = {found.antibody.id for found in standings(skill) if found.evidence is not Evidence.UNVERIFIED}
    assert set(re.findall(r"\[(ab-\d+)\]", text)) == backed
    assert f"version {skill.antibodies.version}\n" in text
    assert all(acceptance.reason in text for acceptance in skill.state.accepted.values())


def check_round(past):
    if past.verdict_file.exists():
        (planted,), (judged,) = read(past.manifest_file), read(past.named_verdict_file)["stones"]
        assert (planted["stone_id"], past.verdict()["class"]) == (judged["stone"], judged["class"])
    if (lineup := past.folder / "lineup.json").exists():
        shown = {label: plan["decisions"][0]["choice"] for label, plan in read(lineup)["candidates"].items()}
        assert shown == read(past.private / "lineup-key.json")["names"], "the key is of another lineup"


def check_runs_and_miniatures():
    if (record := Path("run/run.json")).exists() and (result := read(record)["result"]):
        assert result == read(Path("run/work/result.json"))
    if (truth := Path("made/truth.json")).exists():
        assert read(truth)["n"] == len(Path("made/data.csv").read_text().splitlines()) - 1


def read(file):
    return json.loads(file.read_text())
