"""The base of every table's description. Checks, Parquet types, the UI and the manual all come from it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaErrors
from pydantic.alias_generators import to_snake

from semchange_assets.project.errors import SemchangeError

MOST_FAILING_ROWS = 20


@dataclass(frozen=True)
class Column:
    name: str
    type: pl.DataType
    nullable: bool
    description: str


class CheckFailed(SemchangeError):
    def __init__(self, table: str, check: str, failures: int, rows: list[dict[str, str]]) -> None:
        super().__init__(table, check, failures, rows)  # so that it can be sent back from a worker
        self.table, self.check, self.failures, self.rows = table, check, failures, rows

    def __str__(self) -> str:
        example = f" For example: {self.rows[0]}" if self.rows else ""
        return (
            f"{self.table} failed its check {self.check} {self.failures:,} time(s), so nothing was "
            f"published.{example}"
        )


class Table(pa.DataFrameModel):
    """A subclass's docstring says what one row is, and its name in snake case is the table's."""

    @classmethod
    def table_name(cls) -> str:
        return to_snake(cls.__name__)

    @classmethod
    def summary(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @classmethod
    def columns(cls) -> list[Column]:
        return [
            Column(name, column.dtype.type, column.nullable, column.description or "")
            for name, column in cls.to_schema().columns.items()
        ]

    @classmethod
    def polars_schema(cls) -> pl.Schema:
        return pl.Schema({column.name: column.type for column in cls.columns()})

    @classmethod
    def frame(cls, rows: Any = None) -> pl.DataFrame:
        """A typed frame of the given dictionaries, or an empty one."""
        return pl.DataFrame(rows or None, schema=cls.polars_schema())

    @classmethod
    def checked(cls, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame in this table's columns and types, if it passes every check."""
        types = cls.polars_schema()
        frame = frame.select(types.names()).cast(types)
        try:
            cls.validate(frame, lazy=True)
        except SchemaErrors as errors:
            cases = errors.failure_cases
            raise CheckFailed(cls.table_name(), "pandera", len(cases), _failing_rows(frame, cases)) from None
        return frame


Scan = Callable[[type[Table]], pl.LazyFrame]  # gives a table's rows


def column(description: str, **checks: Any) -> Any:
    return pa.Field(description=description, **checks)


def shorten(value: object, most: int = 120) -> str:
    text = "" if value is None else str(value)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _failing_rows(frame: pl.DataFrame, cases: pl.DataFrame) -> list[dict[str, str]]:
    rows = []
    for case in cases.head(MOST_FAILING_ROWS).iter_rows(named=True):
        values = {"value": case["failure_case"]}
        if case["index"] is not None:
            values = frame.row(case["index"], named=True)
        failed = {"failed": f"{case['column']}: {case['check']}"}
        rows.append(failed | {name: shorten(value) for name, value in values.items()})
    return rows
