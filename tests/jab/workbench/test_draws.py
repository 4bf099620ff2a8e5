from tests.jab.projects import project
from truelift.jab.stones.throws import land_among
from truelift.jab.tables.files import write_table
from truelift.jab.workbench.draws import Draws
from truelift.jab.workbench.lab import Job


def test_a_shared_draw_gives_each_stone_the_file_that_a_draw_of_its_own_would(tmp_path):
    design = project(tmp_path).design
    draws = Draws(design, {name: name for name in design.tables})
    for job in (Job(draw, (design.catalogue.throw(stone, 1),)) for draw in (0, 1) for stone in design.catalogue.stones):
        shared = draws.of(job, 1)
        [(name, table)] = land_among(job.throws, shared.miniature.tables, design.aim, job.draw)[0].items()
        shared.write(tmp_path / "shared.csv", name, table)
        own = land_among(job.throws, design.miniature(job.draw).tables, design.aim, job.draw)[0]
        write_table(tmp_path / "own.csv", own[name])
        assert (tmp_path / "shared.csv").read_bytes() == (tmp_path / "own.csv").read_bytes()
