"""`semchange gloss`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import polars as pl

from semchange_assets.analysis import Lineage, Project
from semchange_assets.corpus.readers.entry import ReadOptions
from semchange_assets.corpus.reading import read_file
from semchange_assets.foundation.corpus_files import keep_out_of_corpora
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tagger_choice import tagger_choice
from semchange_assets.project.durable import replace_file
from semchange_assets.project.errors import SettingsError
from semchange_assets.report.pages import render
from semchange_assets.tagging.annotate import tag_passages


def write_gloss(
    project: Project, file: Path, year: int, output: Path | None, asked: Sequence[str] = ()
) -> None:
    if output and output.exists():
        raise SettingsError(f"{output} is already there, and was left as it is. Name a new file.")
    lineage = Lineage(project)
    years = (
        lineage.published(Documents)(Documents)
        .filter(status="kept", studied=True)
        .collect()["year"]
        .to_list()
    )
    if years and not project.bins[0].first <= year <= project.bins[-1].last:
        raise SettingsError(
            f"The corpus runs from {min(years)} to {max(years)}, so it cannot speak for {year}."
        )
    texts = list(read_file(file, file.name, ReadOptions()))
    for text in texts:
        if text.problem:
            raise SettingsError(f"{file} cannot be read: {text.problem}.")
    passages = [passage for text in texts for passage in text.passages]
    if not passages:
        raise SettingsError(f"{file} holds no text.")
    numbered = pl.DataFrame({"doc_id": "text", "passage": range(len(passages)), "text": passages})
    places = _places(pl.concat(tag_passages(numbered, tagger_choice(project))))
    words = {*places["lemma"], *places["entry"]}
    found = [gloss for each in project.analyses for gloss in each.glosses(lineage, words, year, asked)]
    entries = {
        entry: own
        for lemma, entry in places.select("lemma", "entry").unique(maintain_order=True).rows()
        if (own := [gloss for gloss in found if gloss.word in (lemma, entry)])
    }
    page = render(
        "report/templates/gloss.html",
        title=texts[0].title or file.name,
        year=year,
        language=project.settings.language,
        passages=_mark_passages(passages, places.filter(pl.col("entry").is_in(list(entries))).drop("lemma")),
        entries=entries,
        numbers={word: number for number, word in enumerate(entries)},
    )
    output = output or project.data / "gloss" / f"{file.stem}-{year}.html"
    replace_file(output, page)
    keep_out_of_corpora(project, output)
    click.echo(f"{len(entries):,} word(s) marked.", err=True)
    click.echo(output)


def _places(tokens: pl.DataFrame) -> pl.DataFrame:
    """Each word, and each pair of nouns too, with its `passage`, `start` and `end`."""
    is_noun = pl.col("pos") == "NOUN"
    pair = pl.concat_str(pl.col("norm").shift(), "lemma", separator=" ")
    is_pair = is_noun & is_noun.shift() & (pl.col("passage").diff() == 0)
    pairs = tokens.select("passage", pl.col("start").shift(), "end", "pos", lemma=pl.when(is_pair).then(pair))
    words = pl.concat([pairs.drop_nulls(), tokens.filter(pl.col("pos") != "PROPN").select(pairs.columns)])
    return words.with_columns(entry=pl.format("{}/{}", "lemma", "pos")).drop("pos")


def _mark_passages(passages: Sequence[str], marked: pl.DataFrame) -> Iterator[list[tuple[str, str | None]]]:
    """Each passage as stretches of text, each with the word that it is, if it is marked."""
    by_passage = marked.sort("start", -pl.col("end")).rows_by_key("passage")
    for number, text in enumerate(passages):
        stretches: list[tuple[str, str | None]] = []
        done = 0
        for start, end, word in by_passage.get(number, []):
            if start >= done:
                stretches += [(text[done:start], None), (text[start:end], word)]
                done = end
        yield [*stretches, (text[done:], None)]
