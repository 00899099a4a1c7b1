"""Killing runs at seeded moments, for a test and for the benchmark `drill`."""

import subprocess
import time
from contextlib import suppress

import psutil

from semchange_assets.analysis import Lineage
from semchange_assets.cli.running import choose_steps
from semchange_assets.registry import built_in_tables, load_project
from semchange_assets_tests.small_project import command, contents, environment, publications, semchange

LONGEST_DELAY = 1.5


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
