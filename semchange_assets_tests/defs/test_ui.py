"""`semchange ui` with the real webserver and daemon, and a real browser."""

import http.client
import json
import re
import socket
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import dagster as dg
import psutil
import pytest
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteJobOrigin, RemoteRepositoryOrigin
from playwright.sync_api import expect

from semchange_assets.analysis import Lineage
from semchange_assets.defs.history import dagster_home, open_history
from semchange_assets.registry import load_project
from semchange_assets_tests.small_project import (
    SETTINGS,
    add_text,
    build,
    command,
    edit_settings,
    environment,
    publications,
    rebuilt,
    rows,
    semchange,
    tale,
)

pytestmark = pytest.mark.slow

PATIENCE = 400
FINISHED = ("SUCCESS", "FAILURE")
KEYS = {}  # by port
SOME_BINS = """mutation { launchPartitionBackfill(backfillParams: {
    partitionNames: ["1700-1749", "1750-1799"],
    assetSelection: [{path: "documents"}, {path: "cleaned_corpus"}, {path: "embeddings"}, {path: "status"}]
}) { ... on LaunchBackfillSuccess { backfillId } } }"""
CHOSEN = (
    '{ partitionBackfillOrError(backfillId: "ID") { ... on PartitionBackfill { assetSelection { path } } } }'
)


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(1)
    return result


def post(port, query, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    headers["Content-Type"] = "application/json"
    connection.request("POST", "/graphql", json.dumps({"query": query}), headers)
    return connection.getresponse()


def ask(port, query):
    return json.load(post(port, query, Authorization=f"Bearer {KEYS[port]}"))["data"]


def runs(port):
    return ask(port, "{ runsOrError { ... on Runs { results { id status jobName } } } }")["runsOrError"][
        "results"
    ]


@contextmanager
def ui(root):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = root.parent / "ui.log"
    with log.open("w") as messages:
        server = psutil.Popen(command("ui", "--port", port), env=environment(root), stderr=messages)
    try:
        wait_for(lambda: "The Dagster UI is at" in log.read_text() or server.poll() is not None, "the UI")
        assert server.poll() is None, log.read_text()
        KEYS[port] = re.search(r"\?key=(\w+)", log.read_text())[1]
        yield port, server
    finally:
        children = server.children(recursive=True) if server.poll() is None else []
        server.terminate()
        try:
            server.wait(120)
        finally:
            for process in psutil.wait_procs([server, *children], timeout=10)[1]:
                process.kill()


def test_a_bin_is_materialized_and_checked_from_the_lineage(built_copy, page):
    add_text(built_copy, "new.txt", 1860, "Author F", tale(1810, "new"))
    build(built_copy, "documents")
    hosts = set()

    def keep_to_loopback(route):
        hosts.add(host := urlsplit(route.request.url).hostname)
        route.continue_() if host == "127.0.0.1" else route.abort()

    page.route("**/*", keep_to_loopback)
    with ui(built_copy) as (port, server):
        site = f"http://127.0.0.1:{port}"
        page.goto(f"{site}/?key={KEYS[port]}")
        page.goto(f"{site}/asset-groups/corpus/cleaned_corpus")
        expect(page.get_by_text("One row is a passage that is kept")).to_be_visible()
        page.get_by_role("button", name=re.compile("Materialize selected")).click()
        page.get_by_text("Select a partition or create one").click()
        page.get_by_role("menuitem", name="1850-1899").click()
        page.get_by_text("Launch runs to materialize").click()
        before = len(runs(port))
        page.get_by_role("button", name="Launch 1 run").click()
        expect(page.get_by_text("Launched run")).to_be_visible()
        wait_for(lambda: len(runs(port)) > before and runs(port)[0]["status"] in FINISHED, "the run")
        assert rows(built_copy, "select distinct doc_id from cleaned_corpus where bin = '1850-1899'") == [
            ("tales:new.txt",)
        ]

        page.goto(f"{site}/assets/cleaned_corpus?view=checks")
        latest = (
            page.locator("div", has=page.get_by_text("Evaluation result")).filter(has_text="1850-1899").last
        )
        expect(latest).to_contain_text("Passed")
        expect(page.get_by_role("link", name=re.compile(r"\d:\d\d")).first).to_have_attribute(
            "href", re.compile(runs(port)[0]["id"])
        )

        edit_settings(
            built_copy, "[senses]", '[constructions.latecomer]\nphrase = "a"\ncollocate = "NOUN"\n[senses]'
        )
        assets = "{ assetNodes { assetKey { path } } }"
        wait_for(lambda: "latecomer" in str(ask(port, assets)), "the new study")
        page.goto(f"{site}/asset-groups")
        expect(page.get_by_text("latecomer").first).to_be_visible()

        sockets, commands = [], []
        for process in server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # a reload ends some meanwhile
                sockets += process.net_connections()
                commands += process.cmdline()
        assert {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN} == {("127.0.0.1", port)}
        assert commands and KEYS[port] not in str(commands)
        assert {each.raddr.ip for each in sockets if each.raddr} <= {"127.0.0.1"}
    assert hosts == {"127.0.0.1"}
    assert not re.search("Telemetry|DEBUG", (built_copy.parent / "ui.log").read_text())


def test_mistakes_and_a_closed_terminal_leave_the_ui_working(built_copy):
    lineage, log = Lineage(load_project(built_copy)), built_copy.parent / "ui.log"
    origin = RemoteJobOrigin(
        RemoteRepositoryOrigin(RegisteredCodeLocationOrigin("semchange"), "r"), "process_bin"
    )
    with dagster_home(lineage.project) as home, open_history(lineage.store, home) as instance:
        instance.add_run(dg.DagsterRun("left", status=dg.DagsterRunStatus.STARTING, remote_job_origin=origin))
    edit_settings(built_copy, "[senses]", "[automation]\nenabled = true\n[senses]")
    ticks = """{ repositoriesOrError { ... on RepositoryConnection {
        nodes { sensors { sensorState { ticks(limit: 1) { skipReason } } } } } } }"""
    with ui(built_copy) as (port, _):
        keyed = {"Authorization": f"Bearer {KEYS[port]}"}
        for headers in ({}, keyed | {"Host": "other.test"}, keyed | {"Origin": "http://other.test"}):
            assert post(port, "{ version }", **headers).status == 403
        assert [run["status"] for run in runs(port) if run["jobName"] == "left"] == ["FAILURE"]
        edit_settings(built_copy, 'phrase = "to death"', """query = '@[pos="VERB" "to"'""")
        wait_for(lambda: "cannot be read" in log.read_text(), "the complaint")
        edit_settings(built_copy, """'@[pos="VERB" "to"'""", '"@[pos="VERB"] "to""')
        wait_for(lambda: "put it in single ones" in log.read_text(), "the advice")
        wait_for(lambda: "not valid TOML" in str(ask(port, ticks)), "a tick")
        assert "to_death" in str(ask(port, "{ assetNodes { assetKey { path } } }"))
        add_text(built_copy, "new.txt", 1860, "Author F", tale(1810, "new"))
        launched = ask(port, SOME_BINS)["launchPartitionBackfill"]["backfillId"]
        chosen = ask(port, CHOSEN.replace("ID", launched))["partitionBackfillOrError"]["assetSelection"]
        assert sorted(each["path"][0] for each in chosen) == ["cleaned_corpus", "documents"]
    said = log.read_text()
    assert f"{built_copy / 'semchange.toml'} is not valid TOML" in said
    assert (said.count("not valid TOML"), "Traceback" in said, "Reloaded" in said) == (1, False, False)


def test_the_daemon_carries_a_changed_bin_to_the_posteriors_and_then_rests(built_copy):
    settings = SETTINGS.split("[constructions.unheard]")[0]
    (built_copy / "semchange.toml").write_text(f"{settings}[automation]\nenabled = true\n")
    before = publications(built_copy)
    add_text(built_copy, "new.txt", 1765, "Author F", tale(1810, "new"))
    ticks = """{ repositoriesOrError { ... on RepositoryConnection {
        nodes { sensors { sensorState { ticks(limit: 3) { skipReason } } } } } } }"""

    with ui(built_copy) as (port, _):
        wait_for(
            lambda: ("to_death/posterior_summaries", None) in rebuilt(built_copy, before), "the posteriors"
        )
        wait_for(lambda: "everything is up to date" in str(ask(port, ticks)), "the last run")
        launched = len(runs(port))
        wait_for(lambda: str(ask(port, ticks)).count("everything is up to date") == 3, "three idle ticks")
        assert len(runs(port)) == launched
        assert {run["status"] for run in runs(port)} == {"SUCCESS"}

    tagged = {
        bin for stage, bin in rebuilt(built_copy, before) if stage in ("cleaned_corpus", "tagged_tokens")
    }
    assert tagged == {"1750-1799"}
    assert "Nothing to do" in semchange(built_copy, "run").stderr
