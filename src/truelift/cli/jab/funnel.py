"""The funnel's commands: plans, tree, lineup, graveyard and pack."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from truelift.cli.jab.common import AsJson, SkillFolder, finish, json_option, open_skill, write_out
from truelift.console import emit, say
from truelift.errors import TrueliftError

app = typer.Typer()
plans_app = typer.Typer(help="Where several plans for one analysis differ.", no_args_is_help=True)
tree_app = typer.Typer(help="The plans' decisions, with the evidence on each choice.", no_args_is_help=True)
lineup_app = typer.Typer(help="Ask a judge which plan failed, and keep its score.", no_args_is_help=True)
graveyard_app = typer.Typer(help="Past failures of similar pipelines.", no_args_is_help=True)
for name, group in {"plans": plans_app, "tree": tree_app, "lineup": lineup_app, "graveyard": graveyard_app}.items():
    app.add_typer(group, name=name)

PlanFiles = Annotated[list[Path], typer.Argument(metavar="FILE", help="Plans in JSON or YAML, or a folder of them.")]
TreeFile = Annotated[Path, typer.Option("--tree", help="The tree.json.")]
AnySkill = Annotated[Path | None, typer.Option("--skill", help="The skill folder, for its own entries.")]
Team = Annotated[Path | None, typer.Option(help="The team's folder of entries. Default: $TRUELIFT_GRAVEYARD.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Makes the draw repeatable.")]


@plans_app.command()
def diff(
    files: PlanFiles,
    out: Annotated[Path | None, typer.Option(help="Also write the map to this file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Map the decisions, stages and assumptions on which plans differ."""
    from truelift.jab.funnel.plans import diff_plans, plan_files, read_plans

    divergence = diff_plans(read_plans(files))
    write_out(out, divergence, *plan_files(files))
    finish(divergence, as_json)


@tree_app.command()
def build(
    files: PlanFiles,
    out: Annotated[Path, typer.Option(help="The tree.json to write. Evidence already in it is kept.")],
    as_json: AsJson = False,
) -> None:
    """Merge the plans' decisions into a tree."""
    from truelift.jab.funnel.plans import read_plans
    from truelift.jab.funnel.tree import build_tree

    finish(build_tree(read_plans(files), out), as_json)


@tree_app.command("add-evidence")
def add_evidence(
    tree: TreeFile,
    node: Annotated[str, typer.Option(help="The decision's id.")],
    choice: Annotated[str, typer.Option(help="The branch. One that no plan chose is added.")],
    kind: Annotated[
        Literal["stone", "lineup", "user_recognized", "elicited"], typer.Option(help="Where it comes from.")
    ],
    summary: Annotated[str, typer.Option(help="What was seen.")],
    verdict: Annotated[str | None, typer.Option(help="The round's class, such as silent.")] = None,
    number: Annotated[int | None, typer.Option("--round", help="The round that showed it.")] = None,
    status: Annotated[
        Literal["default", "rejected", "open"] | None, typer.Option(help="The branch's new status.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put evidence on a branch."""
    from truelift.documents import validated
    from truelift.jab.funnel.tree import Evidence, add_evidence

    given = {"kind": kind, "summary": summary, "verdict": verdict, "round": number}
    finish(add_evidence(tree, node, choice, validated(Evidence, given, "The evidence"), status), as_json)


@tree_app.command()
def show(tree: TreeFile) -> None:
    """Print the tree as Markdown."""
    from truelift.jab.funnel.tree import read_tree, tree_markdown

    emit(tree_markdown(read_tree(tree)) or "The tree has no decisions.")


@lineup_app.command()
def make(
    skill: SkillFolder,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", help="The plans. Default: the round's plans/.")
    ] = None,
    number: Annotated[int | None, typer.Option("--round", help="Default: the latest round.")] = None,
    plant: Annotated[bool | None, typer.Option("--plant/--no-plant", help="Plant a flaw? Default: at random.")] = None,
    bad: Annotated[Path | None, typer.Option(help="A plan known to fail, to plant whole.")] = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Rename and shuffle the plans for a judge. One may get a known flaw."""
    from truelift.jab.funnel.lineup import make_lineup
    from truelift.jab.funnel.plans import read_plans

    plans, bad_plan = read_plans(files) if files else (), read_plans([bad])[0] if bad else None
    finish(make_lineup(open_skill(skill), plans, number=number, plant=plant, bad_plan=bad_plan, seed=seed), as_json)


@lineup_app.command()
def score(
    skill: SkillFolder,
    lineup: Annotated[Path, typer.Option(help="The judge's answer, with its `judge_pick`.")],
    as_json: AsJson = False,
) -> None:
    """Record a judge's pick, and reveal the culprit."""
    from truelift.jab.funnel.judging import Judgment, score_lineup
    from truelift.jab.funnel.records import read_record

    finish(score_lineup(open_skill(skill), read_record(Judgment, lineup)), as_json)


@lineup_app.command()
def stats(skill: SkillFolder, as_json: AsJson = False) -> None:
    """Give the judge's hit rate, with its interval."""
    from truelift.jab.funnel.judging import lineup_stats

    finish(lineup_stats(open_skill(skill)), as_json)


@graveyard_app.command()
def search(
    shape: Annotated[str, typer.Option(help="Your stages' names, such as clean,fit.")],
    skill: AnySkill = None,
    team: Team = None,
    data_type: Annotated[str | None, typer.Option(help="Such as tabular, events or genotype.")] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many to show.")] = 5,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show how each one failed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find the failures of pipelines like yours. Predict each, then --reveal."""
    from truelift.jab.funnel.graveyard import search_graveyard, stage_names

    home = open_skill(skill) if skill else None
    found = search_graveyard(stage_names(shape), skill=home, team=team, data_type=data_type, k=k, reveal=reveal)
    if not found:
        say("No entry has such stages. Name them by what they do, such as load,clean,join,fit.")
    finish(found, as_json)


@graveyard_app.command()
def add(
    skill: AnySkill = None,
    team: Team = None,
    text: Annotated[str | None, typer.Option("--json", help="The entry, as JSON.")] = None,
    file: Annotated[Path | None, typer.Option(help="A file that holds the entry.")] = None,
) -> None:
    """Bury a failure. An entry holds no paths or data values."""
    from truelift.documents import validated
    from truelift.jab.funnel.graveyard import Entry, add_entry
    from truelift.jab.funnel.records import read_record

    if (text is None) == (file is None):
        raise TrueliftError("Give the entry with either --json or --file.")
    entry = read_record(Entry, file) if file else validated(Entry, json_option(text, "--json"), "--json")
    finish(add_entry(open_skill(skill) if skill else None, entry, team), as_json=False)


@app.command()
def pack(
    name: Annotated[Literal["personas", "symptoms", "catalog"], typer.Argument(help="Which pack.")],
    draw: Annotated[int | None, typer.Option(help="Draw this many planners or symptoms, ready to use.")] = None,
    stage: Annotated[list[str] | None, typer.Option(help="A stage to set drawn symptoms at. Repeatable.")] = None,
    seed: Seed = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of YAML.")] = False,
) -> None:
    """Print personas for planners, vague symptoms or the stones."""
    import yaml

    from truelift.jab.folder.storage import to_json
    from truelift.jab.funnel.prompts import cast_planners, read_pack, vague_symptoms

    content: object
    if draw is None:
        content = read_pack(name)
    elif name == "catalog":
        raise TrueliftError("--draw is for personas and symptoms. Leave it out.")
    else:
        content = cast_planners(draw, seed=seed) if name == "personas" else vague_symptoms(draw, stage or (), seed=seed)
    emit(to_json(content) if as_json else yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=120))
