"""Reading `semchange.toml`, and explaining what is wrong with it."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from semchange_assets.project.errors import SettingsError
from semchange_assets.project.settings import Settings, SettingsSection
from semchange_assets.project.text import choices


def read_toml(path: Path, copy: Path | None = None) -> dict[str, Any]:
    """`copy` is read in its place, and never named."""
    try:
        text = (copy or path).read_text(encoding="utf-8-sig").replace("\u00a0", " ")  # as from a web page
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not saved as UTF-8. Save it again with that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}{_syntax_advice(text, error)}") from None


def validate_settings(model: type[Settings], written: dict[str, Any], path: Path) -> Settings:
    """`model` has a field for each analysis."""
    try:
        return model.model_validate(written)
    except ValidationError as error:
        raise needs_correcting(path, *(_explain(model, problem) for problem in error.errors())) from None


def needs_correcting(path: Path, *problems: str) -> SettingsError:
    return SettingsError("\n  ".join([f"{path} needs correcting:", *problems]))


def section_model(annotation: Any) -> type[SettingsSection] | None:
    """The section inside a field's type, such as `SenseSettings | None` or `dict[str, StudySettings]`."""
    kinds = (annotation, *get_args(annotation))
    return next(
        (kind for kind in kinds if isinstance(kind, type) and issubclass(kind, SettingsSection)), None
    )


def _syntax_advice(text: str, error: tomllib.TOMLDecodeError) -> str:
    found = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(found[1]) - 1].strip() if found else ""
    if re.search("[“”‘’]", line):
        advice = 'Use straight quotes ("), not curly ones.'
    elif re.match(r"\w+\s*=\s*\[?\s*\"[^\"]*(?:\"\w|=\s*\")", line) or re.match(r'query\s*=\s*\[?\s*"', line):
        advice = """A query has quotes of its own, so put it in single ones: query = '[pos="VERB"] "to"'."""
    elif "\\" in line:
        advice = "Write paths with / in place of \\, or put them in 'single quotes'."
    elif "twice" in str(error) or "overwrite" in str(error):
        advice = "This key or section is there twice. Remove one."
    else:
        advice = 'Write each setting as key = "text", key = 12, key = true or key = ["a", "b"].'
    return f"\n  {line}\n{advice}"


def _keys_of(whole: type[Settings], section: Sequence[str]) -> list[str]:
    model: type[SettingsSection] = whole
    for key in section:
        if key in model.model_fields:
            model = section_model(model.model_fields[key].annotation) or model
    return list(model.model_fields)


def _where_it_belongs(whole: type[Settings], key: str) -> str:
    if key in whole.model_fields and not section_model(whole.model_fields[key].annotation):
        return " here: it belongs at the top, before any section"
    homes = [
        f"[{name}]"
        for name in whole.model_fields
        if key in _keys_of(whole, [name]) and _keys_of(whole, [name]) != _keys_of(whole, [])
    ]
    return f" here: it belongs under {' or '.join(homes)}" if homes else ""


def _explain(whole: type[Settings], problem: Mapping[str, Any]) -> str:
    location = [part for part in problem["loc"] if isinstance(part, str) and part != "[key]"]
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if not location:
        return f"{message}."
    *section, key = location
    place = f"[{'.'.join(section)}] " if section else ""
    has_names = get_origin(getattr(whole.model_fields.get(location[0]), "annotation", None)) is dict
    if problem["type"] == "extra_forbidden":
        others = choices(key, _keys_of(whole, section))
        return f"{place}{key} is not a setting{_where_it_belongs(whole, key)}. {others}"
    if not section and problem["type"] in ("missing", "too_short"):
        return (
            f"a [{key}{'.NAME' if has_names else ''}] section is missing. `semchange init` writes an example."
        )
    if problem["type"] == "missing":
        return f"{place}needs {key}."
    if problem["type"] in ("model_type", "dict_type"):
        header = f"{location[0]}.NAME" if has_names else location[0]
        return f"{place}{key} must stand in a section headed [{header}]."
    if problem["type"] == "literal_error":
        valid = re.findall(r"'([^']+)'", problem["ctx"]["expected"])
        return f"{place}{key} cannot be {problem['input']!r}. {choices(str(problem['input']), valid)}"
    if isinstance(problem["input"], dict) or "[key]" in problem["loc"]:
        return f"[{'.'.join(location)}] {message}."
    if problem["type"].startswith("bool"):
        message = "should be true or false"
    return f"{place}{key} = {problem['input']!r}: {message}."
