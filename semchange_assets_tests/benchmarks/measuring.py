"""Running the real command under a stopwatch, and the rates of the tools that it is compared with."""

import json
import resource
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from semchange_assets_tests.small_project import command, environment, rows

SPACY_PASSAGES = 1500
SIMILARITY_SETS = {"MEN": "EN-MEN-TR-3k.txt", "SimVerb-3500": "EN-SimVerb-3500.txt"}


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    total_gb: float  # all processes together
    process_gb: float  # the largest one

    def __str__(self):
        return (
            f"{self.seconds:.0f} s, {self.cpu_seconds:.0f} CPU s, peak {self.total_gb:.2f} GB in all and "
            f"{self.process_gb:.2f} GB in one process"
        )


def write_project(folder, reference, files="**/*.jsonl.zst"):
    sets = {
        name: (reference / "gold" / "wordsim" / file).as_posix() for name, file in SIMILARITY_SETS.items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "semchange.toml").write_text(
        "[bins]\nstart = 1550\nend = 1949\nwidth = 50\n"
        f"[corpora.english]\npath = {json.dumps((reference / 'english' / files).as_posix())}\n"
        "[vectors.benchmarks]\n"
        + "".join(f"{name} = {json.dumps(path)}\n" for name, path in sets.items())
        + '[constructions.to_death]\nphrase = "to death"\ncollocate = "VERB"\n'
    )
    return folder


def measure(project, *arguments):
    """Everything counts: starting up, Dagster, the checks, and the workers."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started, cpu_before, total, largest = time.monotonic(), cpu(), 0, 0
    with (project / "log.txt").open("a") as log:
        run = psutil.Popen(command(*arguments), env=environment(project), stderr=log)
        while run.poll() is None:
            with suppress(psutil.Error):
                sizes = [each.memory_info().rss / 2**30 for each in [run, *run.children(recursive=True)]]
                total, largest = max(total, sum(sizes)), max(largest, *sizes)
            time.sleep(0.2)
    assert run.returncode == 0, (project / "log.txt").read_text()
    return Cost(time.monotonic() - started, cpu() - cpu_before, total, largest)


def spacy_rate(project, pipeline):
    """Tokens per CPU second of the tagger and lemmatiser alone, at the better of two batch sizes."""
    import spacy

    nlp = spacy.load(pipeline, exclude=["parser", "ner", "senter"])
    sample = rows(
        project, f"select text from cleaned_corpus using sample {SPACY_PASSAGES} rows (reservoir, 1)"
    )
    rates = []
    for half, batch_size in enumerate((16, 256)):
        started = time.process_time()
        tokens = sum(map(len, nlp.pipe((text for (text,) in sample[half::2]), batch_size=batch_size)))
        rates.append(tokens / (time.process_time() - started))
    return max(rates)


def count(project, query):
    return rows(project, query)[0][0]
