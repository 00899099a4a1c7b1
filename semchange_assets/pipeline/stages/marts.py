"""The joins and counts that dbt builds, in a scratch database that sees exactly the step's inputs."""

import shutil
from pathlib import Path

from semchange_assets.pipeline.build import Build
from semchange_assets.pipeline.stage import Stage
from semchange_assets.warehouse.catalog import connect, create_view
from semchange_assets.warehouse.hashing import hash_file, hash_value
from semchange_assets.warehouse.table import Table
from semchange_assets.warehouse.tables.constructions import Attestations, SearchedWords
from semchange_assets.warehouse.tables.corpus import Documents, TaggedTokens
from semchange_assets.warehouse.tables.marts import (
    CollocateClasses,
    ConstructionFrequencies,
    CorpusComposition,
    FirstAttestations,
)

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the project inside the package; in a checkout it lies beside it.
DBT_PROJECT = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parent / "dbt"
DATABASE = "staging.duckdb"  # as in profiles.yml


def corpus_stage() -> Stage:
    return _stage((CorpusComposition,), (Documents, TaggedTokens))


def construction_stage() -> Stage:
    return _stage(
        (ConstructionFrequencies, CollocateClasses, FirstAttestations),
        (Attestations, SearchedWords),
    )


def _stage(makes: tuple[type[Table], ...], reads: tuple[type[Table], ...]) -> Stage:
    return Stage(
        makes=makes, reads=reads, build=_build, version=dbt_version(), group="counts", built_by_dbt=True
    )


def _project_files() -> list[Path]:
    found = (
        path for pattern in ("*.yml", "models/**/*.*", "tests/**/*.*") for path in DBT_PROJECT.glob(pattern)
    )
    return sorted(path for path in found if not path.name.startswith("."))


def dbt_version() -> str:
    return hash_value([hash_file(path) for path in _project_files()])


def copy_dbt_project(folder: Path) -> None:
    """dbt writes beside its project, which may be installed where nothing should be written."""
    for path in _project_files():
        copy = folder / path.relative_to(DBT_PROJECT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)


def _build(build: Build) -> None:
    assert build.services.run_dbt
    copy_dbt_project(build.scratch)
    with connect(build.scratch / DATABASE) as connection:
        for table in build.stage.reads:
            create_view(connection, table, [piece.path for piece in build.pieces(table)])
    build.services.run_dbt(build.scratch, [table.table_name() for table in build.stage.makes])
    with connect(build.scratch / DATABASE) as connection:
        for table in build.stage.makes:
            build.write(table, connection.sql(f"from {table.table_name()} order by all").pl())
