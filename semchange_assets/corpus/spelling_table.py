"""The researcher's own table of old spellings and their modern forms."""

from pathlib import Path

from semchange_assets.corpus.spreadsheets import Layout, read_rows
from semchange_assets.project.errors import SettingsError

_LAYOUT = Layout(
    [("form",), ("norm",)],
    headings={
        "form": ("form", "spelling", "old", "original", "variant", "printed", "from"),
        "norm": ("norm", "modern", "new", "normalised", "normalized", "standard", "to"),
    },
    verbatim=("form", "norm"),
)


def read_spellings(path: Path) -> tuple[tuple[str, str], ...]:
    if not path.is_file():
        raise SettingsError(f"There is no file {path}. Correct `spellings` under [tagger].")
    modern: dict[str, str] = {}
    for number, row in read_rows(path, _LAYOUT, "The spelling table"):
        form, norm = row["form"].lower(), row["norm"].lower()
        if len(form.split()) != 1 or len(norm.split()) != 1:
            raise SettingsError(f"Row {number} of {path} needs one word as its form and one as its norm.")
        if modern.setdefault(form, norm) != norm:
            raise SettingsError(f"{path} gives {form} as both {modern[form]} and {norm}. Remove one.")
    return tuple(sorted(modern.items()))
