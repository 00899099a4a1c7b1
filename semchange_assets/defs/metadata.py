"""What the UI shows about a table."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from semchange_assets.analysis import Lineage, Project
from semchange_assets.engine.records import Record
from semchange_assets.engine.scan import Scan, scan_files
from semchange_assets.engine.table import Table
from semchange_assets.project.text import shorten
from semchange_assets.report.tables import Report

PREVIEW_ROWS, MOST_FIGURES = 8, 4
_MARKDOWN = re.compile(r"[<\[\]*\\]")


def as_markdown(text: str) -> str:
    """A warning may quote an author or a title."""
    return _MARKDOWN.sub(r"\\\g<0>", text)


def column_schema(table: type[Table]) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name, str(column.type), column.description, dg.TableColumnConstraints(column.nullable)
            )
            for column in table.columns()
        ]
    )


def as_table(rows: Sequence[Mapping[str, object]], longest: int = 120) -> dg.TableMetadataValue:
    """A table, not Markdown, so that the corpus's text stays text."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    return dg.MetadataValue.table(
        [dg.TableRecord({name: shorten(row.get(name), longest) for name in names}) for row in rows],
        dg.TableSchema([dg.TableColumn(name) for name in names]),
    )


def materialization_metadata(
    lineage: Lineage, record: Record, table: type[Table], built: bool
) -> dict[str, Any]:
    name, store = table.table_name(), lineage.store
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
        if not table.columns():
            metadata["dagster/column_schema"] = dg.TableSchema(
                [dg.TableColumn(name, str(kind)) for name, kind in first.schema.items()]
            )
        metadata["preview"] = as_table(first.to_dicts())

    made = lineage.graph.stages[record.stage].makes
    scan = Scan({each: store.files(record, each.table_name()) for each in made})
    if rows and (images := _images(lineage.project, table, scan)):
        metadata["figure"] = dg.MetadataValue.md(
            "\n\n".join(f"![figure](data:image/png;base64,{each})" for each in images)
        )
    if table is Report:
        metadata["open"] = dg.MetadataValue.path(store.data / "report" / "index.html")
    if record.notes:
        metadata["notes"] = dg.MetadataValue.text(" ".join(record.notes))
    return metadata


def _images(project: Project, table: type[Table], scan: Scan) -> list[str]:
    """As PNG in base 64."""
    kinds = (kind for kind in project.kinds if table in kind.tables)
    figures = [figure for kind in kinds for figure in kind.previews(table, scan) if len(figure.rows)]
    return [b64encode(figure.png()).decode() for figure in figures[:MOST_FIGURES]]
