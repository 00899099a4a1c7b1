"""Tables of senses and events that a researcher expects to find."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from semchange_assets.corpus.dates import parse_date
from semchange_assets.corpus.spreadsheets import Layout, read_rows
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices

UNCHANGING = ("existing", "stable")
CLASSES = ("evolved", "novel_related", "novel_unrelated", "lost", *UNCHANGING)

_LAYOUT = Layout(
    [["term"], ["kind"], ["year"]],
    headings={
        "term": ("term", "word", "lemma"),
        "kind": ("kind", "changetype", "type", "class", "event"),
        "year": ("year", "tdi", "date"),
        "words": ("words", "terms", "keywords"),
    },
)
# Our own kinds of event, and the names in the test set of Tahmasebi & Risse.
_CLASSES = {
    **{name: name for name in CLASSES},
    **dict.fromkeys(["broadening", "narrowing", "split", "merge", "broadened", "narrowed"], "evolved"),
    **dict.fromkeys(["new_related", "related"], "novel_related"),
    **dict.fromkeys(["new", "new_unrelated", "homonym"], "novel_unrelated"),
    "existing_no_evo_word": "stable",
}


@dataclass(frozen=True)
class Expected:
    term: str
    kind: str  # one of CLASSES
    year: int
    words: Collection[str] = ()  # any of which identifies the sense


def read_expected(path: Path) -> tuple[list[Expected], list[tuple[str, str]]]:
    """The events, and the rows that cannot be looked for, each with why."""
    events, apart = [], []
    for number, row in read_rows(path, _LAYOUT, "The table"):
        kind = "_".join(part for part in re.findall("[a-z]+", row["kind"].lower()) if part != "sense")
        if kind not in _CLASSES:
            raise SettingsError(
                f"Row {number} of {path} has the kind {row['kind']!r}. {choices(kind, CLASSES)}"
            )
        term = " ".join(row["term"].lower().split())
        if not (term and row["year"]):
            apart.append(("no year" if term else "no term", term or f"row {number}"))
            continue
        try:
            year = parse_date(row["year"]).earliest
        except Unreadable as reason:
            raise SettingsError(f"Row {number} of {path} cannot be used, because {reason}.") from None
        words = set(re.findall(r"\w[\w'-]*", row.get("words", "").lower())) - {term}
        events.append(Expected(term, _CLASSES[kind], year, sorted(words)))
    return events, apart
