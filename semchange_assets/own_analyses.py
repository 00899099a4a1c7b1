"""Loading the modules under `analyses`. One that is at fault costs nothing but itself."""

import inspect
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Self

from semchange_assets.analysis import RESERVED, Analysis, Project
from semchange_assets.engine.own_code import OwnModule, describe_fault, import_module
from semchange_assets.engine.table import Table
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.settings import Settings


def analyses_in(module: ModuleType) -> list[type[Analysis]]:
    """Those that it defines, or a package's own modules do."""
    return [
        kind
        for kind in dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
        if issubclass(kind, Analysis) and f"{kind.__module__}.".startswith(f"{module.__name__}.")
    ]


def load_analyses(
    module: OwnModule, project_with: Callable[[Sequence[type[Analysis]]], Project]
) -> list[type[Analysis]]:
    """Its analyses, once they have been tried in the project; or else one that says what is wrong."""
    before, fault = project_with([]), module.fault
    tables = {table.table_name(): table for table in before.tables()}
    if not fault:
        try:
            kinds = analyses_in(import_module(module))
            for kind in kinds:
                kind.module = module
            fault = _misnamed(module, kinds, before) or _misconnected(project_with(kinds), kinds, tables)
            if not fault:
                return kinds
        except SettingsError:
            raise
        except (Exception, SystemExit) as error:
            fault = describe_fault(error, module.files) or f"{module.name}: {type(error).__name__}: {error}"
    section = re.sub(r"\W", "_", module.name, flags=re.ASCII)
    return [type("Broken", (_Broken,), {"section": section, "module": replace(module, fault=fault)})]


def _place(kind: type[Analysis]) -> str:
    return f"{Path(inspect.getfile(kind)).name}, line {inspect.getsourcelines(kind)[1]}"


def _misnamed(module: OwnModule, kinds: Sequence[type[Analysis]], project: Project) -> str | None:
    if not kinds:
        return f"{module.name} defines no subclass of Analysis."
    taken = {*type(project.settings).model_fields, *RESERVED, "corpus", "models"}
    for kind in kinds:
        section = getattr(kind, "section", "")
        if not re.fullmatch("[a-z][a-z0-9_]*", section) or section in taken or hasattr(Settings, section):
            return f'{_place(kind)}: {kind.__name__} needs a name of its own, as in section = "my_analysis".'
        taken.add(section)
    return None


def _misconnected(
    project: Project, kinds: Sequence[type[Analysis]], tables: dict[str, type[Table]]
) -> str | None:
    theirs = set(tables.values())
    for analysis in (each for each in project.analyses if type(each) in kinds):
        place, made = _place(type(analysis)), set[str]()
        analysis.shows()
        for stage in analysis.own_stages:
            json.dumps(dict(stage.settings))
            for table in stage.reads:
                if tables.get(table.table_name()) is not table:
                    return f"{place}: a stage reads {table.table_name()}, which no earlier stage makes."
            for table in stage.makes:
                name = table.table_name()
                if (
                    tables.setdefault(name, table) is not table
                    or table in theirs
                    or name in (*RESERVED, *made)
                ):
                    return f"{place}: there is already a table {name}. Rename yours."
                made.add(name)
    return None


class _Broken(Analysis[None]):
    @classmethod
    def configured(cls, project: Project) -> list[Self]:
        return [cls(project, cls.section, None)]

    def is_reported(self) -> bool:
        return True

    def needs_corpus(self) -> bool:
        return False
