"""Harm fails a review unless the document deals with it."""

import pytest

from tests.reviewing.experiments import analyzed, arm, finding, reviewed


@pytest.mark.parametrize(
    ("bought", "crashed", "text", "status"),
    [
        (50, 20, "Conversion and revenue both fell. Conversion fell 50%. Revenue fell 50%. Leave the gate.", "warn"),
        (50, 20, "Conversion fell 50%. Revenue fell 50%. We recommend shipping.", "fail"),
        (50, 20, "Conversion fell 50%. Do not ship.", "warn"),
        (50, 20, "Revenue fell 50%. Do not ship.", "fail"),
        (100, 60, "The crash rate rose 200%.", "fail"),
        (100, 60, "The crash rate rose 200%. We should stay with the current design.", "warn"),
        (100, 60, "The crash rate rose 200%. We recommend against switching.", "warn"),
        (100, 60, "The crash rate rose 200%. Ship it, and we will keep the control group as a holdout.", "fail"),
    ],
)
def test_harm(tmp_path, bought, crashed, text, status):
    results = analyzed(tmp_path, [arm("old", bought=100, crashed=20), arm("new", bought=bought, crashed=crashed)])
    assert finding(reviewed(tmp_path, text, results), "guardrails").status == status
