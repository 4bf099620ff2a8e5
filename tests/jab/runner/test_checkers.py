from pathlib import Path

import pytest

from truelift.jab.runner.checkers import Checker, read_check
from truelift.jab.runner.processes import Exit


@pytest.mark.parametrize(
    ("code", "stdout", "stderr", "fired", "message", "crashed"),
    [
        (0, "fine", "", False, "fine", False),
        (1, "", "too many blanks", True, "too many blanks", False),
        (0, '{"fired": true, "message": "leak"}', "", True, "leak", False),
        (0, 'loading\n{\n "fired": 1,\n "message": "leak"\n}\ndone', "", True, "leak", False),
        (0, '{"fired": false, "message": "ok"}', "", False, "ok", False),
        (1, "", "Traceback (most recent call last):\nImportError: no", False, "", True),
        (1, "", '  File "c.py", line 1\nSyntaxError: invalid syntax', False, "", True),
        (1, "", "Error: no such column\nExecution halted", False, "", True),
        (2, '{"fired": true}', "", False, "", True),
    ],
)
def test_a_catch_is_told_from_a_crash(code, stdout, stderr, fired, message, crashed):
    record = read_check(Checker("c.py", Path("c.py")), Exit(code, 0.1, timed_out=False), stdout, stderr)
    assert (record.fired, record.message, record.error is not None) == (fired, message, crashed)
