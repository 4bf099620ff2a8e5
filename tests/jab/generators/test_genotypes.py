import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks.accuracy.jab_in_process import design_of
from truelift.errors import TrueliftError
from truelift.jab.folder.skill import init_skill
from truelift.jab.steps.by_hand import run_once, simulate
from truelift.jab.tables.files import write_table
from truelift.jab.workbench.session import Effort, open_session

EXAMPLE = Path(__file__).parents[3] / "examples" / "plink_association"
needs_plink = pytest.mark.skipif(not shutil.which("plink2"), reason="plink2 is not installed")


def cohort(n=20_000, **truth):
    return design_of(generator="genotypes", n=n, truth={"variants": 20, "effects": {"rs5": 0.5, "rs15": -0.3}} | truth)


def test_variants_are_linked_within_a_block_only_and_each_effect_is_marginal():
    people = pd.DataFrame(cohort().miniature().table)
    linkage = people.corr()
    assert linkage.rs5.rs6 > linkage.rs5.rs9 > 0.3
    assert abs(linkage.rs10.rs11) < 0.03
    frequency = people.rs5.mean() / 2
    assert 0.1 < frequency < 0.4
    assert (people.rs5 == 2).mean() == pytest.approx(frequency**2, abs=0.007)
    assert smf.ols("y ~ rs15", people).fit().params.rs15 == pytest.approx(-0.3, abs=0.04)


@pytest.mark.parametrize(
    ("effects", "says"), [({"rs21": 1}, "rs1 to rs20"), ({"rs1": 1, "rs9": 1}, "rs1 and rs9 are in one block")]
)
def test_effects_that_have_no_single_truth_are_refused(effects, says):
    with pytest.raises(TrueliftError, match=says):
        cohort(effects=effects)


@needs_plink
def test_plink_reads_back_what_was_written(tmp_path):
    miniature = cohort(n=37).miniature()
    table = miniature.table | {"rs3": np.where(np.arange(37) % 5, miniature.table["rs3"], np.nan)}
    write_table(tmp_path / "a", table, miniature.layouts["input"])
    export = ["plink2", "--bfile", "a", "--export", "A", "--threads", "1", "--memory", "640", "--out", "b"]
    subprocess.run(export, cwd=tmp_path, check=True, capture_output=True)
    read = pd.read_csv(tmp_path / "b.raw", sep="\t")
    for number in range(1, 21):  # it counts the second allele
        np.testing.assert_array_equal(2 - read[f"rs{number}_G"], table[f"rs{number}"])
    np.testing.assert_allclose(read.PHENOTYPE, table["y"], rtol=1e-5)


@needs_plink
def test_the_example_recovers_the_effects_and_misses_swapped_samples(tmp_path):
    skill = init_skill("gwas", EXAMPLE / "pipeline.yaml", tmp_path / "skill", EXAMPLE / "spec.yaml", force=False)
    with open_session(skill, Effort(workers=1)) as session:
        baseline = session.baseline()
        throws = [(skill.design.catalogue.throw(name, 1),) for name in ("sample_swap", "allele_flip")]
        verdicts = session.trials(baseline, throws, "")
    assert baseline.passed, baseline.message
    assert [verdict.found for verdict in verdicts] == ["silent", "silent"]
    prefix = simulate(EXAMPLE / "spec.yaml", tmp_path / "sim", size=1, seed=None)["data"]
    result = run_once(EXAMPLE / "pipeline.yaml", prefix, tmp_path / "run", skill=None, manifest=None, label=None)
    assert result["result"]["estimates"]["beta_rs15"] == pytest.approx(0.5, abs=0.15)
