"""Damaged files, power cuts, and what other platforms refuse."""

import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from semchange_assets.cli.running import run_project
from semchange_assets.engine import memory_limit
from semchange_assets.project import durable
from semchange_assets.registry import load_project
from semchange_assets_tests.small_project import add_text, build, contents, rows, semchange

# One file of each kind, and whether its loss is worth a word.
KINDS = {
    "format.json": True,
    "file_hashes.json": False,
    "store_hashes.json": False,
    "semchange.duckdb": False,
    "locks/documents.lock": False,
    "store/tagged_tokens/1700-1749/record.json": True,
    "store/tagged_tokens/1700-1749/previous.json": False,
    "store/tagged_tokens/1700-1749/attempt.json": False,
    "store/tagged_tokens/1700-1749/*/shard.json": False,
    "store/tagged_tokens/1750-1799/*/tagged_tokens.parquet": True,
    "store/token_index/1700-1749/*/part_tokens.arrow": True,
    "store/documents/all/*/parsed_passages.parquet": True,
    "report/index.html": False,
    "report/methods.txt": False,
    "report/.state": False,
    "report/figures/*": False,
    "dbt/*": False,
    "dagster/created": False,
    "dagster/history/runs.db*": True,
    "dagster/history/runs/index.db*": True,
    "dagster/history/runs/*-*.db*": False,
    "dagster/schedules/schedules.db*": True,
}


def kind_of(path):
    return re.sub(
        r"^(store|locks|report/figures|dbt|dagster/history/runs)/.*?(\.\w+|\w+\.json)$", r"\1 \2", path
    )


@pytest.mark.slow
def test_each_kind_of_file_emptied_in_turn(built_copy, capsys, caplog):
    data, undisturbed = built_copy / "data", contents(built_copy)
    report = {path: path.read_bytes() for path in data.glob("report/**/*.*")}
    files = {path for path in data.rglob("*") if path.is_file()}
    tried = {path for pattern in KINDS for path in data.glob(pattern)}
    kinds, covered = (
        {kind_of(path.relative_to(data).as_posix()) for path in each} for each in (files, tried)
    )
    assert kinds - covered <= {"store previous.json"}
    for pattern, is_announced in KINDS.items():
        if pattern.startswith(("dbt", "dagster")):  # which only a run with work to do opens
            (data / "store" / "cleaned_corpus" / "1700-1749" / "record.json").unlink()
        if pattern.startswith("dbt"):
            (data / "store" / "corpus_composition" / "all" / "record.json").unlink()
        for path in [*data.glob(pattern)] or [data / pattern]:
            if not path.is_dir():
                durable.set_writable(path, True)
                path.write_bytes(b"")
        caplog.clear()
        run_project(load_project(built_copy))
        assert ("damaged" in capsys.readouterr().err + caplog.text) == is_announced, pattern
        assert contents(built_copy) == undisturbed, pattern
        assert {path: path.read_bytes() for path in report} == report, pattern


def test_changed_bytes_of_the_same_length_are_damage(project):
    build(project, "cleaned_corpus")
    before, path = contents(project), next(project.glob("data/store/cleaned_corpus/*/*/cleaned*.parquet"))
    path.write_bytes(bytes(path.stat().st_size))
    assert "its files are damaged" in semchange(project, "status").stdout
    build(project, "cleaned_corpus")
    assert contents(project) == before


def test_all_reaches_the_disk_before_it_is_published(project, monkeypatch):
    flushed, published, fsync, replace = set(), [], os.fsync, os.replace

    def checked_replace(old, new):
        for path in [Path(old), *Path(old).glob("*")]:
            assert path.stat().st_ino in flushed, path
        published.append(Path(new).name)
        replace(old, new)

    monkeypatch.setattr(os, "fsync", lambda file: (flushed.add(os.fstat(file).st_ino), fsync(file)))
    monkeypatch.setattr(os, "replace", checked_replace)
    build(project, "documents")
    assert {"record.json", "format.json", *(path.name for path in project.glob("data/store/*/*/*/"))} <= {
        *published
    }


@pytest.fixture
def open_on_windows(monkeypatch):
    """Windows neither replaces nor deletes a file that is read-only, or is in this set."""
    held, replace, unlink = set(), os.replace, os.unlink

    def refuse(path):
        if Path(path) in held or (Path(path).is_file() and not Path(path).stat().st_mode & stat.S_IWUSR):
            raise PermissionError(13, "Access is denied", str(path))

    monkeypatch.setattr(os, "replace", lambda old, new: (refuse(new), replace(old, new)))
    monkeypatch.setattr(os, "unlink", lambda path, **more: (more or refuse(path), unlink(path, **more)))
    monkeypatch.setattr(durable, "WAITS", ())
    return held


def test_files_that_are_open_on_windows_hold_nothing_up(built_copy, open_on_windows, capsys):
    data = built_copy / "data"
    (data / "unfinished.duckdb").touch(0o444)
    open_on_windows |= {data / "semchange.duckdb", data / "report" / "index.html"}
    add_text(built_copy, "new.txt", 1765, "Author F", "More words.")
    run_project(load_project(built_copy), ["documents"])
    assert capsys.readouterr().err.count("is open in another program") == 2
    assert rows(built_copy, "select count(*) from documents") == [(16,)]
    open_on_windows.clear()
    run_project(load_project(built_copy), ["documents"])
    assert "another program" not in capsys.readouterr().err
    assert not (data / "unfinished.duckdb").exists()


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/docker/a", "memory/memory.limit_in_bytes")],
)
def test_a_containers_limit_is_seen(tmp_path, monkeypatch, line, file):
    (tmp_path / "own").write_text(f"1:cpu:/\n{line}\n")
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text("1000000\n")
    (tmp_path / "memory.max").write_text("max\n")
    monkeypatch.setattr(memory_limit, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory_limit, "GROUPS", tmp_path)
    assert memory_limit.usable_memory() == 1_000_000


def test_no_compiler_is_woken(tmp_path):
    (tmp_path / "g++").write_text(f"#!/bin/sh\n: > '{tmp_path / 'woken'}'\n")
    (tmp_path / "g++").chmod(0o755)
    code = "from semchange_assets.inference.quiet import import_pytensor; import_pytensor(); import pymc"
    subprocess.run([sys.executable, "-c", code], env=os.environ | {"PATH": str(tmp_path)}, check=True)
    assert not (tmp_path / "woken").exists()
