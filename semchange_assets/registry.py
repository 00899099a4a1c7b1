"""The analyses that there are, and loading a project with them."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, create_model

from semchange_assets.analysis import Analysis, Project
from semchange_assets.engine.own_code import find_module
from semchange_assets.engine.table import Table
from semchange_assets.foundation.analysis import Foundation
from semchange_assets.own_analyses import analyses_in, load_analyses
from semchange_assets.own_models import OwnModels
from semchange_assets.project.folder import SETTINGS_FILE, find_root
from semchange_assets.project.setting_types import FORMATS, as_list, plain_name
from semchange_assets.project.settings import Settings
from semchange_assets.project.settings_file import needs_correcting, read_toml, validate_settings
from semchange_assets.project.text import choices
from semchange_assets.whole_report import WholeReport

BUILT_IN = (
    "variants",
    "constructions",
    "ranking",
    "usages",
    "senses",
)

Kind = type[Analysis]


def built_in() -> list[Kind]:
    modules = (import_module(f"semchange_assets.analyses.{name}.analysis") for name in BUILT_IN)
    return [kind for module in modules for kind in analyses_in(module)]


def built_in_tables() -> list[type[Table]]:
    kinds: list[Kind] = [Foundation, *built_in(), WholeReport]
    return [*dict.fromkeys(table for kind in kinds for table in kind.tables)]


def settings_model(kinds: Sequence[Kind]) -> type[Settings]:
    fields: dict[str, Any] = {}
    for kind in kinds:
        own: Any = kind.Settings
        if kind.has_studies:
            fields[kind.section] = dict[Annotated[str, AfterValidator(plain_name)], own], {}
        else:
            fields[kind.section] = own | None, None
    return create_model("Settings", __base__=Settings, __doc__=Settings.__doc__, **fields)


def load_project(path: str | Path | None = None, settings_file: Path | None = None) -> Project:
    root = find_root(path)
    written, ours = read_toml(root / SETTINGS_FILE, settings_file), built_in()
    names = as_list(written.get("analyses", []))
    modules = [find_module(root, str(name).strip()) for name in names] if isinstance(names, list) else []
    theirs: list[Kind] = []
    for module in dict.fromkeys(modules):
        theirs += load_analyses(module, partial(_project, root, written, [*ours, *theirs], is_whole=False))
    return _project(root, written, ours, theirs, is_whole=True)


def _project(
    root: Path, written: dict[str, Any], earlier: Sequence[Kind], added: Sequence[Kind], *, is_whole: bool
) -> Project:
    kinds, file = [*earlier, *added], root / SETTINGS_FILE
    sound = [kind for kind in kinds if not (kind.module and kind.module.fault)]
    model = settings_model(sound)
    if not is_whole or sound != kinds:  # a section may belong to a module that is not loaded
        written = {
            key: value
            for key, value in written.items()
            if key in model.model_fields or not isinstance(value, dict)
        }
    listed: dict[str, Any] = {
        kind.section: {} for kind in sound if kind.module
    }  # which run even without a section
    settings = validate_settings(model, listed | written, file)
    project = Project(root, settings, [Foundation, *kinds, *[OwnModels, WholeReport] * is_whole])
    if is_whole and (problems := list(_problems(project, sound == kinds))):
        raise needs_correcting(file, *problems)
    return project


def _problems(project: Project, are_all_loaded: bool) -> Iterator[str]:
    settings = project.settings
    chosen = [each for each in project.analyses if not isinstance(each, Foundation | OwnModels | WholeReport)]
    studies = [each.name.lower() for each in chosen if each.has_studies]
    if len(set(studies)) < len(studies):  # a name becomes a folder's, and some file systems ignore case
        yield "two studies have one name, or names that differ only in letter case; rename one."
    if not settings.corpora:
        if not chosen or any(each.needs_corpus() for each in chosen):
            yield "a [corpora.NAME] section is missing. `semchange init` writes an example."
        elif not settings.vectors.file and any(each.needs_vectors for each in chosen):
            yield 'with no corpus to train on, name vectors: file = "vectors.txt" under [vectors].'
    formats = [*FORMATS, *(name for kind in project.kinds for name in kind.readers)]
    for name, corpus in settings.corpora.items():
        if are_all_loaded and corpus.format not in (None, *formats):
            yield (
                f"[corpora.{name}] format cannot be {corpus.format!r}. "
                f"{choices(corpus.format or '', formats)}"
            )
