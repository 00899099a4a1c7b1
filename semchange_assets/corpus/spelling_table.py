"""The researcher's own table of old spellings and their modern forms."""

from pathlib import Path

from semchange_assets.corpus.spreadsheets import read_table
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.errors import SettingsError


def read_spellings(path: Path) -> tuple[tuple[str, str], ...]:
    try:
        rows = list(read_table(path.read_bytes(), [("form",), ("norm",)], {}))
    except OSError:
        raise SettingsError(f"There is no file {path}. Correct `spellings` under [tagger].") from None
    except Unreadable as reason:
        raise SettingsError(f"The spelling table {path} cannot be used, because {reason}.") from None
    modern: dict[str, str] = {}
    for number, row in rows:
        form, norm = row["form"].lower(), row["norm"].lower()
        if len(form.split()) != 1 or len(norm.split()) != 1 or "problem" in row:
            raise SettingsError(f"Row {number} of {path} needs one word as its form and one as its norm.")
        if modern.setdefault(form, norm) != norm:
            raise SettingsError(f"{path} gives {form} as both {modern[form]} and {norm}. Remove one.")
    return tuple(sorted(modern.items()))
