"""What the UI shows about a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg
import polars as pl

from semchange_assets.pipeline.build import scan_files
from semchange_assets.report.previews import main_images
from semchange_assets.warehouse.records import Record
from semchange_assets.warehouse.store import Store
from semchange_assets.warehouse.table import Table, shorten
from semchange_assets.warehouse.tables.report import Report

PREVIEW_ROWS = 8


def column_schema(table: type[Table]) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name, str(column.type), column.description, dg.TableColumnConstraints(column.nullable)
            )
            for column in table.columns()
        ]
    )


def as_table(rows: Sequence[Mapping[str, object]]) -> dg.TableMetadataValue:
    """A table, not Markdown, so that the corpus's text stays text."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return dg.MetadataValue.table(
        [dg.TableRecord({name: shorten(row.get(name)) for name in names}) for row in rows],
        dg.TableSchema([dg.TableColumn(name) for name in names]),
    )


def materialization_metadata(store: Store, record: Record, table: type[Table], built: bool) -> dict[str, Any]:
    name = table.table_name()
    rows = record.rows(name)
    metadata: dict[str, Any] = {
        "description": table.summary(),
        "dagster/column_schema": column_schema(table),
        "dagster/row_count": rows,
        "work": "built" if built else "none: it was already up to date",
        "seconds to build": round(record.seconds, 1),
        "peak memory (MB)": record.peak_megabytes,
    }
    if rows:
        first = scan_files(store.files(record, name)[:1], table).head(PREVIEW_ROWS).collect()
        metadata["preview"] = as_table(first.to_dicts())

    def scan(other: type[Table]) -> pl.LazyFrame:
        return scan_files(store.files(record, other.table_name()), other)

    if rows and (images := main_images(table, scan)):
        metadata["figure"] = dg.MetadataValue.md(
            "\n\n".join(f"![figure](data:image/png;base64,{each})" for each in images)
        )
    if table is Report:
        metadata["open"] = dg.MetadataValue.path(store.data / "report" / "index.html")
    if record.notes:
        metadata["notes"] = dg.MetadataValue.text(" ".join(record.notes))
    return metadata
