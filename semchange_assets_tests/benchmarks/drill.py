"""Kill the pipeline at 50 seeded moments. Its tables must stay readable, and end as an undisturbed run's."""

import random
import subprocess
import time
from contextlib import suppress

import psutil

from semchange_assets.analysis import Lineage
from semchange_assets.cli.running import choose_steps
from semchange_assets.registry import built_in_tables, load_project
from semchange_assets_tests.small_project import (
    add_large_bin,
    command,
    contents,
    environment,
    publications,
    semchange,
    write_project,
)

KILLS, LONGEST_DELAY = 50, 1.5


def start(root, *arguments, **options):
    return psutil.Popen(
        command("run", *arguments), env=environment(root), stderr=subprocess.PIPE, text=True, **options
    )


def kill_at(root, tables, steps, delay, with_workers):
    """So long after that many steps are published. Gives whether the run was still going."""
    begun = time.time()
    run = start(root, *tables)

    def is_due():
        is_running = any(path.stat().st_mtime > begun for path in root.glob("data/dagster/history/runs.db*"))
        return is_running and len(list(root.glob("data/store/*/*/record.json"))) >= steps

    while run.poll() is None:
        with suppress(FileNotFoundError):
            if is_due():
                break
        time.sleep(0.02)
    time.sleep(delay)
    if run.poll() is not None:
        assert run.returncode == 0, run.stderr.read()
        return False
    children = run.children(recursive=True)
    for process in [run, *(children if with_workers else [])]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    run.wait()
    return True


def drill(root, undisturbed, kills, rng, tables=()):
    """Gives the number of kills that struck."""
    lineage = Lineage(load_project(root))
    count, struck = len(lineage.graph.with_ancestors(choose_steps(lineage, tables, []))), 0
    for steps in sorted(rng.randrange(count) for _ in range(kills)):
        before = publications(root)
        struck += kill_at(root, tables, steps, rng.uniform(0, LONGEST_DELAY), rng.random() < 0.5)
        assert len(contents(root)) == len(built_in_tables())  # reads every row
        assert before.items() <= publications(root).items(), "finished work was done again"
    semchange(root, "run", *tables)
    assert contents(root, tables) == contents(undisturbed, tables)
    assert not [
        path for path in root.glob("data/store/*/*/*") if path.name.startswith(("unfinished", "attempt", "."))
    ]
    return struck


def run(folder, in_a_run):
    undisturbed = add_large_bin(write_project(folder / "undisturbed"))
    semchange(undisturbed, "run")
    rng, struck, number = random.Random(1), 0, 0
    while struck < KILLS:
        number += 1
        root = add_large_bin(write_project(folder / f"drill-{number}"))
        struck += drill(root, undisturbed, min(in_a_run, KILLS - struck), rng)
        print(f"{struck} kills, {number} finished runs: always readable, and equal to the undisturbed run")
