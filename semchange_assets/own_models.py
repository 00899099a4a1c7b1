"""A project's `models/*.sql`. Each is a dbt project of its own, so that a broken one costs no other."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, Self

from semchange_assets.engine.analysis import RESERVED, Analysis
from semchange_assets.engine.dbt import MODELS, DbtProject, DbtStage, build_models
from semchange_assets.engine.stage import Stage, refusal
from semchange_assets.engine.table import Table
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import Project
from semchange_assets.project.text import choices

_READ = re.compile(r"""\b(?:ref|source)\(\s*(?:['"]semchange['"]\s*,\s*)?['"](\w+)['"]""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class OwnModels(Analysis[None]):
    section = "models"

    @classmethod
    def configured(cls, project: Project) -> list[Self]:
        return [cls(project, cls.section, None)] if any(project.root.glob("models/**/[!.]*.sql")) else []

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
        for file in paths:
            stage = self._stage(file, files, tables)
            tables[stage.key] = stage.makes[0]
            yield stage

    def _stage(self, file: str, files: Mapping[str, str], tables: Mapping[str, type[Table]]) -> Stage:
        name = Path(file).stem
        try:
            if not _NAME.fullmatch(name) or name.lower() in (*map(str.lower, tables), *RESERVED):
                name = re.sub(r"\W", "_", file, flags=re.ASCII)
                raise SettingsError(f"{file} needs a name that no other table has, of letters, digits and _.")
            described = _description(name, files)
            own = {file: files[file], **_macros_and_tests(name, files, tables)}
            own["models/described.yml"] = json.dumps(described, default=str)
            read = sorted(_read_by("\n".join(own.values()).replace('\\"', '"')) - {name})
            for unknown in (each for each in read if each not in tables):
                line = files[file].partition(unknown)[0].count("\n") + 1
                place = f"{file}, line {line}" if unknown in files[file] else f"A test or macro of {file}"
                raise SettingsError(
                    f"{place}: there is no table {unknown} before it. {choices(unknown, tables)}"
                )
        except SettingsError as error:
            return Stage(
                makes=(_table(name, file),), build=build_models, sources={MODELS: refusal(str(error))}
            )
        # A model of that name lets `ref` find each table that it reads. They are never built.
        own |= {f"models/semchange/{each}.sql": "select 1" for each in read}
        dbt = DbtProject(own, read, self.project.data / "dbt", is_plain=False)
        said = next((entry.get("description") for entry in described["models"]), None)
        return DbtStage(
            makes=(_table(name, file, said),),
            reads=tuple(tables[each] for each in read),
            build=build_models,
            sources={MODELS: dbt.observe},
            dbt=dbt,
        )


def _table(name: str, file: str, description: object = None) -> type[Table]:
    said = str(description or f"A row of {file}.")
    return type(name, (Table,), {"__doc__": said, "table_name": classmethod(lambda cls: name)})


def _read_by(sql: str) -> set[str]:
    return set(_READ.findall(re.sub(r"\{#.*?#\}", "", sql, flags=re.DOTALL)))


def _macros_and_tests(name: str, files: Mapping[str, str], earlier: Collection[str]) -> dict[str, str]:
    """A test of several models goes with the last of them."""
    models = {Path(file).stem for file in files if file.startswith("models/") and file.endswith(".sql")}
    return {
        file: sql
        for file, sql in files.items()
        if file.endswith(".sql")
        and (
            file.startswith(("macros/", "tests/generic/"))
            or (file.startswith("tests/") and (_read_by(sql) & models).difference(earlier) == {name})
        )
    }


def _description(name: str, files: Mapping[str, str]) -> dict[str, list[dict[str, Any]]]:
    """What the YAML files say of this model."""
    import yaml

    models = [Path(file).stem for file in files if file.endswith(".sql")]
    said: dict[str, list[dict[str, Any]]] = {"models": [], "unit_tests": []}
    for file in (file for file in files if file.startswith("models/") and not file.endswith(".sql")):
        try:
            written = yaml.safe_load(files[file]) or {}
            for kind, key in (("models", "name"), ("unit_tests", "model")):
                for entry in written.get(kind) or []:
                    if entry[key] not in models:  # or its tests would never run
                        raise SettingsError(
                            f"{file} describes {entry[key]}, which is no model. "
                            f"{choices(str(entry[key]), models)}"
                        )
                    said[kind] += [entry] if entry[key] == name else []
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise SettingsError(f"{file}, line {line}: it is not valid YAML: {error.problem}.") from None
        except (yaml.YAMLError, AttributeError, KeyError, TypeError):
            raise SettingsError(f"{file} should have `models:`, and under it a `- name:` for each.") from None
    return said
