"""Kills, a full disk, Ctrl-C, company, and a cluster."""

import json
import os
import random
import re
import resource
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
import psutil
import pytest
from distributed import Client

from semchange_assets.analysis import Lineage
from semchange_assets.defs.history import RECENT_RUNS, dagster_home, open_history, prune_history
from semchange_assets.engine.file_hashes import SETTLING_SECONDS
from semchange_assets.project.errors import SemchangeError
from semchange_assets.registry import load_project
from semchange_assets_tests.engine.kills import drill, start
from semchange_assets_tests.small_project import (
    add_large_bin,
    add_text,
    build,
    contents,
    edit_settings,
    environment,
    publications,
    rows,
    semchange,
    tale,
)

IDLE = """
import json, sys
opened = []
sys.addaudithook(lambda event, details: event == "open" and opened.append(str(details[0])))
import dagster as dg
from semchange_assets.cli.status import print_status
from semchange_assets.definitions import defs
from semchange_assets.registry import load_project
print_status(load_project())
with dg.instance_for_test() as instance:
    context = dg.build_schedule_context(instance, repository_def=defs.get_repository_def())
    assert not defs.resolve_schedule_def("look_for_changes").evaluate_tick(context).run_requests
print(json.dumps(opened))
"""


def files_opened_while_idle(root):
    said = subprocess.run([sys.executable, "-c", IDLE], env=environment(root), capture_output=True, text=True)
    assert said.returncode == 0, said.stderr
    opened = json.loads(said.stdout.splitlines()[-1])
    assert str(root / "semchange.toml") in opened
    return [path for path in opened if path.startswith(str(root / "texts"))]


@pytest.mark.slow
def test_status_and_an_idle_tick_read_no_text(project):
    time.sleep(SETTLING_SECONDS)
    build(project, "documents", "corrections")
    assert files_opened_while_idle(project) == []


@pytest.mark.slow
def test_killed_runs_end_as_an_undisturbed_one(project, built):
    tables = ["tagged_tokens", "embeddings", "attestations", "bootstrap_cluster_stats", "sense_events"]
    assert drill(project, built, 3, random.Random(1), tables) >= 2


@pytest.mark.slow
def test_ctrl_c_stops_the_workers_and_finished_shards_are_kept(project):
    run = start(add_large_bin(project), "tagged_tokens", "--bin", "1850-1899", start_new_session=True)
    while not (shards := list(project.glob("data/store/cleaned_corpus/*/[0-9a-f]*/shard.json"))):
        assert run.poll() is None
        time.sleep(0.01)
    workers, written = run.children(recursive=True), shards[0].stat().st_mtime_ns
    for process in [run, *workers]:
        process.send_signal(signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=120)[1]
    assert (run.returncode, len(workers) >= 2) == (1, True)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(workers, timeout=20)[1])
    assert ("tagged_tokens", "1850-1899") not in publications(project)
    build(project, "cleaned_corpus")
    assert shards[0].stat().st_mtime_ns == written


@pytest.mark.parametrize("room", [0, 300_000])
def test_a_full_disk_loses_nothing(built_copy, room):
    before = contents(built_copy)
    add_large_bin(built_copy)
    run = start(
        built_copy,
        "cleaned_corpus",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    said = run.communicate()[1]
    assert (run.returncode, "Traceback" in said, "finished work is kept" in said) == (1, False, True), said
    assert contents(built_copy) == before
    semchange(built_copy, "run", "cleaned_corpus")
    assert rows(built_copy, "select count(distinct doc_id) from cleaned_corpus") == [(19,)]


@pytest.mark.slow
def test_two_runs_and_a_reader_at_once(project, built):
    tables = ["attestations", "sense_events", "embeddings"]
    runs = [start(project, *tables) for _ in range(2)]
    while any(run.poll() is None for run in runs):
        assert rows(project, "select count(*) from documents") in ([(0,)], [(15,)])
        time.sleep(1)
    said = [run.stderr.read() for run in runs]
    assert [run.returncode for run in runs] == [0, 0], said
    assert sum(map(int, re.findall(r"Built (\d+) of", "".join(said)))) == len(publications(project))
    assert contents(project, tables) == contents(built, tables)


def test_old_history_goes_but_not_an_assets_last_run(project):
    lineage = Lineage(load_project(project))
    with dagster_home(lineage.project) as home, open_history(lineage.store, home) as instance:
        for name in ["rare", *["common"] * (RECENT_RUNS + 5)]:
            run = dg.DagsterRun(
                "job", asset_selection={dg.AssetKey(name)}, status=dg.DagsterRunStatus.SUCCESS
            )
            instance.report_engine_event("done", instance.add_run(run))
        prune_history(lineage.store, instance)
        assert len(instance.get_runs()) == RECENT_RUNS + 1
        assert instance.get_runs()[-1].asset_selection == {dg.AssetKey("rare")}
    assert len(list(project.glob("data/dagster/history/runs/*-*.db"))) == RECENT_RUNS + 1


@contextmanager
def cluster(folder, workers):
    dask = [sys.executable, "-m", "dask"]
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        folder / "dask.json",
    ]
    processes = [psutil.Popen([*dask, "scheduler", "--port", "0", *shared], stderr=subprocess.DEVNULL)]
    try:
        processes += [
            psutil.Popen(
                [*dask, "worker", "--nthreads", "1", "--no-nanny", *shared], stderr=subprocess.DEVNULL
            )
            for _ in range(workers)
        ]
        with Client(scheduler_file=folder / "dask.json", set_as_default=False, timeout=120) as client:
            if workers:
                client.wait_for_workers(workers)
            yield client, processes[1:]
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


@pytest.mark.slow
def test_a_cluster_gives_the_local_tables_though_a_worker_is_killed(project, built, tmp_path):
    with cluster(tmp_path, workers=2) as (client, workers):
        edit_settings(project, "[bins]", f'[cluster]\nscheduler = "{client.scheduler.address}"\n[bins]')
        ids = client.run(lambda: psutil.Process().pid)

        def kill_the_one_that_tags():
            while not list(project.glob("data/store/tagged_tokens/*/unfinished-*")):
                time.sleep(0.01)
            busy = next(address for address, tasks in client.processing().items() if tasks)
            next(worker for worker in workers if worker.pid == ids[busy]).kill()

        threading.Thread(target=kill_the_one_that_tags, daemon=True).start()
        tables = ["documents", "tagged_tokens", "attestations", "change_tests", "sense_events"]
        semchange(project, "run", *tables)
        assert sorted(worker.poll() is None for worker in workers) == [False, True]
    assert contents(project, tables) == contents(built, tables)


@pytest.mark.slow
def test_a_cluster_without_workers_says_so(built_copy, tmp_path):
    add_text(built_copy, "new.txt", 1765, "Author F", tale(1760, "new"))
    with cluster(tmp_path, workers=0) as (client, _):
        edit_settings(
            built_copy, "[bins]", f'[cluster]\nscheduler = "{client.scheduler.address}"\nwait = 1\n[bins]'
        )
        with pytest.raises(SemchangeError, match="no worker for 1 s"):
            build(built_copy, "documents")


@pytest.fixture
def postgres():
    programs = next(Path("/usr/lib/postgresql").glob("*/bin"), None)
    if not (programs and find_spec("dagster_postgres")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL or its extra is missing")
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, user = (
            probe.getsockname()[1],
            "postgres" if os.geteuid() == 0 else None,
        )  # it will not run as root
        probe.close()
        Path(folder).chmod(0o777)

        def control(program, *arguments):
            subprocess.run(
                [programs / program, "-D", "db", *arguments],
                cwd=folder,
                user=user,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        control("initdb", "-A", "trust", "-U", "me", "-E", "utf8", "--no-sync")
        control("pg_ctl", "-w", "-o", f"-p {port} -h 127.0.0.1 -k {folder}", "start")
        yield f"postgresql://me@127.0.0.1:{port}/postgres"
        control("pg_ctl", "-m", "immediate", "stop")


@pytest.mark.slow
def test_the_history_can_be_kept_in_postgresql(project, postgres, monkeypatch):
    monkeypatch.setenv("STUDY_HISTORY", postgres)
    edit_settings(project, "[bins]", '[cluster]\nhistory_variable = "STUDY_HISTORY"\n[bins]')
    semchange(project, "run", "documents")
    lineage = Lineage(load_project(project))
    with dagster_home(lineage.project) as home, open_history(lineage.store, home) as instance:
        assert instance.get_latest_materialization_event(dg.AssetKey("documents"))
    assert not list(project.glob("data/dagster/**/*.db"))
