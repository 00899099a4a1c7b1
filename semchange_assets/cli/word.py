"""`semchange word`."""

from collections.abc import Iterator

import polars as pl
from rich.console import RenderableType

from semchange_assets.analysis import Analysis, Lineage, Project
from semchange_assets.engine.own_code import blamed_on
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.questions import word_profile
from semchange_assets.foundation.quoting import quote
from semchange_assets.foundation.stored_index import keep_mapped
from semchange_assets.project.word_classes import UNIVERSAL_POS
from semchange_assets.report.terminal import console, grid, heading, plain, printable, printed_forms, quoted
from semchange_assets.search.sketch import RELATIONS, Sketch

MOST_COMPANIONS = 5


def print_word(project: Project, word: str, everything: bool) -> None:
    keep_mapped()
    lineage, pos = Lineage(project), ""
    if word.rpartition("/")[2].upper() in UNIVERSAL_POS and "/" in word:
        word, _, pos = word.rpartition("/")
    profile, out = word_profile(lineage, word)._replace(everything=everything, pos=pos.upper()), console()
    word, sketch = profile.word, profile.sketch
    if sketch.uses.is_empty():
        hint = f" It is a form of {' and '.join(sketch.lemmas[:3])}." if sketch.lemmas else ""
        out.print(
            plain(f"The lemma '{word}' does not occur in the studied texts, so it has no senses.{hint}")
        )
        return

    def print_analyses(leading: bool) -> None:
        for analysis in (each for each in project.analyses if each.leads_a_word == leading):
            with blamed_on(project.own_code()):
                for part in analysis.about_word(lineage, profile):
                    out.print(printable(part))

    print_analyses(leading=True)
    for part in _profile(word, sketch, profile.scan, profile.texts):
        out.print(part)
    print_analyses(leading=False)
    for kind in project.kinds:
        if kind.about_word is not Analysis.about_word and not kind.configured(project):
            out.print(
                f"\nFor more on a word, add [{kind.section}] to semchange.toml, and use `semchange run`."
            )


def _profile(word: str, sketch: Sketch, files: Scan, texts: pl.DataFrame) -> Iterator[RenderableType]:
    classes = ", ".join(
        f"{count:,} {pos}" for pos, count in sketch.uses["pos"].value_counts(sort=True).rows()
    )
    yield heading(f"{word}: {len(sketch.uses):,} uses ({classes})")
    yield printed_forms(sketch.uses["form"].value_counts())
    by_bin = sketch.by_bin.with_columns(pl.col("per_million").round(1), pl.col("dispersion").round(2))
    yield grid(
        ["bin", "uses", "per million", "texts", "authors", "dispersion (DP; 0 is even)"], by_bin.rows()
    )
    is_name = pl.col("pos") == "PROPN"  # Nice is no attestation of nice, unless the word is mostly a name
    uses = sketch.uses.filter(~is_name | (is_name.mean() > 0.5))
    earliest = uses.join(texts.select("doc_id", "year"), on="doc_id").sort("year", "doc_id", "position")
    yield "\nEarliest attestation:"
    yield quoted(quote(files, earliest.head(1)).row(0, named=True))

    def typical(bin: str, relation: str) -> str:
        top = sketch.company.filter(bin=bin, relation=relation).head(MOST_COMPANIONS)
        return ", ".join(f"{shown} {score:.1f}" for shown, score in top.select("shown", "log_dice").rows())

    yield heading("Typical company, by log-Dice")
    rows = [
        [bin, *(typical(bin, name) for name in RELATIONS)] for bin in sketch.company["bin"].unique().sort()
    ]
    yield (
        grid(["bin", "modifiers", "compounds", f"{word} of …"], rows)
        if rows
        else "None occurs twice in a bin."
    )
