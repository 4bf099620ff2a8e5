import pytest

from tests.jab.projects import lay
from truelift.errors import TrueliftError
from truelift.jab.pipeline import Pipeline


def read(folder, text):
    return Pipeline(lay(folder, {"churn.yaml": text}) / "churn.yaml")


def test_defaults(tmp_path):
    pipeline = read(tmp_path, "stages: [{id: a, cmd: x, checks: c.py}, {id: b, cmd: y}]")
    assert pipeline.name == "churn"
    assert [(s.out, s.checks, s.timeout) for s in pipeline.stages] == [
        ("a.csv", ("c.py",), 1800),
        ("result.json", (), 1800),
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("stages:\n  - id: a   cmd: run {in}   out: r.json", "a line of its own"),
        ("stages: []", "stages"),
        ("stages: [{id: a, command: x}]", "unknown key 'command'"),
        ("stages: [{id: a, cmd: x}, {id: a, cmd: y}]", "two stages are named 'a'"),
        ("stages: [{id: a, cmd: x, out: r.csv}]", "must write a .json"),
        ("stages: [{id: a, cmd: x, out: ../r.json}]", "leaves the work folder"),
        ("stages: [{id: a, cmd: 'cp {in} {output}'}]", "Did you mean 'out'"),
        ("inputs: [users.csv]\nstages: [{id: a, cmd: 'x {in.user}'}]", "Did you mean 'users'"),
        ("inputs: [users.csv]\nstages: [{id: a, cmd: 'x {inputs.users}'}]", "in.NAME"),
        ("inputs: {a: /data/a.csv}\nstages: [{id: a, cmd: x}]", "leaves the work folder"),
        ("inputs: [my users.csv]\nstages: [{id: a, cmd: x}]", "cannot name an input"),
        ("inputs: [a.csv]\nstages: [{id: a, cmd: x}, {id: b, cmd: x}]", "two inputs or stages"),
    ],
)
def test_a_bad_pipeline_names_its_fault(tmp_path, text, says):
    with pytest.raises(TrueliftError, match=says):
        read(tmp_path, text)


@pytest.mark.parametrize(("stage", "says"), [("claen", "Did you mean 'clean'"), ("fit", "is not a CSV")])
def test_stones_land_only_after_a_stage_that_writes_a_table(tmp_path, stage, says):
    pipeline = read(tmp_path, "stages: [{id: clean, cmd: x}, {id: fit, cmd: y}]")
    with pytest.raises(TrueliftError, match=says):
        pipeline.require_table_after(stage)


@pytest.mark.parametrize(
    ("name", "cmd"), [("my fit.R", "Rscript 'my fit.R'"), ("pipeline.yaml", "python3 analysis.py")]
)
def test_with_no_pipeline_file_the_message_holds_one_that_loads(tmp_path, name, cmd):
    with pytest.raises(TrueliftError) as refusal:
        Pipeline(tmp_path / name)
    sample = "\n".join(str(refusal.value).splitlines()[1:-1])
    assert read(tmp_path, sample).stages[0].cmd == cmd + " {in} {out}"
