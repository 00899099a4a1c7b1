"""Reading a concordance that another tool has exported."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from semchange_assets.corpus.authors import author_name
from semchange_assets.corpus.dates import parse_date
from semchange_assets.corpus.spreadsheets import HEADINGS, Layout, read_rows
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.bins import Bin, bins_touching
from semchange_assets.project.errors import SettingsError

_LAYOUT = Layout(
    [["left"], ["match"], ["right"], ["year"]],
    headings={
        "left": ("left", "leftcontext", "contextbefore", "before"),
        "match": ("match", "kwic", "node", "hit", "keyword", "queryitem"),
        "right": ("right", "rightcontext", "contextafter", "after"),
        # Not "id", which is often the row's number and would pass each hit off as independent.
        "source": ("source", "docid", "textid", "file", "filename", "reference", "url", "title"),
        **{name: HEADINGS[name] for name in ("year", "author", "title", "genre")},
        **{
            name: [name.replace("_", "")]
            for name in (
                "collocate",
                "collocate_pos",
                "reading",
                "corpus",
                "study",
                "attestation_id",
                "status",
                "reason",
            )
        },
    },
)


@dataclass
class Concordance:
    hits: list[dict[str, Any]] = field(default_factory=list)  # earliest first
    problems: list[str] = field(default_factory=list)  # a line for each row that cannot be used
    out_of_range: int = 0
    unsourced: int = 0


def read_concordance(path: Path, study: str, bins: Sequence[Bin]) -> Concordance:
    rows = read_rows(path, _LAYOUT, "The concordance")
    if len(studies := {row.get("study") for _, row in rows} - {""}) > 1:
        if study not in studies:
            raise SettingsError(
                f"{path} holds several studies. Keep one, or name yours as one of them is named."
            )
        rows = [(number, row) for number, row in rows if row["study"] == study]
    read, seen = Concordance(), Counter[str]()
    for number, written in rows:
        row = {name: " ".join(unicodedata.normalize("NFC", cell).split()) for name, cell in written.items()}
        try:
            if not row["match"]:
                raise Unreadable("it has no match")
            years = parse_date(row["year"])
            touched = bins_touching(bins, *years)
            if touched and not touched[0].first <= years.earliest <= years.latest <= touched[0].last:
                raise Unreadable(f"its date, {row['year']!r}, is not within one bin")
        except Unreadable as reason:
            read.problems.append(f"row {number}: {reason}")
            continue
        if not touched:
            read.out_of_range += 1
            continue
        hit = _describe(row, years.earliest) | {"position": number, "bin": touched[0].label}
        read.unsourced += not (hit["author"] or row.get("source"))
        name = row.get("attestation_id", "").lower() or _name(hit)
        seen[name] += 1
        read.hits.append(hit | {"attestation_id": f"{name}+{seen[name]}" if seen[name] > 1 else name})
    read.hits.sort(key=lambda hit: (hit["year"], hit["doc_id"], hit["attestation_id"]))
    return read


def _describe(row: dict[str, str], year: int) -> dict[str, Any]:
    author = author_name(row.get("author"))
    lowered = {
        name: row.get(name, "").lower() or None for name in ("genre", "collocate", "reading", "status")
    }
    return lowered | {
        # Lines of unknown origin may share a source, so those of one year count as one text.
        "doc_id": row.get("source") or f"{author or 'unknown source'}, {year}",
        "year": year,
        "author": author,
        "title": row.get("title") or None,
        "corpus": row.get("corpus") or "concordance",
        "left_context": row["left"],
        "match": row["match"],
        "right_context": row["right"],
        "collocate_pos": row.get("collocate_pos", "").upper() or None,
        "reason": row.get("reason") or None,
    }


def _name(hit: dict[str, Any]) -> str:
    parts = (hit[name] for name in ("doc_id", "year", "left_context", "match", "right_context"))
    return "h" + hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:15]
