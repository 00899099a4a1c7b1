"""After any change, the rebuilt tables are those of a fresh build."""

import re
import shutil
from pathlib import Path

import pytest

from semchange_assets.analysis import Lineage
from semchange_assets.registry import built_in_tables, load_project
from semchange_assets_tests.small_project import (
    SETTINGS,
    add_text,
    build,
    contents,
    edit_settings,
    rows,
    tale,
    write_project,
)


def setting(old, new):
    return lambda root: edit_settings(root, old, new)


def file(name, text):
    return lambda root: (root / name).write_text(text, encoding="utf-8")


def correction(root):
    ((hit,),) = rows(root, "select min(attestation_id) from attestations where status = 'kept'")
    (root / "to_death.review.csv").write_text(f"attestation_id,corrected_collocate,exclude\n{hit},bore,\n")


def metadata(root):
    table = root / "texts.csv"
    table.write_text(
        table.read_text().replace("1760,Author A", "1812,Author Z").replace("fiction", "essay", 3)
    )


def vectors(scale):
    words = ["stab", "burn", "starve", "stone", "whip", "bore", "good", "bad", "rock", "sand"]
    return file(
        "v.txt", "".join(f"{word} {1 + at % 3} {at**scale} {7 - at}\n" for at, word in enumerate(words))
    )


HITS = "year,author,left,match,right\n1710,A,he was bored,to death,.\n"
STUDY = "draws = 25"
CHANGES = {
    "a new text": [lambda root: add_text(root, "new.txt", 1765, "Author F", tale(1760, "new"))],
    "an edited text": [file("texts/1710-0.txt", tale(1810, "edited"))],
    "a deleted text": [lambda root: (root / "texts/1760-1.txt").unlink()],
    "metadata": [metadata],
    "a correction": [correction],
    "the seed": [setting("workers = 1", "workers = 1\nseed = 2")],
    "the bins": [setting("end = 1899", "end = 1859")],
    "a corpus's setting": [
        file("more.jsonl", '{"year": 1720, "text": "We starved him to death."}'),
        setting("[vectors]", '[corpora.more]\npath = "more.jsonl"\n[vectors]'),
    ],
    "an unstudied corpus": [setting('"more.jsonl"', '"more.jsonl"\nstudied = false')],
    "cleaning": [
        lambda root: add_text(root, "copy.txt", 1766, "Author G", tale(1760, "new")),
        setting("[vectors]", "[cleaning]\ndrop_duplicates = false\n[vectors]"),
    ],
    "spellings": [
        file("s.csv", "form,norm\nmort,town\n"),
        setting("[vectors]", '[tagger]\nspellings = "s.csv"\n[vectors]'),
    ],
    "the search": [setting('phrase = "to death"', 'phrase = "to mort"')],
    "a spelling that only the phrase has": [file("s.csv", "form,norm\nmort,death\n")],
    "the vectors' settings": [setting("dimensions = 16", "dimensions = 8")],
    "anchors": [setting("[vectors]", '[sentiment]\npositive = ["happy"]\nnegative = ["cruel"]\n[vectors]')],
    "sampling": [setting(STUDY, f"{STUDY}\nmax_hits = 20\neven_bins = true")],
    "the bootstrap": [setting("replicates = 30", "replicates = 20")],
    "the posteriors": [setting("posterior_draws = 200", "posterior_draws = 100")],
    "senses": [setting("slice = 50", "slice = 100\nvector_similarity = 1")],
    "a vectors file": [vectors(1), setting("[vectors]", '[vectors]\nfile = "v.txt"')],
    "its content": [vectors(2)],
    "a concordance": [
        file("h.csv", HITS),
        setting("[senses]", '[constructions.c]\nhits = "h.csv"\ncollocate = "VERB"\n[senses]'),
    ],
    "its lines": [file("h.csv", HITS.replace("bored", "teased"))],
}


def tables(root, with_posteriors):
    names = [table.table_name() for table in built_in_tables()[:-2]]  # the report only shows the others
    if not with_posteriors:  # which take most of the time
        names = [name for name in names if not name.startswith(("posterior", "model"))]
    lineage = Lineage(load_project(root))
    build(root, *(key for key, stage in lineage.graph.stages.items() if stage.makes[0].table_name() in names))
    return contents(root, names)


@pytest.mark.slow
def test_each_kind_of_change_in_turn(tmp_path):
    root = write_project(tmp_path / "kept", re.sub(r"(?s)\[constructions.unheard.*?\n\n", "", SETTINGS))
    before = tables(root, False)
    for name, edits in CHANGES.items():
        for edit in edits:
            edit(root)
        fresh = Path(shutil.copytree(root, tmp_path / name, ignore=shutil.ignore_patterns("store")))
        with_posteriors = name in ("the bootstrap", "the posteriors")
        after = tables(root, with_posteriors)
        assert after == tables(fresh, with_posteriors), name
        assert any(after[table] != before[table] for table in after.keys() & before) or name == "spellings", (
            name
        )
        before = after
