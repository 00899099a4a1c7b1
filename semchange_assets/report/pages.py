"""Filling the HTML templates. Every value is escaped unless a template says otherwise."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

STALE_NOTICE = "<!-- stale notice -->"  # where the report says which of its results are out of date

_TEMPLATES = Environment(
    loader=PackageLoader("semchange_assets", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {
    "ensure_ascii": False,
    "separators": (",", ":"),
    "allow_nan": False,
}


def _number(value: object) -> object:
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else value


_TEMPLATES.filters["cell"] = _number


def render(template: str, **values: Any) -> str:
    """`template` is a path in the package."""
    return _TEMPLATES.get_template(template).render(values)
