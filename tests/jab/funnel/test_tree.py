from concurrent.futures import ThreadPoolExecutor

import pytest
from markdown_it import MarkdownIt

from tests.jab.funnel.plans import THREE, plan
from tests.jab.projects import lay
from truelift.errors import TrueliftError
from truelift.jab.funnel.tree import Evidence, add_evidence, build_tree, read_tree, tree_markdown

HEARD = Evidence(kind="user_recognized", summary="It happened last year")


@pytest.fixture
def file(tmp_path):
    build_tree(THREE, tmp_path / "tree.json")
    return tmp_path / "tree.json"


def branches(file):
    return [(b.choice, b.votes, b.status, len(b.evidence)) for b in read_tree(file).node("missing").branches]


def test_votes_are_merged_and_evidence_outlives_a_rebuild(file):
    for _ in range(2):
        add_evidence(file, "Missing", "DROP", HEARD, "rejected")
    assert branches(file) == [("drop", 2, "rejected", 1), ("impute", 1, "open", 0)]
    build_tree([plan("new", missing="weight")], file)
    assert branches(file) == [("weight", 1, "open", 0), ("drop", 0, "rejected", 1)]


def test_a_node_has_one_default_and_may_gain_a_branch(file):
    add_evidence(file, "missing", "drop", HEARD, "default")
    assert add_evidence(file, "missing", "weight", HEARD, "default")["new_branch"]
    assert [status for _, _, status, _ in branches(file)] == ["open", "open", "default"]
    with pytest.raises(TrueliftError, match="Did you mean 'missing'"):
        add_evidence(file, "mising", "drop", HEARD)


def test_no_evidence_is_lost_when_added_at_once(file):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: add_evidence(file, "missing", "drop", Evidence(kind="lineup", summary=n)), range(8)))
    assert branches(file)[0][3] == 8


def test_only_a_round_on_record_makes_a_stone_a_fact(file):
    lay(file.parent, {"history/round-001/verdict.json": '{"class": "silent"}'})
    add_evidence(file, "missing", "drop", Evidence(kind="stone", summary="seen", verdict="silent", round=1))
    claimed = Evidence(kind="stone", summary="claimed", verdict="silent", round=2, confirmed=True)
    add_evidence(file, "missing", "impute", claimed, "rejected")
    facts = tree_markdown(read_tree(file), facts_only=True)
    assert "round 1, silent: seen" in facts
    assert "claimed" not in facts
    assert "rejected, unverified" in facts
    assert "unverified: claimed" in tree_markdown(read_tree(file))
    with pytest.raises(TrueliftError, match="Round 1 was silent, not 'caught'"):
        add_evidence(file, "missing", "drop", Evidence(kind="stone", summary="x", verdict="caught", round=1))


def test_a_choice_stays_text_in_markdown(file):
    add_evidence(file, "missing", "<b>x</b>\n# [a](b) !`ls` *y* _z_ a_b", HEARD)
    html = MarkdownIt().render(tree_markdown(read_tree(file)))
    assert "&lt;b&gt;x&lt;/b&gt; # [a](b) !`ls` *y* _z_ a_b" in html


def test_a_file_that_is_no_tree_is_not_overwritten(tmp_path):
    lay(tmp_path, {"plan.json": '{"name": "a"}'})
    with pytest.raises(TrueliftError, match="`nodes` is missing"):
        build_tree(THREE, tmp_path / "plan.json")
