"""Damage specs, results, bundles and skill folders at random, and repeat pieces of text for each small parser.

    python -m benchmarks.robustness.fuzz [CASES] [SEED]

Prints each place where an error other than TrueliftError came out, and each input whose cost grows faster than it does.
"""

import contextlib
import copy
import io
import itertools
import json
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from typer.testing import CliRunner

import truelift
from truelift.claims.documents.passages import passages
from truelift.claims.revenue.projections import find_projections
from truelift.cli import app
from truelift.documents import read_yaml
from truelift.errors import TrueliftError
from truelift.jab.pipeline import Pipeline
from truelift.jab.runner.commands import check_placeholders, fill
from truelift.jab.sample import write_sample
from truelift.report.terminal import readout
from truelift.simulate.shop import Shop, Treatment
from truelift.spec.address import Address
from truelift.spec.load import Options, spec_from_file
from truelift.spec.planning import PowerQuestion
from truelift.spec.review import Policy
from truelift.spec.values import parse_duration, parse_split, parse_when
from truelift.warehouse.names import SUMMARY_WORDS
from truelift.workflows import demo
from truelift.workflows.report import redraw

ODD = (
    *(None, True, 0, -1, 1, 2, 0.5, 1e-320, 1e308, -1e308, 10**400, float("nan"), float("inf")),
    *("", " ", "x", "0", "-1", "1e999", "9" * 5000, "\0", "\ud800", "²", "5%", "1e308%", "3650d", "0.0001s", "~"),
    *("0001-01-01", "9999-12-31", "2199-12-31", "2026-03-01T25:00", "2026-03-01 00:00+23:59", "rot13", "idna"),
    *([], [None], [[]], ["x", "x"], {}, {"x": None}, {"": {}}),
)
PIECES = ("1", " ", "1.", "a", "?", "?a=", "@", ":", "=", ",", "&", "'", '"', "{", "{in}", "'{a}'", "$(", "\\", ": ")
PIECES += ("- ", "[", "\n", "$1 ", "$1 × ", "$1 a year = ", "5% ", "per ", "on ", "would add $5k a year, ", "1 day ")
TOO_FAST = 8  # at four times the length, linear is 4 and quadratic 16


def damaged(document, chance):
    document = holder = copy.deepcopy(document)
    path = []
    while True:
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        sizes = [len(str(holder[key])) ** 0.4 for key in keys]  # larger parts are hit more often
        (key,) = chance.choices(keys, sizes)
        path.append(str(key))
        if not (isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.93):
            break
        holder = holder[key]
    if chance.random() < 0.15:
        del holder[key]
        return document, f"no {'.'.join(path)}"
    alike = [value for value in ODD if isinstance(value, str) == isinstance(holder[key], str)]
    holder[key] = chance.choice(alike if chance.random() < 0.7 else ODD)  # these get past validation more often
    return document, f"{'.'.join(path)} = {holder[key]!r:.30}"


def escapes(name, document, file, use, cases, chance):
    found = {}
    for _ in range(cases):
        changed, change = damaged(document, chance)
        file.write_text(json.dumps(changed))
        try:
            with contextlib.redirect_stderr(io.StringIO()), contextlib.suppress(TrueliftError):
                use(file)
        except Exception as error:
            ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "truelift" in frame.filename]
            found[f"{Path(ours[-1].filename).name}:{ours[-1].lineno}"] = f"{error!r:.90} from {change}"
    print(f"{name}: {cases} cases, {len(found)} places let an error out", flush=True)
    for place, what in found.items():
        print(f"  {place} {what}")
    return len(found)


def use_results(file):
    from rich.console import Console

    truelift.review(file.parent.parent / "write-up.md", results=file)
    Console(file=io.StringIO()).print(readout(redraw(file)[0]))
    redraw(file, alpha=0.1)


def use_spec(file):
    spec_from_file(file, Options()).public_document()
    truelift.analyze(file)


def damage_files(folder, cases, chance):
    demo.SHOP = Shop(units=1500, arms={"control": Treatment(), "one_page": Treatment()})
    demo.write_project(folder)
    truelift.analyze(folder / "experiment.yaml", out=folder / "readout")
    demo.review_sample(folder)
    results, bundle = folder / "readout/results.json", folder / "review/bundle.json"
    spec = json.loads(results.read_text())["spec"] | read_yaml(folder / "review.yaml") | {"extends": None}
    spec |= {"timezone": "UTC", "split": dict.fromkeys(demo.SHOP.arms, 1), "prior": {"sd": 0.1}, "as_of": "2026-05-01"}
    spec["exposures"] |= {"encoding": "utf-8", "where": "true"}
    jobs = {
        "spec": (spec, folder / "damaged.yaml", use_spec),
        "results.json": (json.loads(results.read_text()), results, use_results),
        "bundle.json": (json.loads(bundle.read_text()), bundle, lambda file: truelift.review(file, out=folder / "out")),
    }
    return sum(escapes(name, *job, cases, chance) for name, job in jobs.items())


def jab(*arguments):
    CliRunner().invoke(app, ["jab", *map(str, arguments)], catch_exceptions=False)


def damage_jab(folder, cases, chance):
    pipeline, spec = write_sample(folder)
    skill = folder / "skill"
    jab("crash-test", pipeline, "--spec", spec, "--skill", skill, "--replicates", 8)
    jab("accept", "outliers", "--reason", "They are real.", "--skill", skill)

    def use_skill(_):
        for command in ("status", "report", "skill render", "antibody list"):
            jab(*command.split(), "--skill", skill)

    def simulate(file):
        jab("simulate", "--spec", file, "--out", folder / "made")

    found = escapes("pipeline.yaml", read_yaml(pipeline), folder / "p.yaml", Pipeline, cases, chance)
    found += escapes("spec.yaml", read_yaml(spec), folder / "s.yaml", simulate, cases, chance)
    stored = {file.name: file for file in sorted(skill.rglob("*.json")) if file.name != "report.json"}
    for name, file in stored.items():
        text = file.read_text()
        if document := json.loads(text):
            found += escapes(name, document, file, use_skill, cases // len(stored), chance)
        file.write_text(text)
    return found


def parsers(folder):
    def yaml(text):
        (folder / "t.yaml").write_text(f"a: {text}\n]")
        read_yaml(folder / "t.yaml")

    return {
        "duration": parse_duration,
        "date": lambda text: parse_when(f"2026-03-01 {text}"),
        "share": lambda text: Policy(min_power=f"{text}x"),
        "split": lambda text: (PowerQuestion(split=text), parse_split(text)),
        "address": lambda text: Address.parse(f"trino://u@h?a={text}").public,
        "host": lambda text: Address.parse(f"trino://{text}").public,
        "placeholders": lambda text: (check_placeholders(text), fill(text, {"in": Path("a b")})),
        "YAML": yaml,
        "summary labels": lambda text: re.fullmatch(SUMMARY_WORDS, text),
        "projections": lambda text: find_projections(passages(f"We would add $5k {text}.")),
    }


def cost(parse, text):
    started = time.process_time()
    with contextlib.suppress(TrueliftError, ValueError):  # pydantic turns a ValueError into our message
        parse(text)
    return time.process_time() - started


def grow_texts(folder):
    found = 0
    for (name, parse), piece in itertools.product(parsers(folder).items(), PIECES):
        text = piece * (1500 // len(piece))
        short, long = cost(parse, text), cost(parse, text * 4)
        if long > max(TOO_FAST * short, 0.02) and cost(parse, text * 4) > TOO_FAST * cost(parse, text):
            print(f"{name}: {piece!r} four times as often costs {long / short:.0f} times as much", flush=True)
            found += 1
    print(f"growth: {len(PIECES)} pieces for each of {len(parsers(folder))} parsers, {found} faster than linear")
    return found


if __name__ == "__main__":
    cases, seed = (int(word) for word in [*sys.argv[1:], *("200", "0")[len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as scratch:
        faults = 0 if seed else grow_texts(Path(scratch))  # no seed changes that part
        for damage in (damage_files, damage_jab):
            faults += damage(Path(scratch), cases, random.Random(seed))
    sys.exit(bool(faults))
