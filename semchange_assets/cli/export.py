"""`semchange export`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import polars as pl

from semchange_assets.analysis import Lineage, Project
from semchange_assets.cli.running import stages_named
from semchange_assets.engine.exports import fill_sheet, new_workbook, write_csv
from semchange_assets.engine.scan import scan_files
from semchange_assets.foundation.corpus_files import keep_out_of_corpora
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.project.durable import remove_unfinished, replacing
from semchange_assets.project.errors import SettingsError

TABLES, VECTORS = (".csv", ".xlsx", ".parquet"), (".txt", ".vec", ".bin")
EXCEL_ROWS = 2**20 - 1


def export_table(project: Project, name: str, file: Path, force: bool) -> None:
    lineage, ending = Lineage(project), file.suffix.lower()
    study, _, own_name = name.rpartition("/")
    (table,) = (each for each in stages_named(lineage, name)[0].makes if each.table_name() == own_name)
    if ending not in (endings := TABLES + VECTORS if table is Embeddings else TABLES):
        raise SettingsError(f"The file's name must end in one of {', '.join(endings)}.")
    if file.exists() and not force:
        raise SettingsError(f"{file} is already there, and was left as it is. --force replaces it.")
    files = lineage.published(table, study=study)
    count, names = files(table).select(pl.len()).collect().item(), files(table).collect_schema().names()
    if ending == ".xlsx" and count > EXCEL_ROWS:
        raise SettingsError(
            f"{name} has {count:,} rows, more than an Excel sheet holds. Use .csv or .parquet."
        )

    def rows() -> Iterator[tuple[Any, ...]]:
        for path in files.paths[table]:
            yield from scan_files([path], table).collect().iter_rows()

    remove_unfinished(file.parent, file.name)
    with replacing(file) as staging:
        if ending == ".parquet":
            files(table).sink_parquet(staging)
        elif ending == ".csv":
            with staging.open("w", encoding="utf-8-sig", newline="") as stream:  # Excel needs the mark
                write_csv(stream, names, rows())
        elif ending == ".xlsx":
            with new_workbook(staging) as workbook:
                fill_sheet(
                    workbook.add_worksheet(own_name), names, rows(), workbook.add_format({"bold": True})
                )
        else:
            from semchange_assets.vectors.space import from_table

            vectors = from_table(files(table).collect())
            for row in range(count):  # gensim writes them in order of this
                vectors.set_vecattr(row, "count", count - row)
            vectors.save_word2vec_format(str(staging), binary=ending == ".bin")
    keep_out_of_corpora(project, file)
    click.echo(f"Wrote {count:,} rows to {file}.", err=True)
