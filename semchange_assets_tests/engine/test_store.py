import os
import re
import shutil

import duckdb
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semchange_assets import open_project
from semchange_assets.engine.records import Attempt, Step
from semchange_assets.engine.shards import divide, write_shard
from semchange_assets.engine.store import Store
from semchange_assets.engine.table import CheckFailed
from semchange_assets.foundation.tables.corpus import CleanedCorpus
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.registry import built_in_tables
from semchange_assets_tests.small_project import add_text, build, rows

sizes = st.dictionaries(st.text("abcdef", min_size=1, max_size=4), st.integers(1, 12), min_size=1)


def grouped(items):
    return [tuple(group) for group in divide(list(items), str, items.get, 10)]


@given(sizes)
def test_shards_hold_everything_once_within_the_limit(items):
    groups = grouped(items)
    assert sorted(name for group in groups for name in group) == sorted(items)
    assert all(len(group) == 1 or sum(map(items.get, group)) <= 10 for group in groups)


@given(sizes)
def test_a_new_item_disturbs_at_most_one_shard(items):
    assert len(set(grouped(items)) - set(grouped(items | {"new": 3}))) <= 1


def test_a_failing_batch_leaves_nothing_behind(tmp_path):
    row = {"doc_id": "a", "bin": "1700-1749", "passage": 0, "text": "Words."}
    batches = [(CleanedCorpus, CleanedCorpus.frame(each)) for each in ([row], [row | {"bin": "1700"}])]
    with pytest.raises(CheckFailed) as failure:
        write_shard(tmp_path / "shard", batches)
    assert failure.value.rows[0]["bin"] == "1700"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("table", built_in_tables())
def test_every_tables_check_can_fail(built, table):
    published = next(built.glob(f"data/store/*/*/*/{table.table_name()}.parquet"), None)
    sound = table.checked(pl.read_parquet(published)) if published else table.frame().clear(1)
    required = next(column.name for column in table.columns() if not column.nullable)
    with pytest.raises(CheckFailed):
        table.checked(sound.with_columns(**{required: None}))


def test_an_empty_view_has_the_types_of_a_full_one(built, project):
    for table in built_in_tables():
        query = f"select column_name, column_type from (describe {table.table_name()})"
        assert rows(project, query) == rows(built, query)
    assert open_project(project).sql("from documents").empty


def test_a_copy_reads_its_own_files(project, tmp_path):
    build(project, "documents")
    copy = shutil.copytree(project, tmp_path / "it's a [copy]*")
    shutil.rmtree(project)
    assert rows(copy, "select count(*) from documents") == [(15,)]


def test_an_open_notebook_blocks_nothing_and_sees_what_is_new(project):
    build(project, "documents")
    with duckdb.connect(project / "data" / "semchange.duckdb", read_only=True) as notebook:
        add_text(project, "new.txt", 1765, "Author F", "More words.")
        build(project, "documents")
        assert notebook.sql("select count(*) from documents").fetchall() == [(15,)]
        assert rows(project, "select count(*) from documents") == [(16,)]


def test_old_shards_go_only_after_the_grace_period(project):
    step = Step("cleaned_corpus", "1750-1799")
    lineage = build(project, "cleaned_corpus")
    (old,) = lineage.store.files(lineage.store.record(step), "cleaned_corpus")
    os.utime(old.parent, (0, 0))  # written long ago, and in use until now
    add_text(project, "new.txt", 1765, "Author F", "More words.")
    build(project, "cleaned_corpus").tidy()
    assert old.exists()
    lineage.store.prune(lineage.graph.steps, grace=0)
    assert not old.exists()
    assert rows(project, "select count(distinct doc_id) from cleaned_corpus") == [(16,)]


def test_reruns_leave_one_earlier_version(project):
    for number in range(4):
        add_text(project, f"{number}.txt", 1765, "Author F", f"More words, part {number}.")
        build(project, "cleaned_corpus").tidy()
    assert len(list(project.glob("data/store/cleaned_corpus/1750-1799/*/"))) == 2


def test_nothing_stored_is_a_pickle(built):
    files = [path for path in built.glob("data/**/*") if path.is_file()]
    assert files
    assert [
        path for path in files if re.match(rb"\x80[\x02-\x05]", path.read_bytes()) or "pickle" in path.name
    ] == []


def test_deleted_files_are_built_again(project):
    build(project, "cleaned_corpus")
    next(project.glob("data/store/cleaned_corpus/*/*/*.parquet")).unlink()
    build(project, "cleaned_corpus")
    assert rows(project, "select count(distinct doc_id) from cleaned_corpus") == [(15,)]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "format.json").write_text('{"format": 99}')
    with pytest.raises(SemchangeError, match="format 99"):
        Store(tmp_path)


def test_a_folder_of_the_users_own_is_not_taken_over(tmp_path):
    (tmp_path / "letters.txt").write_text("mine")
    with pytest.raises(SettingsError, match=r"letters\.txt"):
        Store(tmp_path)


@pytest.mark.parametrize("was_published", [True, False])
def test_a_kill_just_after_publishing_leaves_no_attempt_behind(project, was_published):
    lineage, step = build(project, "documents"), Step("documents")
    digest = lineage.store.record(step).fingerprint.digest() if was_published else "another"
    lineage.store.note_attempt(step, Attempt(fingerprint=digest))
    lineage.tidy()
    assert (lineage.store.attempt(step) is None) == was_published
