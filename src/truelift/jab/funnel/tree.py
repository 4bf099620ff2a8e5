"""The decision tree: each question that the plans faced, its branches, and the evidence on them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal

from pydantic import Field

from truelift.console import say
from truelift.errors import TrueliftError, quoted, suggestion
from truelift.files import locked
from truelift.jab.folder.skill import Skill
from truelift.jab.folder.storage import Document, Lenient, now, read_stored, write_json
from truelift.jab.funnel.plans import Plan, Question, questions, uniquely_named
from truelift.jab.funnel.records import Name, Text, Texts
from truelift.jab.funnel.spelling import folded
from truelift.jab.steps.rounds import all_rounds
from truelift.wording import plural

FILE_NAME = "tree.json"

Kind = Literal["stone", "lineup", "user_recognized", "elicited"]
Status = Literal["default", "rejected", "open"]

_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|$&~]|(?<![^\W_])_|_(?![^\W_])")


class Evidence(Lenient):
    kind: Kind
    summary: Name
    verdict: Text | None = None
    round: int | None = None
    confirmed: bool = False
    """Only the engine sets it: the round is on record with this verdict."""
    added: str = ""

    @property
    def is_fact(self) -> bool:
        return self.confirmed or self.kind == "user_recognized"


class Branch(Lenient):
    choice: Text
    votes: int = 0
    plans: Texts = Field(default_factory=list)
    why: Texts = Field(default_factory=list)
    status: Status = "open"
    evidence: list[Evidence] = Field(default_factory=list)


class Node(Lenient):
    id: Text
    question: Text = ""
    branches: list[Branch] = Field(default_factory=list)

    def branch(self, choice: str) -> Branch | None:
        return next((branch for branch in self.branches if folded(branch.choice) == folded(choice)), None)


class Tree(Lenient):
    version: int = 1
    built: str | None = None
    nodes: list[Node]

    def node(self, name: str) -> Node | None:
        """By its id, or else by its question."""
        by_question = {folded(node.question): node for node in self.nodes if node.question}
        return (by_question | {folded(node.id): node for node in self.nodes}).get(folded(name))


def read_tree(file: Path) -> Tree:
    return read_stored(Tree, file)


def build_tree(plans: Sequence[Plan], out: Path) -> Document:
    """Merge the plans' decisions. A tree already at `out` keeps its evidence and what was decided."""
    tree = Tree(built=now(), nodes=[_node(question) for question in questions(uniquely_named(plans))])
    with _lock(out):
        for earlier in read_tree(out).nodes if out.is_file() and out.stat().st_size else []:
            _carry_over(earlier, tree)
        write_json(out, tree)
    return {"nodes": len(tree.nodes), "out": out}


def add_evidence(file: Path, node: str, choice: str, evidence: Evidence, status: Status | None = None) -> Document:
    """A choice that no plan made becomes a new branch. A node has at most one default."""
    if not choice.strip():
        raise TrueliftError("The choice is empty. Name the branch that the evidence is about.")
    read_tree(file)  # a wrong path is refused before a lock is made beside it
    with _lock(file):
        tree = read_tree(file)
        found = tree.node(node)
        if found is None:
            raise TrueliftError(f"{file} has no node {quoted(node)}. {suggestion(node, (n.id for n in tree.nodes))}")
        known = found.branch(choice)
        branch = known or Branch(choice=choice)
        found.branches += [] if known else [branch]
        evidence = evidence.model_copy(update={"confirmed": _is_on_record(evidence, Skill(file.parent)), "added": ""})
        branch.evidence = [old for old in branch.evidence if not _says_the_same(old, evidence)]
        branch.evidence.append(evidence.model_copy(update={"added": now()}))
        for other in found.branches:
            other.status = "open" if other.status == status == "default" else other.status
        branch.status = status or branch.status
        write_json(file, tree)
    return {"ok": True, "choice": branch.choice, "new_branch": not known, "confirmed": evidence.confirmed}


def tree_markdown(tree: Tree, *, facts_only: bool = False) -> str:
    """A nested list. With `facts_only`, as for SKILL.md, evidence that nobody has confirmed is left out."""
    return "\n".join(line for node in tree.nodes for line in _lines(node, facts_only))


def _lines(node: Node, facts_only: bool) -> Iterator[str]:
    yield f"- **{markdown_text(node.question or node.id)}** ({markdown_text(node.id)})"
    for branch in node.branches:
        shown = [evidence for evidence in branch.evidence if evidence.is_fact or not facts_only]
        is_backed = branch.status == "open" or any(evidence.is_fact for evidence in shown)
        status = branch.status if is_backed else f"{branch.status}, unverified"
        yield f"  - Choice: {markdown_text(branch.choice)} ({plural(branch.votes, 'vote')}, {status})"
        for evidence in shown:
            source = [
                evidence.kind,
                evidence.round and f"round {evidence.round}",
                markdown_text(evidence.verdict or ""),
            ]
            source.append("" if evidence.is_fact else "unverified")
            yield f"    - {', '.join(str(part) for part in source if part)}: {markdown_text(evidence.summary)}"


def markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def _node(question: Question) -> Node:
    def reasons(choice: str) -> list[str]:
        given = (decision.why for _, decision in question.answers if folded(decision.choice) == folded(choice))
        return list(dict.fromkeys(filter(None, given)))

    branches = [
        Branch(choice=choice, votes=len(plans), plans=plans, why=reasons(choice))
        for choice, plans in question.choices.items()
    ]
    return Node(id=question.id, question=question.text, branches=sorted(branches, key=lambda branch: -branch.votes))


def _carry_over(earlier: Node, tree: Tree) -> None:
    for old in earlier.branches:
        if not old.evidence and old.status == "open":
            continue
        node = tree.node(earlier.id) or tree.node(earlier.question)
        if node is None:
            tree.nodes.append(node := Node(id=earlier.id, question=earlier.question))
        branch = node.branch(old.choice)
        if branch is None:
            node.branches.append(branch := Branch(choice=old.choice, why=old.why))
        branch.evidence += old.evidence
        branch.status = old.status


def _says_the_same(one: Evidence, other: Evidence) -> bool:
    return all(getattr(one, key) == getattr(other, key) for key in ("kind", "summary", "verdict", "round"))


def _is_on_record(evidence: Evidence, skill: Skill) -> bool:
    """Hold a stone's evidence against its round, where the tree lies in a skill folder."""
    verdict = next((past.verdict() for past in all_rounds(skill) if past.number == evidence.round), None)
    if evidence.kind != "stone" or not evidence.verdict or verdict is None:
        return False
    classes = [verdict.get("class"), verdict.get("class_together"), *verdict.get("classes", [])]
    if folded(evidence.verdict) not in (folded(str(found)) for found in classes if found):
        raise TrueliftError(
            f"Round {evidence.round} was {verdict.get('class')}, not {quoted(evidence.verdict)}. "
            "Correct --verdict or --round."
        )
    return True


def _lock(file: Path) -> AbstractContextManager[object]:
    skill = Skill(file.parent)
    if skill.history.is_dir():  # its lock is one that git ignores
        return skill.lock(creating=True)
    return locked(file.with_name(f".{file.name}.lock"), on_wait=lambda: say(f"Waiting for another command on {file}."))
