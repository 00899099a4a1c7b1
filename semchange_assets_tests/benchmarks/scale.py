"""Corpora that are large, or awkward in shape."""

import json
import random
import time

import numpy as np
from backports import zstd

from semchange_assets.analysis import Lineage
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.registry import load_project
from semchange_assets_tests.benchmarks.measuring import count, measure, write_project
from semchange_assets_tests.benchmarks.queries import query_seconds
from semchange_assets_tests.benchmarks.study import report
from semchange_assets_tests.engine.test_faults import files_opened_while_idle
from semchange_assets_tests.small_project import SETTINGS, VERBS, tale

COPIES, DROPPED, MISSPELT = 12, 1 / 6, 0.0005  # ten times the words
STUDY = ("posterior_summaries", "robustness")


def perturbed(text, rng):
    """Less a sixth of its words, so that it is no duplicate, and with a few typos, for new types."""
    letters = np.frombuffer(text.encode(), np.uint8)
    word = np.cumsum(letters == ord(" "), dtype=np.int32)
    kept = letters[(rng.random(word[-1] + 1) >= DROPPED)[word] | (letters == ord("\n"))]
    places = rng.integers(len(kept), size=rng.binomial(len(kept), MISSPELT))
    places = places[(kept[places] >= ord("a")) & (kept[places] <= ord("z"))]
    kept[places] = rng.integers(ord("a"), ord("z") + 1, len(places))
    return kept.tobytes().decode()


def enlarge(folder, reference):
    (folder / "english").mkdir(parents=True)
    (folder / "gold").symlink_to(reference / "gold")
    rng = np.random.default_rng(1)
    for path in sorted(reference.glob("english/*/*.jsonl.zst")):
        with zstd.open(path, "rt", encoding="utf-8") as lines:
            texts = [json.loads(line) for line in lines]
        for copy in range(COPIES):
            with zstd.open(
                folder / "english" / f"{path.parent.name}-{copy}-{path.name}", "wt", level=1
            ) as file:
                for text in texts:
                    own = {
                        "id": f"{text['id']}-{copy}",
                        "author": text["author"] and f"{text['author']} {copy}",
                    }
                    print(json.dumps(text | own | {"text": perturbed(text["text"], rng)}), file=file)
    return folder


def run(folder, reference):
    """The reference corpus and one ten times its size, through cleaning, tagging, vectors and one study."""
    rates = []
    for name, source in (
        ("once", lambda: reference),
        ("tenfold", lambda: enlarge(folder / "large", reference)),
    ):
        project = write_project(folder / name, source())
        cost = measure(project, "run", *STUDY)
        report(project, cost)
        words = count(project, "select sum(words) from documents where status = 'kept'")
        scan = Lineage(load_project(project)).published(TokenIndex)
        seconds, hits = min(query_seconds(scan, '[norm="telegraph"]') for _ in range(4))
        rates.append(np.array([cost.seconds / words, cost.cpu_seconds / words, seconds / hits]))
    print(
        "\ntime per word, tenfold: {:.2f} by the clock, {:.2f} by CPU time; per hit: {:.2f}".format(
            *rates[1] / rates[0]
        )
    )


def run_shapes(folder):
    """60,000 small files; the same texts in three huge files; and 220 yearly bins."""
    settings = (
        SETTINGS.split("[constructions.unheard]")[0].replace("workers = 1\n", "")
        + "[senses]\n[cleaning]\ndrop_duplicates = false\n"
    )
    rng = random.Random(1)

    def project(name, settings):
        (folder / name / "texts").mkdir(parents=True)
        (folder / name / "semchange.toml").write_text(settings)
        return folder / name

    def texts(number, years):
        for each in range(number):
            text = tale(rng.choice(list(VERBS)), each)
            yield {
                "id": str(each),
                "year": years[each % len(years)],
                "author": f"Author {each % 997}",
                "text": text,
            }

    small = project("small files", settings)
    with (small / "texts.csv").open("w") as table:
        print("file,year,author", file=table)
        for text in texts(60_000, range(1700, 1900)):
            (small / "texts" / f"{text['id']}.txt").write_text(text["text"])
            print(f"{text['id']}.txt,{text['year']},{text['author']}", file=table)
    print("60,000 files:", measure(small, "run", "collocate_samples"))
    started = time.monotonic()
    opened = files_opened_while_idle(small)
    print(f"status and a schedule tick opened {len(opened)} of them, in {time.monotonic() - started:.0f} s")

    settings = settings.replace('metadata = "texts.csv"\n', "")
    huge = project("huge files", settings)
    for part in range(3):
        with (huge / "texts" / f"{part}.jsonl").open("w") as file:
            for text in texts(20_000, range(1700, 1900)):
                print(json.dumps(text | {"id": f"{part}-{text['id']}"}), file=file)
    print("the same in 3 files:", measure(huge, "run", "collocate_samples"))

    yearly = project("yearly bins", settings.replace("end = 1899\nwidth = 50", "end = 1919\nwidth = 1"))
    (yearly / "texts" / "all.jsonl").write_text("\n".join(map(json.dumps, texts(1100, range(1700, 1920)))))
    print("220 bins, every table:", measure(yearly, "run"))


def run_one_text(folder, reference):
    """Memory for 30 MB as one text, and as the books that it was joined from."""
    books = []
    for path in sorted(reference.glob("english/*/18*.jsonl.zst")):
        with zstd.open(path, "rt", encoding="utf-8") as lines:
            books += (json.loads(line)["text"] for line in lines if sum(map(len, books)) < 30e6)
    peaks = []
    for name, texts in (("books", books), ("one text", ["\n\n".join(books)])):
        (folder / name / "texts").mkdir(parents=True)
        for number, text in enumerate(texts):
            (folder / name / "texts" / f"1810 {number:03}.txt").write_text(text, encoding="utf-8")
        (folder / name / "semchange.toml").write_text(
            SETTINGS.replace('metadata = "texts.csv"', "year_in_name = true")
        )
        cost = measure(folder / name, "run", "collocate_samples", "coordinations", "embeddings")
        peaks.append(cost.total_gb)
        print(f"{name}: {cost}")
    print(f"one text takes {peaks[1] / peaks[0]:.2f} times the memory")
