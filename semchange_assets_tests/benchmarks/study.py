"""The whole reference corpus from files to posteriors, a tenth of it, and then one more construction."""

import json
import shutil
from collections import defaultdict

from joblib import cpu_count

from semchange_assets.corpus.readers.entry import ReadOptions
from semchange_assets.corpus.reading import read_file
from semchange_assets_tests.benchmarks.bootstrap import reference_seconds
from semchange_assets_tests.benchmarks.measuring import count, measure, spacy_rate, write_project
from semchange_assets_tests.benchmarks.vectors import gensim_cpu_seconds, timed
from semchange_assets_tests.small_project import build, publications, rebuilt, rows

ANOTHER_STUDY = '[constructions.greatly]\nphrase = "greatly"\ncollocate = ["VERB", "ADJ"]\n'


def every_tenth_text(folder, reference):
    (folder / "english").mkdir(parents=True)
    (folder / "gold").symlink_to(reference / "gold")
    files = sorted(reference.glob("english/*/*.jsonl.zst"))
    texts = (text for path in files for text in read_file(path, path.name, ReadOptions()))
    for number, text in enumerate(texts):
        if number % 10 == 0:
            row = {
                "id": text.id,
                "year": text.date,
                "author": text.author,
                "text": "\n\n".join(text.passages),
            }
            (folder / "english" / f"{number}.jsonl").write_text(json.dumps(row))
    return folder


def report(project, cost):
    words = count(project, "select sum(words) from documents where status = 'kept'")
    print(f"\n{words:,} words, {count(project, 'select count(*) from embeddings'):,} vectors: {cost}")
    print(f"{1e6 * cost.cpu_seconds / words:.1f} CPU s for each million words")
    stages = defaultdict(list)
    published = (json.loads(path.read_bytes()) for path in project.glob("data/store/*/*/record.json"))
    for record in sorted(published, key=lambda record: record["published_at"]):
        stages[record["stage"]].append(record)
    for stage, records in stages.items():
        seconds, peak = (
            sum(each["seconds"] for each in records),
            max(each["peak_megabytes"] for each in records),
        )
        print(f"  {stage:<36}{seconds:>7.1f} s {peak:>6} MB")
    print(
        *(
            f"  {name} {score:.3f}"
            for name, score in rows(project, "select benchmark, spearman from embedding_benchmarks")
        )
    )


def baseline_cpu_seconds(project, spacy):
    """What spaCy, gensim and scikit-learn would take, by their rates on samples of the same corpus."""
    bins = rows(
        project, "select count(*), round(avg(n_types))::int from bootstrap_cluster_stats group by bin"
    )
    return {
        "spaCy": count(project, "select count(*) from tagged_tokens") / spacy_rate(project, spacy),
        "gensim": gensim_cpu_seconds(project),
        "scikit-learn": sum(replicates * reference_seconds(types) for replicates, types in bins),
    }


def timed_step(project, table):
    """CPU seconds to build the study's table again."""
    shutil.rmtree(project / "data" / "store" / f"to_death.{table}")
    return timed(lambda: build(project, table))[2]


def run(folder, reference, spacy):
    whole = write_project(folder / "whole", reference)
    assert not (whole / "data").exists(), "this measures a run from nothing, so it needs a new folder"
    cost = measure(whole, "run")
    report(whole, cost)
    parts = baseline_cpu_seconds(whole, spacy)
    baseline = sum(parts.values())
    by_clock = baseline / cpu_count()  # as if it used every core perfectly
    print("\nbaseline CPU s:", ", ".join(f"{name} {seconds:,.0f}" for name, seconds in parts.items()))
    print(f"ratio {by_clock / cost.seconds:.1f} by the clock, {baseline / cost.cpu_seconds:.1f} by CPU time")

    tests = timed_step(whole, "change_tests")
    print(
        f"tests and controls: {tests:.0f} CPU s, {tests / parts['scikit-learn']:.2f} of the scikit-learn loop"
    )

    before = publications(whole)
    with (whole / "semchange.toml").open("a") as settings:
        settings.write(ANOTHER_STUDY)
    added = measure(whole, "run", "greatly/change_tests")
    print(f"\none more construction: {added}; 1/{by_clock / added.seconds:.0f} of the baseline by the clock")
    print("it built", ", ".join(sorted({stage for stage, _ in rebuilt(whole, before)})))

    tenth = write_project(folder / "tenth", every_tenth_text(folder / "sample", reference), "*.jsonl")
    report(tenth, measure(tenth, "run"))
