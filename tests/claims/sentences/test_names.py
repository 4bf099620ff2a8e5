"""Arms, segments and metrics whose names are also words that the checker knows."""

import pytest

from tests.claims.experiments import mistakes
from truelift.claims.checker import check_claims
from truelift.results import Results

_OF_AN_ARM = (
    "## {Name}\n\n- Conversion: «-+35%»\n- Latency: «+-8%»",
    "Conversion rose «-35%» with the {name} variant. Revenue is up «-12%».",
    "| Metric | Control | {Name} |\n|--|--|--|\n| Conversion | «+10%» | «-15%» |",
    "{Name}: «-7,000» users",
)
_OF_A_SEGMENT = (
    "## {Name}\n\n- Conversion: «-+20%»",
    "Among {name} users, conversion is up «-20%».",
    "| Segment | Conversion lift |\n|--|--|\n| {Name} | «-+20%» |",
)
_OF_A_METRIC = (
    "## {Name}\n\n- Lift: «-+35%»",
    "{Name} is up «-35%» (p = «-0.4»).",
    "| Metric | Lift |\n|--|--|\n| {Name} | «-+35%» |",
    "# {Name} test\n\nRevenue is up «-12%».",
)
_CASES = [
    *(
        ("one_page", name, _OF_AN_ARM)
        for name in ("daily", "new", "test", "annual", "discount", "goal", "pilot", "bot")
    ),
    *(("mobile", name, _OF_A_SEGMENT) for name in ("app", "web", "new", "returning", "power", "annual", "weekly")),
    *(
        ("conversion", name, _OF_A_METRIC)
        for name in ("goal_completion", "watch_rate", "plan_upgrade", "survey_response", "weekly_active", "win_rate")
    ),
]


@pytest.mark.parametrize(("old", "name", "texts"), _CASES, ids=[f"{old}-{name}" for old, name, _ in _CASES])
def test_a_name_neither_silences_nor_misleads(two_arms, old, name, texts):
    results = Results.model_validate_json(two_arms.model_dump_json(by_alias=True).replace(f'"{old}"', f'"{name}"'))
    spoken = name.replace("_", " ")
    marked = [text.format(name=spoken, Name=spoken.capitalize()) for text in texts]
    assert [text for text in marked if mistakes(text, lambda plain: check_claims(plain, results))] == []
