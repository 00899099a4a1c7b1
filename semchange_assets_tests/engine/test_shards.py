import os
from types import SimpleNamespace

import psutil

from semchange_assets.engine.workers import LocalWorkers
from semchange_assets.foundation import token_batches
from semchange_assets.foundation.stages import cleaning
from semchange_assets_tests.small_project import (
    add_text,
    build,
    contents,
    edit_settings,
    publications,
    rebuilt,
    rows,
    write_project,
)


def tagged_shards(root):
    return set(root.glob("data/store/tagged_tokens/*/*/tagged_tokens.parquet"))


def test_tables_do_not_depend_on_workers_or_shards(project, tmp_path, monkeypatch):
    build(project, "tagged_tokens")
    other = write_project(tmp_path / "other")
    edit_settings(other, "workers = 1", "workers = 2")
    monkeypatch.setattr(cleaning, "WORDS_PER_SHARD", 400)
    build(other, "tagged_tokens")
    assert len(tagged_shards(other)) > 2 * len(tagged_shards(project))
    assert rows(other, "from tagged_tokens order by all") == rows(project, "from tagged_tokens order by all")


def test_finished_shards_of_a_changed_bin_are_reused(project, monkeypatch):
    monkeypatch.setattr(cleaning, "WORDS_PER_SHARD", 1)
    build(project, "tagged_tokens")
    before = tagged_shards(project)
    add_text(project, "new.txt", 1765, "Author F", "More words.")
    build(project, "tagged_tokens")
    assert len(tagged_shards(project) - before) == 1


def test_a_corrected_author_tags_nothing_again(project):
    build(project, "collocate_samples")
    before, table = publications(project), project / "texts.csv"
    table.write_text(table.read_text().replace("1760,Author A", "1760,Author B"))
    build(project, "collocate_samples")
    stages = {stage for stage, _ in rebuilt(project, before)}
    assert "to_death/collocate_samples" in stages
    assert "tagged_tokens" not in stages


def test_a_corpus_that_is_not_studied_feeds_only_the_vectors(project):
    (project / "extra.jsonl").write_text(
        '{"year": 1720, "text": "%s"}' % ("They dazzled the zebra to death. " * 6)
    )
    edit_settings(project, "[vectors]", '[corpora.extra]\npath = "extra.jsonl"\nstudied = false\n[vectors]')
    build(project, "attestations", "embeddings")
    assert rows(project, "select count from embeddings where word = 'zebra'") == [(6,)]
    assert rows(project, "from attestations where doc_id like 'extra%'") == []


def test_a_machine_with_little_memory_starts_no_process_unless_told_to(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=4 << 30))
    assert set(LocalWorkers(16).map([os.getpid] * 2)) == {os.getpid()}
    told = LocalWorkers(2, 2)
    assert os.getpid() not in set(told.map([os.getpid] * 2))
    told.release()


def test_a_text_in_many_batches_gives_the_same_tables(project, built, monkeypatch):
    monkeypatch.setattr(token_batches, "BATCH_TOKENS", 96)
    build(project, "attestations", "coordinations", "embeddings")
    tables = ["attestations", "searched_words", "coordinations", "embeddings"]
    assert contents(project, tables) == contents(built, tables)
