"""The command builds only the parser that it needs, which must not show."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from truelift.cli import app, main


@pytest.mark.parametrize(
    "line",
    ["--help", "power -h", "jab -h", "jab status -h", "jab round new -h", "jab guard -h", "jab statu", "plugin-dir"],
)
def test_it_answers_as_the_whole_application_does(line, monkeypatch):
    whole = CliRunner().invoke(app, line.split(), prog_name="truelift")
    monkeypatch.setattr(sys, "argv", ["truelift", *line.split()])
    with CliRunner().isolation() as (_, _, output), pytest.raises(SystemExit) as ended:
        try:
            main()
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            said = output.getvalue().decode()
    assert (ended.value.code, said) == (whole.exit_code, whole.output)


def test_a_command_does_not_import_the_others():
    code = "import atexit, sys, truelift.cli; atexit.register(lambda: print(*sys.modules)); truelift.cli.main()"
    loaded = subprocess.check_output([sys.executable, "-c", code, "jab", "version"], text=True).split()
    assert "truelift.cli.jab" in loaded
    assert "truelift.cli.analyze" not in loaded
