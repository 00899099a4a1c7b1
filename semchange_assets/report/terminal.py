"""Printing for people."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from semchange_assets.project.text import shorten

if TYPE_CHECKING:
    import polars as pl

MOST_FORMS = 20
PIPE_WIDTH = 10_000  # a file or a pipe gets whole lines

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def console(*, stderr: bool = False) -> Console:
    """Without markup, so that brackets and colons in a corpus's text stay as they are."""
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr, markup=False, emoji=False, highlight=False, width=None if is_terminal else PIPE_WIDTH
    )


def grid(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, heading in enumerate(headings):
        is_number = any(isinstance(row[place], int | float) for row in rows)
        table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    return table


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else plain(str(value))


def plain(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def heading(text: str) -> Text:
    return Text(f"\n{plain(text)}\n", style="bold")


def quoted(use: Mapping[str, Any]) -> str:
    source = f"{use['year']}, {use['author'] or 'anonymous'}, {shorten(use['title'], 40)}"
    return plain(f"  {source}: {use['left_context']}[{use['match']}]{use['right_context']}")


def printed_forms(forms: "pl.DataFrame") -> str:
    """Of rows with `form` and `count`."""
    counted = forms.select("form", "count").sort("count", "form", descending=[True, False])
    listed = ", ".join(f"{shorten(form, 40)} {count:,}" for form, count in counted.head(MOST_FORMS).rows())
    rest = counted[MOST_FORMS:]
    more = f", and {len(rest):,} more forms with {rest['count'].sum():,} uses" if len(rest) else ""
    return plain(f"Printed as: {listed}{more}.")


def printable(part: object) -> RenderableType:
    """Of what an analysis gives as a finding. A figure is for the report alone."""
    from semchange_assets.report.parts import Figure, Listing

    if isinstance(part, Listing):
        return Group(plain(f"\n{part.title}"), grid(part.headings, part.rows))
    if isinstance(part, Figure):
        return Group()
    return part if isinstance(part, Table | Text) else plain(str(part))
