"""The base of every table's description. Checks, Parquet types, the UI and the manual all come from it."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import starmap
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, cast, get_args, get_origin, get_type_hints

import polars as pl
from pydantic.alias_generators import to_snake

from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.text import shorten

if TYPE_CHECKING:
    import pandera.polars as pa

MOST_FAILING_ROWS = 20
_TYPES = {str: pl.String, bool: pl.Boolean, int: pl.Int64, float: pl.Float64}


@dataclass(frozen=True)
class Column:
    description: str = ""
    nullable: bool = False
    unique: bool = False
    checks: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""
    type: Any = None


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


class Table:
    """A subclass's docstring says what one row is, and its name in snake case is the table's.

    Its annotations are the columns. A static method named `check_...` gives what must hold of every row.
    It only describes a pandera schema, since importing pandera would double the time of a query.
    """

    is_mapped: ClassVar[bool] = False  # stored as one batch of Arrow, to be mapped into memory
    key: ClassVar[tuple[str, ...]] = ()  # columns that are unique together
    _described: ClassVar[Mapping[str, Column]] = {}

    def __init_subclass__(cls) -> None:
        # Off the class, so that a column may be called `summary`, `key` or the like.
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Column)}
        cls._described = {**cls._described, **own}
        for name in own:
            delattr(cls, name)

    @classmethod
    @cache
    def table_name(cls) -> str:
        return to_snake(cls.__name__)

    @classmethod
    def summary(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @classmethod
    def columns(cls) -> list[Column]:
        """None at all for a user's dbt model, which has those that its query gives."""
        return _columns(cast(Any, cls))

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
        from pandera.errors import SchemaErrors

        if not (types := cls.polars_schema()):
            return frame
        frame = frame.select(types.names()).cast(types)
        # Checks see bytes as hexadecimal digits, since pandera cannot print a failing row that has any.
        printable = frame.with_columns(pl.col(pl.Binary).bin.encode("hex"))
        try:
            _pandera_schema(cast(Any, cls)).validate(printable, lazy=True)
        except SchemaErrors as errors:
            cases = errors.failure_cases
            raise CheckFailed(cls.table_name(), "pandera", len(cases), _failing_rows(frame, cases)) from None
        return frame


def column(description: str, *, nullable: bool = False, unique: bool = False, **checks: Any) -> Any:
    """`checks` are pandera's, such as `ge=0` or `isin=[...]`."""
    return Column(description, nullable, unique, checks)


@cache
def _columns(table: Any) -> list[Column]:
    columns = []
    for name, kind in get_type_hints(table, include_extras=True).items():
        if get_origin(kind) is Annotated:
            kind = get_args(kind)[0](*get_args(kind)[1:])
        if get_origin(kind) is not ClassVar:
            own = table._described.get(name, Column())
            kind = _TYPES.get(kind, kind)
            columns.append(replace(own, name=name, type=kind() if isinstance(kind, type) else kind))
    return columns


@cache
def _pandera_schema(table: Any) -> "pa.DataFrameSchema":
    import pandera.polars as pa

    def check_of(name: str, value: Any) -> pa.Check:
        make = getattr(pa.Check, name)
        return make(**value) if isinstance(value, dict) else make(value)

    def row_check(name: str) -> pa.Check:
        holds = getattr(table, name)()
        return pa.Check(lambda data: data.lazyframe.select(holds), name=name.removeprefix("check_"))

    columns = {
        each.name: pa.Column(
            pl.String if each.type == pl.Binary else each.type,
            list(starmap(check_of, each.checks.items())),
            nullable=each.nullable,
            unique=each.unique,
        )
        for each in table.columns()
    }
    checks = [row_check(name) for name in dir(table) if name.startswith("check_")]
    return pa.DataFrameSchema(columns, checks=checks, unique=list(table.key) or None)


def _failing_rows(frame: pl.DataFrame, cases: pl.DataFrame) -> list[dict[str, str]]:
    rows = []
    for case in cases.head(MOST_FAILING_ROWS).iter_rows(named=True):
        values = {"value": case["failure_case"]}
        if case["index"] is not None:
            values = frame.row(case["index"], named=True)
        failed = {"failed": f"{case['column']}: {case['check']}"}
        rows.append(failed | {name: shorten(value) for name, value in values.items()})
    return rows
