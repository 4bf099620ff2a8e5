"""How many planted faults a review finds, and how often it flags what is sound. See readouts/README.md.

python -m benchmarks.accuracy.review [tuning|held_out] [--folder DIR] [--verbose] [--claims-only]
"""

import sys
import tempfile
from pathlib import Path

import yaml

import truelift
from benchmarks.harness import parser_of, print_header, print_row
from benchmarks.readouts.evidence import HERE, SPEC_NAME, evidence_folder
from benchmarks.readouts.labels import Readout, marks_in, unmarked
from benchmarks.readouts.scoring import FAULTS_FOUND, UNWANTED, WANTED, Score
from truelift.claims.checker import check_claims
from truelift.claims.documents.files import read_document
from truelift.results import FILE_NAME, Results


def saved(text, readout, scratch):
    path = scratch / readout.name
    path.write_text(text, encoding="utf-8")
    return path


def as_read(readout, scratch):
    """The text in which claims give their spans (HTML becomes Markdown), and the marks' places in it."""
    marked, text = (read_document(saved(form, readout, scratch)).text for form in (readout.marked, readout.text))
    if unmarked(marked) != text:
        sys.exit(f"The marks in {readout.name} change how it is read. Move them inside the markup around them.")
    return text, marks_in(marked)


def add_claims_alone(score, readout, scratch):
    text, marks = as_read(readout, scratch)
    score.add_claims(readout, marks, check_claims(text, Results.load(evidence_folder(readout.experiment))))


def add_review(score, readout, scratch):
    folder = evidence_folder(readout.experiment)
    needs_data = "eligible" in yaml.safe_load((folder / SPEC_NAME).read_text(encoding="utf-8"))
    evidence = {"experiment": folder / SPEC_NAME} if needs_data else {"results": folder / FILE_NAME}
    _, marks = as_read(readout, scratch)
    review = truelift.review(saved(readout.text, readout, scratch), **evidence)
    score.add_claims(readout, marks, review.claims)
    score.add_findings(readout, marks, review)


def print_shares(score):
    print_header("Measure", "Share", "Count")
    for measure in WANTED + UNWANTED:
        if cases := score.cases(measure):
            count = sum(case.happened for case in cases)
            print_row(measure, f"{count / len(cases):.1%}", f"{count} of {len(cases)}")


def print_mistakes(score):
    for measure in WANTED + UNWANTED:
        mistakes = [case.detail for case in score.cases(measure) if case.happened == (measure in UNWANTED)]
        if mistakes and measure != FAULTS_FOUND:
            print(f"{measure}{' (the misses)' if measure in WANTED else ''}:", *mistakes, "", sep="\n")


def main():
    parser = parser_of(__doc__)
    parser.add_argument("half", nargs="?", choices=("tuning", "held_out"), default="tuning")
    parser.add_argument("--folder", type=Path, help="labelled readouts to score in place of a half")
    parser.add_argument("--verbose", action="store_true", help="list each miss and each false flag")
    parser.add_argument("--claims-only", action="store_true", help="run the claim checker without the reviewers")
    options = parser.parse_args()
    folder = options.folder or HERE / options.half
    paths = sorted(path for path in folder.glob("*") if path.suffix in (".md", ".txt", ".html"))
    if not paths:
        parser.error(f"{folder} holds no readouts")
    score = Score()
    add = add_claims_alone if options.claims_only else add_review
    with tempfile.TemporaryDirectory() as scratch:
        for path in paths:
            add(score, Readout.load(path), Path(scratch))
    if options.verbose:
        print_mistakes(score)
    print(f"{len(paths)} readouts\n")
    print_shares(score)


if __name__ == "__main__":
    main()
