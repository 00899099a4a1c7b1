"""`semchange gloss`."""

from pathlib import Path

import click
import polars as pl

from semchange_assets.analyses.senses.gloss_page import gloss_words, mark_passages, nouns_of
from semchange_assets.analyses.senses.lookup import look_up_senses
from semchange_assets.corpus.readers.entry import ReadOptions
from semchange_assets.corpus.reading import read_file
from semchange_assets.engine.lineage import Lineage
from semchange_assets.foundation.corpus_files import keep_out_of_corpora
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tagger_choice import tagger_choice
from semchange_assets.project.durable import replace_file
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.report.pages import render
from semchange_assets.tagging.annotate import tag_passages


def write_gloss(project: Project, file: Path, year: int, output: Path | None) -> None:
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
    nouns = nouns_of(pl.concat(tag_passages(numbered, tagger_choice(project))))
    senses = look_up_senses(lineage, set(nouns["word"]))
    entries = gloss_words(senses, year, project.settings.unquoted_corpora())
    page = render(
        "analyses/senses/templates/gloss.html",
        title=texts[0].title or file.name,
        year=year,
        language=project.settings.language,
        passages=mark_passages(passages, nouns.filter(pl.col("word").is_in(list(entries)))),
        entries=entries,
        numbers={word: number for number, word in enumerate(entries)},
    )
    output = output or project.data / "gloss" / f"{file.stem}-{year}.html"
    replace_file(output, page)
    keep_out_of_corpora(project, output)
    click.echo(f"{len(entries):,} noun(s) marked.", err=True)
    click.echo(output)
