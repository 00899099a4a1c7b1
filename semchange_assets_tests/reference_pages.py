"""Writes the manual's settings and tables pages: `python -m semchange_assets_tests.reference_pages`."""

import inspect
import json
from pathlib import Path
from typing import get_origin

from semchange_assets.engine.catalog import column_types
from semchange_assets.project.settings import Settings
from semchange_assets.project.settings_file import section_model
from semchange_assets.registry import built_in, built_in_tables, settings_model

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = "<!-- Written by `python -m semchange_assets_tests.reference_pages`. -->"


def grid(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


def settings_section(title, model):
    def default(field):
        if field.is_required():
            return "required"
        value = field.get_default()
        return "" if value in (None, {}, []) else f"`{json.dumps(value)}`"

    keys = [
        (f"`{name}`", default(field), field.description)
        for name, field in model.model_fields.items()
        if not section_model(field.annotation)
    ]
    return [f"## {title}", inspect.getdoc(model), grid(["Key", "Default", "Meaning"], keys)]


def settings_page():
    parts = ["# Settings", GENERATED, "All settings stand in the project's `semchange.toml`."]
    parts += settings_section("General", Settings)
    for name, field in settings_model(built_in()).model_fields.items():
        if model := section_model(field.annotation):
            parts += settings_section(
                f"`[{name}{'.NAME' if get_origin(field.annotation) is dict else ''}]`", model
            )
    return parts


def tables_page():
    parts = [
        "# Tables",
        GENERATED,
        "Each table is a Dagster asset and a view in `data/semchange.duckdb`. The table `notes` (stage, bin, "
        "kind, message) holds their warnings, and the reasons for empty results.",
    ]
    for table in built_in_tables():
        types = column_types(table)
        columns = [(f"`{each.name}`", types[each.name].lower(), each.description) for each in table.columns()]
        parts += [f"## `{table.table_name()}`", table.summary(), grid(["Column", "Type", "Meaning"], columns)]
    return parts


def pages():
    made = {"settings.md": settings_page(), "tables.md": tables_page()}
    return {DOCS / name: "\n\n".join(filter(None, parts)) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
