import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truelift.jab.runner.commands import PLACEHOLDERS, Call, call_of, check_placeholders, fill, plain_words
from truelift.jab.runner.processes import in_shell

PATHS = {name: Path("/p", name) for name in PLACEHOLDERS}
QUOTINGS = ["{in}", '"{in}"', "'{in}'", '"$(printf %s {in})"', '''"$(printf %s "{in}")"''']


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text(" '\"$`\\*;&(){}é#!a\n", max_size=8))
def test_any_path_reaches_the_command_whole_however_it_was_quoted(name):
    path = Path(f"/{name}.csv")
    command = fill("printf '%s|' \"it's\" " + " ".join(QUOTINGS), PATHS | {"in": path})
    printed = subprocess.run(in_shell(command), capture_output=True, check=True).stdout.decode()
    assert printed == "it's|" + f"{path}|" * len(QUOTINGS)


@pytest.mark.parametrize(
    ("template", "command"),
    [
        ("awk '{{print $1}}' {in}", "awk '{print $1}' /p/in"),
        ("awk '{print}' {in}", "awk '{print}' /p/in"),
        ("awk '{if ($1) {print}}' {in} > {out}", "awk '{if ($1) {print}}' /p/in > /p/out"),
        ("cp ${HOME}/{a,b} {workdir}/x", "cp ${HOME}/{a,b} /p/workdir/x"),
        ("""echo '{"estimates": {"a": 1}}' > {out}""", """echo '{"estimates": {"a": 1}}' > /p/out"""),
        ("find . -exec cat {} + > {out}", "find . -exec cat {} + > /p/out"),
    ],
)
def test_braces_may_be_doubled_or_left_alone(template, command):
    check_placeholders(template)
    assert fill(template, PATHS) == command


@pytest.mark.parametrize(
    ("template", "call"),
    [
        ("python3 fit.py {in} --k=2", Call(("python3",), "fit.py", ("/p/in", "--k=2"))),
        ('.venv/bin/python3.12 "{pipeline_dir}/a b.py"\n', Call((".venv/bin/python3.12",), "/p/pipeline_dir/a b.py")),
        ("SEED=1 python -u -O fit.py", Call(("env", "SEED=1", "python", "-u", "-O"), "fit.py")),
        ("python -m pkg.fit -u", Call(("python",), "-mpkg.fit", ("-u",))),
        ("Rscript --vanilla fit.R {in}", Call(("Rscript", "--vanilla"), "fit.R", ("/p/in",), is_r=True)),
        ("python fit.py {in} > {out}", None),
        ("python fit.py $HOME", None),
        ("python fit.py *.csv", None),
        ("python -i fit.py", None),
        ("python -c pass fit.py", None),
        ("python -m", None),
        ("Rscript -e 1 fit.R", None),
        ("bash run.sh fit.py", None),
        ("SEED=1", None),
    ],
)
def test_only_a_plain_call_of_a_script_may_run_warm(template, call):
    assert call_of(plain_words(template, PATHS)) == call
