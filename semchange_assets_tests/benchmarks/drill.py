"""Kill the pipeline at 50 seeded moments. Its tables must stay readable, and end as an undisturbed run's."""

import random

from semchange_assets_tests.engine.kills import drill
from semchange_assets_tests.small_project import add_large_bin, semchange, write_project

KILLS = 50


def run(folder, in_a_run):
    undisturbed = add_large_bin(write_project(folder / "undisturbed"))
    semchange(undisturbed, "run")
    rng, struck, number = random.Random(1), 0, 0
    while struck < KILLS:
        number += 1
        root = add_large_bin(write_project(folder / f"drill-{number}"))
        struck += drill(root, undisturbed, min(in_a_run, KILLS - struck), rng)
        print(f"{struck} kills, {number} finished runs: always readable, and equal to the undisturbed run")
