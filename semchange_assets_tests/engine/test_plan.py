from dataclasses import replace

import pytest

from semchange_assets.engine.batches import ready_batches
from semchange_assets.engine.graph import Graph
from semchange_assets.engine.plan import Facts, plan
from semchange_assets.engine.records import Attempt, Record, Shard, Step, StoredFile
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.foundation.tables.vectors import Embeddings

EARLY, LATE = "1700-1749", "1750-1799"


def graph(tagger="1", **settings):
    def stage(makes, *reads, version="1", **options):
        return Stage(
            makes=(makes,), reads=reads, build=lambda build: None, version=version, group="all", **options
        )

    stages = [
        stage(Documents),
        stage(CleanedCorpus, Documents, per_bin=True),
        stage(TaggedTokens, CleanedCorpus, per_bin=True, version=tagger),
        stage(Embeddings, TaggedTokens, settings=settings),
    ]
    return Graph(stages, [EARLY, LATE])


def publish(records, step, content="same", **extra):
    records[step] = Record(
        stage=step.stage,
        bin=step.bin,
        fingerprint=plan(graph(), Facts(records))[step].fingerprint,
        shards=[Shard(name="shard", files={step.stage: StoredFile(rows=1, hash=content)})],
        published_at=0,
        seconds=0,
        peak_megabytes=0,
        **extra,
    )


@pytest.fixture
def records():
    records = {}
    publish(records, Step("documents"), bin_hashes={EARLY: "a", LATE: "b"})
    for step in graph().steps[1:]:
        publish(records, step)
    return records


def pending(verdicts):
    return {str(step): it.why for step, it in verdicts.items() if it.state != "fresh"}


def test_a_bin_depends_on_its_own_documents(records):
    assert pending(plan(graph(), Facts(records))) == {}
    publish(records, Step("documents"), "other", bin_hashes={EARLY: "a", LATE: "changed"})
    verdicts = plan(graph(), Facts(records))
    assert pending(verdicts) == {
        f"cleaned_corpus {LATE}": "documents changed",
        f"tagged_tokens {LATE}": "waits for cleaned_corpus",
        "embeddings": "waits for tagged_tokens",
    }
    (batch,) = ready_batches(graph(), verdicts)
    assert batch.steps == [Step("cleaned_corpus", LATE), Step("tagged_tokens", LATE)]


def test_a_rebuild_with_the_same_content_goes_no_further(records):
    publish(records, Step("documents"), "other", bin_hashes={EARLY: "a", LATE: "changed"})
    publish(records, Step("cleaned_corpus", LATE))
    assert pending(plan(graph(), Facts(records))) == {}


def test_settings_and_code_mark_exactly_what_depends_on_them(records):
    assert pending(plan(graph(epochs=2), Facts(records))) == {"embeddings": "the setting epochs changed"}
    stale = pending(plan(graph(tagger="2"), Facts(records)))
    assert set(stale) == {f"tagged_tokens {EARLY}", f"tagged_tokens {LATE}", "embeddings"}


def test_a_failure_holds_only_at_its_own_fingerprint(records):
    step = Step("embeddings")
    digest = plan(graph(epochs=2), Facts(records))[step].fingerprint.digest()
    facts = Facts(records, attempts={step: Attempt(fingerprint=digest, message="disk full")})
    failed = plan(graph(epochs=2), facts)[step]
    assert (failed.state, failed.why, failed.ready) == ("failed", "disk full", False)
    assert plan(graph(epochs=2), replace(facts, running={step}))[step].state == "running"
    assert plan(graph(epochs=3), facts)[step].ready
    for tries, is_retried in ((1, True), (3, False)):
        killed = Facts(records, attempts={step: Attempt(fingerprint=digest, tries=tries)})
        assert plan(graph(epochs=2), killed)[step].ready == is_retried
