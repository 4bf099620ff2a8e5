import csv
import subprocess
import sys

from tests.jab.projects import project
from truelift.jab.antibodies.recipes import RECIPES
from truelift.jab.antibodies.scripts import write_script, write_stock
from truelift.jab.antibodies.stock.sample import Known

HOSTILE = "-=../\"\"\"'''); import os; os._exit(9)  # $(id) `id` \\\n</script>"


def test_a_title_gives_a_plain_file_name(tmp_path):
    assert write_script(project(tmp_path), "-../`id` $(id)\n", "pass") == "checks/check_id_id.py"


def test_columns_and_labels_stay_text_in_a_stock_checker(tmp_path):
    skill, (rung,) = project(tmp_path), RECIPES["rare_category"].rungs
    script = write_stock(skill, rung, [Known(features=[HOSTILE], labels={HOSTILE: [HOSTILE, "b"]})])
    for last, code in (("b", 0), ("new", 1)):
        with (tmp_path / "data.csv").open("w", newline="") as file:
            csv.writer(file).writerows([label, "1"] for label in [HOSTILE] * 200 + [last])
        done = subprocess.run([sys.executable, skill.folder / script, tmp_path / "data.csv"], capture_output=True)
        assert (done.returncode, done.stderr) == (code, b"")
