"""The user's own Python: loading it, and saying where it went wrong."""

import importlib
import importlib.util
import re
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.hashing import hash_file, hash_value

DEFINITIONS = "definitions.py"

_from_projects: dict[str, str] = {}  # the modules loaded from a project's folder, and the hash of its code


@dataclass(frozen=True)
class OwnModule:
    name: str
    files: tuple[Path, ...] = ()  # with those that it may import
    hash: str = ""
    fault: str | None = None


def find_module(root: Path, name: str) -> OwnModule:
    if not all(part.isidentifier() for part in name.split(".")):
        return OwnModule(
            name, fault=f'{name!r} is no module\'s name. For my_analysis.py, write "my_analysis".'
        )
    top = name.partition(".")[0]
    is_beside = (root / f"{top}.py").is_file() or (root / top / "__init__.py").is_file()
    beside = open_folder(root)
    spec = importlib.util.find_spec(top)
    if not (spec and spec.origin):
        return OwnModule(name, fault=f"There is no {top}.py in {root}, and no installed module {top}.")
    origin = Path(spec.origin)
    if is_beside and not origin.is_relative_to(root):
        return OwnModule(name, fault=f"{top}.py has the name of another Python module. Rename it.")
    files = (
        beside
        if is_beside
        else [*origin.parent.rglob("*.py")]
        if spec.submodule_search_locations
        else [origin]
    )
    return OwnModule(name, tuple(sorted(files)), _hash_of(files))


def open_folder(root: Path) -> list[Path]:
    """Lets the project's own modules be imported, and gives their files."""
    files = [path for path in root.glob("*.py") if path.name != DEFINITIONS]
    packages = (each.parent for each in root.glob("*/__init__.py") if _homes(each.parent.name))
    files += (path for package in packages for path in package.rglob("*.py"))
    _forget_other_projects(root, files)
    return files


def _hash_of(files: Collection[Path]) -> str:
    return hash_value([(path.name, hash_file(path)) for path in sorted(files)])


def _forget_other_projects(root: Path, files: Collection[Path]) -> None:
    """And earlier versions of this one's, since a notebook or the UI outlives an edit."""
    if _from_projects != (now := {str(root): _hash_of(files)}):
        for folder in _from_projects:
            sys.path.remove(folder)
            for name, module in list(sys.modules.items()):
                path = Path(getattr(module, "__file__", None) or "")
                if Path(folder) in path.parents and path.relative_to(folder).parts[0] in _homes(name):
                    del sys.modules[name]
        _from_projects.clear()
        _from_projects.update(now)
        sys.path.append(str(root))  # last, so that no file of the user's hides a library
        importlib.invalidate_caches()


def _homes(module: str) -> tuple[str, ...]:
    top = module.partition(".")[0]
    return () if top.startswith("semchange_assets") else (top, f"{top}.py")


def import_module(module: OwnModule) -> ModuleType:
    # Bytecode is known by its source's size and second, so it could outlive a quick edit.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return importlib.import_module(module.name)
    finally:
        sys.dont_write_bytecode = before


def describe_fault(error: BaseException, files: Collection[Path]) -> str | None:
    """With the innermost line of these files, if any took part."""
    own = {str(path): path.name for path in files}
    # A worker's traceback comes back as the text of the cause.
    for each in filter(None, [error.__cause__, error]):
        text = "".join(traceback.format_exception(each, chain=False))
        places = [
            (own[file], line) for file, line in re.findall(r'File "(.*?)", line (\d+)', text) if file in own
        ]
        if places:
            said = error.msg if isinstance(error, SyntaxError) else str(error).strip()
            return "{}, line {}: ".format(*places[-1]) + f"{type(error).__name__}: {said}"
    return None


@contextmanager
def blamed_on(files: Collection[Path]) -> Iterator[None]:
    try:
        yield
    except SemchangeError:
        raise
    except (Exception, SystemExit) as error:
        if fault := describe_fault(error, files):
            raise SemchangeError(fault) from error
        raise
