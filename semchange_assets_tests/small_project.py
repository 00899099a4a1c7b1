"""A small invented corpus in which the collocates of "to death" widen, and the means to run it."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from semchange_assets import open_project

SETTINGS = """\
workers = 1

[bins]
start = 1700
end = 1899
width = 50

[corpora.tales]
path = "texts"
metadata = "texts.csv"

[vectors]
dimensions = 16
window = 4

[constructions.to_death]
phrase = "to death"
collocate = "VERB"
exclude_collocates = "haunt"
replicates = 30
draws = 25
posterior_draws = 200

[constructions.unheard]
phrase = "out of kilter"
collocate = "VERB"
even_bins = true

[senses]
words = ["rock", "telephone"]
slice = 50
"""
HOSTILE = "=</script><img src=x onerror=alert(1)>"
HARM = ["stabbed", "burned", "starved", "stoned", "whipped", "crushed", "poisoned", "strangled"]
FEELING = ["frightened", "worried", "teased", "amused", "pleased", "tickled", "loved", "bored"]
AUTHORS = ["Author A", "Author B", "Author C", "Author D", "Author E"]
# 1850-1899 is left empty.
VERBS = {1710: HARM[:6], 1760: HARM + FEELING[:3], 1810: HARM + FEELING}


def tale(year, seed):
    rng = random.Random(seed)
    verbs = VERBS[year]
    people = ["soldier", "farmer", "widow", "sailor", "stranger", "miller", "servant", "captain"]
    sentences = [f"They {verb} the {rng.choice(people)} to death." for verb in rng.sample(verbs, 6)]
    for verb in verbs:
        manner = "a cruel and bad knife" if verb in HARM else "a happy and good story"
        sentences += [
            f"The {rng.choice(people)} {verb} the {rng.choice(people)} with {manner}." for _ in range(3)
        ]
    sentences += [
        "We saw rock, sand, gravel and clay.",
        "It was a fine and lovely day.",
        "He had an evil temper.",
    ]
    if year > 1800:
        sentences += ["She liked jazz, rock, opera and music.", "The ship feared rock, reef and shoal."]
    rng.shuffle(sentences)
    return "\n\n".join(sentences)


def add_text(root, name, year, author, text):
    (root / "texts" / name).write_text(text, encoding="utf-8")
    with (root / "texts.csv").open("a", encoding="utf-8") as table:
        table.write(f"{name},{year},{author},{HOSTILE if year == 1714 else f'Tale {name}'},fiction\n")


def write_project(root, settings=SETTINGS):
    (root / "texts").mkdir(parents=True)
    (root / "semchange.toml").write_text(settings, encoding="utf-8")
    (root / "texts.csv").write_text("file,year,author,title,genre\n", encoding="utf-8")
    for year in VERBS:
        for number, author in enumerate(AUTHORS):
            add_text(root, f"{year}-{number}.txt", year + number, author, tale(year, f"{year}{author}"))
    return root


def write_sense_project(root, is_only_listed=False):
    """Eight authors a decade. From 1750, half of them list rock with jazz, and use it so elsewhere."""
    (root / "semchange.toml").write_text(
        'workers = 1\n[bins]\nstart = 1700\nend = 1799\nwidth = 50\n[corpora.tales]\npath = "texts.jsonl"\n'
        "[cleaning]\ndrop_duplicates = false\n[senses]\nslice = 10\ncurvature = 0.9\nvector_similarity = 1\n"
    )
    with (root / "texts.jsonl").open("w") as file:
        for year in range(1700, 1800, 10):
            for number in range(8):
                text = "The widow sat on a hard rock. We saw sand, rock and gravel."
                if year >= 1750 and number % 2:
                    text += "\n\nShe liked jazz, rock and opera."
                    text += " The band played loud rock on their guitars at the concert." * (
                        not is_only_listed
                    )
                name = f"{year}-{number}"
                print(
                    json.dumps(
                        {"id": name, "year": year, "author": f"Author {name}", "genre": "tale", "text": text}
                    ),
                    file=file,
                )
    return root


def edit_settings(root, old, new):
    path = root / "semchange.toml"
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def command(*arguments):
    return [sys.executable, "-m", "semchange_assets.cli", *map(str, arguments)]


def environment(root):
    return os.environ | {"SEMCHANGE_PROJECT": str(root)}


def semchange(root, *arguments, status=0):
    done = subprocess.run(command(*arguments), env=environment(root), capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr[-2000:]
    assert "Traceback" not in done.stderr
    return done


def rows(root, query):
    with open_project(root).execute(query) as result:
        return result.fetchall()


def publications(root):
    """When each step was last built."""
    records = (json.loads(path.read_bytes()) for path in Path(root).glob("data/store/*/*/record.json"))
    return {(record["stage"], record["bin"]): record["published_at"] for record in records}


def rebuilt(root, before):
    return {step for step, moment in publications(root).items() if before.get(step) != moment}


def build(root, *stages):
    """Build stages in this process, without Dagster, for tests about their contents."""
    from semchange_assets.analysis import Lineage
    from semchange_assets.cli.running import choose_steps
    from semchange_assets.engine.build import Services
    from semchange_assets.engine.workers import open_workers
    from semchange_assets.registry import load_project

    lineage = Lineage(load_project(root))
    lineage.tidy()
    with open_workers(lineage.project) as workers:
        for step in lineage.plan(choose_steps(lineage, stages, [])):
            lineage.make_fresh(step, Services(workers))
    lineage.refresh_catalog()
    return lineage


def add_large_bin(root):
    """Enough words in 1850-1899 for several shards, and so for worker processes."""
    words = " ".join(tale(1810, "filler").split()).replace(".", "").replace("death", "town").split()
    for number in range(4):
        rng = random.Random(number)
        text = "\n\n".join(f"The {' '.join(rng.choices(words, k=39))}." for _ in range(4000))
        add_text(root, f"large-{number}.txt", 1860, f"Author {number}", text)
    edit_settings(root, "workers = 1", "workers = 2")
    return root


def contents(root, tables=None):
    """Each table's row count and a hash of its rows, whatever their order."""
    with open_project(root).execute(
        "select view_name from duckdb_views where database_name = current_database() and schema_name = "
        "'main' and not internal"
    ) as catalog:
        names = [name for (name,) in catalog.fetchall() if not tables or name in tables]
        return {
            name: catalog.sql(f"select count(*), sum(hash(own)) from {name} own").fetchall() for name in names
        }
