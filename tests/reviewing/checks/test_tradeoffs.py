from tests.reviewing.experiments import METRICS, analyzed, finding, reviewed


def test_day_1_retention_is_the_short_term(tmp_path):
    retention = {f"retention_{day}": {"kind": "proportion", "value": "bought"} for day in (1, 7)}
    results = analyzed(tmp_path, metrics=METRICS | retention)
    texts = ("Day-1 retention and day-7 retention rose.", "Day-7 retention rose.")
    assert [finding(reviewed(tmp_path, text, results), "tradeoffs").status for text in texts] == ["pass", "warn"]
