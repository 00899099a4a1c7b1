"""A project's `models/*.sql`. Each is a dbt project of its own, so that a broken one costs no other.

So are the tests of each table that is no model of the user's.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple, Self

from semchange_assets.analysis import RESERVED, Analysis, Project
from semchange_assets.engine.dbt import FILES, MODELS, DbtProject, DbtStage, build_models
from semchange_assets.engine.stage import Stage, refusal
from semchange_assets.engine.table import Table
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.setting_types import LONGEST_NAME
from semchange_assets.project.text import choices

_READ = re.compile(r"""\b(?:ref|source)\(\s*(?:['"]semchange['"]\s*,\s*)?['"](\w+)['"]""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_NO_TABLE = "other"  # stands for the table of a test that names none

Files = Mapping[str, str]
Tables = Mapping[str, type[Table]]


class OwnModels(Analysis[None]):
    section = "models"

    @classmethod
    def configured(cls, project: Project) -> list[Self]:
        patterns = ("models/**/[!.]*.sql", "models/**/[!.]*.y*ml", "tests/**/[!.]*.sql")
        is_used = any(any(project.root.glob(each)) for each in patterns)
        return [cls(project, cls.section, None)] if is_used else []

    def own_files(self) -> Sequence[str]:
        return [path.relative_to(self.project.root).as_posix() for path in self._paths()]

    def _paths(self) -> list[Path]:
        found = (
            path
            for folder in ("models", "tests", "macros")
            for path in self.project.root.glob(f"{folder}/**/[!.]*")
        )
        return sorted(path for path in found if path.suffix in (".sql", ".yml", ".yaml") and path.is_file())

    def stages(self) -> Iterator[Stage]:
        from semchange_assets.corpus.decoding import decode

        earlier = (each for each in self.project.analyses if each.section not in ("models", "report"))
        tables = {table.table_name(): table for kind in self.project.kinds for table in kind.tables}
        tables |= {
            table.table_name(): table
            for each in earlier
            for stage in each.own_stages
            for table in stage.makes
        }
        tables = {name: table for name, table in tables.items() if name not in RESERVED}
        files = {
            name: decode(path.read_bytes()).text.replace("\r\n", "\n")
            for name, path in zip(self.own_files(), self._paths(), strict=True)
        }
        paths = [file for file in files if file.startswith("models/") and file.endswith(".sql")]
        order = {
            file: [other for other in paths if Path(other).stem in _read_by(files[file])] for file in paths
        }
        with suppress(CycleError):  # in which case one reads a table that is not yet there, and says so
            paths = list(TopologicalSorter(order).static_order())
        models = [Path(file).stem for file in paths]
        described, fault = _described(files, models, tables)
        tests = {
            file: _tested(sql, models)
            for file, sql in files.items()
            if file.startswith("tests/") and file.endswith(".sql") and not file.startswith("tests/generic/")
        }
        shared = {
            file: sql
            for file, sql in files.items()
            if file.startswith(("macros/", "tests/generic/")) and file.endswith(".sql")
        }

        def own_of(kind: str, name: str) -> dict[str, str]:
            own = {file: files[file] for file in tests if tests[file] == (kind, name)}
            keys = [(kind, name), *(("data_tests", Path(file).stem) for file in own)]
            return shared | own | _as_yaml([each for each in described if each[:2] in keys])

        for file, name in zip(paths, models, strict=True):
            said = (each.entry.get("description") for each in described if each[:2] == ("models", name))
            summary = str(next(said, None) or f"A row of {file}.")
            stage = self._stage(file, {file: files[file], **own_of("models", name)}, tables, summary, fault)
            tables[stage.key] = stage.makes[0]
            yield stage
        tested = {
            name for kind, name in (*tests.values(), *(each[:2] for each in described)) if kind == "sources"
        }
        for name in sorted(tested | ({_NO_TABLE} if fault and not paths else set())):
            counted = f"{{{{ source('semchange', '{name}') }}}}" if name in tables else "range(0)"
            file = f"models/semchange/{name}_tests.sql"
            own = {file: f"select count(*) as rows_tested from {counted}", **own_of("sources", name)}
            summary = f"The number of rows of {name}, once they have passed your tests."
            yield self._stage(file, own, tables, summary, fault)

    def _stage(self, file: str, files: Files, tables: Tables, summary: str, fault: str | None) -> Stage:
        """The model in that file, with its tests and macros."""
        name = Path(file).stem
        read = {each: path for path in reversed([*files]) for each in _read_by(files[path]) - {name}}
        if not _NAME.fullmatch(name) or name.lower() in (*map(str.lower, tables), *RESERVED):
            fault = f"{_shown(file)} needs a name that no other table has, of letters, digits and _."
            name = re.sub(r"\W", "_", file, flags=re.ASCII)[-LONGEST_NAME:]
        elif len(name) > LONGEST_NAME + len("_tests"):
            fault, name = f"{_shown(file)} needs a shorter name.", f"{name[:LONGEST_NAME]}_"
        for unknown in sorted(read.keys() - tables.keys()):
            path = read[unknown]
            line = files[path].partition(unknown)[0].count("\n") + 1
            place = f"{path}, line {line}" if path.endswith(".sql") else path
            fault = fault or f"{place}: there is no table {unknown} before it. {choices(unknown, tables)}"
        made = type(name, (Table,), {"__doc__": summary, "table_name": classmethod(lambda cls: name)})
        if fault:
            return Stage(makes=(made,), build=build_models, sources={MODELS: refusal(fault)})
        # By `ref`, a test waits for the model.
        itself = rf"""\bsource\(\s*['"]semchange['"]\s*,\s*['"]{name}['"]\s*\)"""
        own = {path: re.sub(itself, f"ref('{name}')", text) for path, text in files.items()}
        declared = [
            table["name"]
            for path in own
            if not path.endswith(".sql")
            for source in json.loads(own[path]).get("sources", [])
            for table in source["tables"]
        ]
        # A model of that name lets `ref` find each table that it reads. They are never built.
        own |= {f"models/semchange/{each}.sql": "select 1" for each in read}
        sources = [_source({"name": each} for each in sorted(read.keys() - declared))]
        own["models/semchange_sources.yml"] = json.dumps({"sources": sources})
        dbt = DbtProject(own, self.project, is_plain=False)
        return DbtStage(
            makes=(made,),
            reads=tuple(tables[each] for each in sorted(read)),
            build=build_models,
            sources={MODELS: dbt.observe, FILES: dbt.observe_files},
            dbt=dbt,
        )


def _shown(file: str) -> str:
    return file.replace("models/semchange/", "models/")


def _read_by(text: str) -> set[str]:
    return set(_READ.findall(re.sub(r"\{#.*?#\}", "", text.replace('\\"', '"'), flags=re.DOTALL)))


def _tested(sql: str, models: Sequence[str]) -> tuple[str, str]:
    """What a test goes with: the last model that it reads, or else one of its tables."""
    read = _read_by(sql)
    own = [model for model in models if model in read]
    return ("models", own[-1]) if own else ("sources", min(read, default=_NO_TABLE))


class _Entry(NamedTuple):
    """A part of a YAML file."""

    about: str  # models, sources or data_tests
    name: str
    file: str
    heading: str
    entry: dict[str, Any]


def _source(tables: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {"name": "semchange", "schema": "main", "tables": list(tables)}


def _as_yaml(entries: Sequence[_Entry]) -> dict[str, str]:
    """Under their files' names, which dbt's messages give."""
    files: dict[str, dict[str, list[Any]]] = {}
    for _, _, file, heading, entry in entries:
        listed = files.setdefault(file, {}).setdefault(heading, [])
        listed.append(_source([entry]) if heading == "sources" else entry)
    return {file: json.dumps(said, default=str, ensure_ascii=False) for file, said in files.items()}


def _described(files: Files, models: Sequence[str], tables: Tables) -> tuple[list[_Entry], str | None]:
    """What the YAML files say, or else what is wrong with one."""
    import yaml

    entries: list[_Entry] = []
    for file in (each for each in files if not each.endswith(".sql") and not each.startswith("macros/")):
        try:
            entries += _entries(file, yaml.safe_load(files[file]) or {}, models, tables)
        except SettingsError as error:
            return [], str(error)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            return [], f"{file}, line {line}: it is not valid YAML: {error.problem}."
        except (yaml.YAMLError, AttributeError, KeyError, TypeError):
            return [], f"{file} should have `models:` or `sources:`, and under it a `- name:` for each."
    return entries, None


def _entries(file: str, written: Any, models: Sequence[str], tables: Tables) -> Iterator[_Entry]:
    """It refuses whatever would leave a test unrun."""

    def known(name: object, kind: str, names: Sequence[str]) -> str:
        if name not in names:
            raise SettingsError(f"{file} describes {name}, which is no {kind}. {choices(str(name), names)}")
        return str(name)

    for entry in written.get("models") or []:
        is_ours = entry["name"] in tables and entry["name"] not in models
        about, name = (
            ("sources", entry["name"]) if is_ours else ("models", known(entry["name"], "model", models))
        )
        yield _Entry(about, name, file, about, entry)
    for entry in written.get("unit_tests") or []:
        yield _Entry("models", known(entry["model"], "model", models), file, "unit_tests", entry)
    for entry in written.get("data_tests") or []:
        yield _Entry("data_tests", entry["name"], file, "data_tests", entry)
    for source in written.get("sources") or []:
        for entry in source.get("tables") or []:
            if _has_tests(entry):
                known(source["name"], "source", ["semchange"])
                yield _Entry(
                    "sources", known(entry["name"], "table", [*tables, *models]), file, "sources", entry
                )


def _has_tests(table: dict[str, Any]) -> bool:
    return any(each.get("data_tests") or each.get("tests") for each in (table, *(table.get("columns") or [])))
