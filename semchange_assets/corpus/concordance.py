"""Reading a concordance that another tool has exported."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from semchange_assets.corpus.authors import author_name
from semchange_assets.corpus.codes import read_code, spelt_alike
from semchange_assets.corpus.concordance_cells import plain_cell, sentences_of
from semchange_assets.corpus.dates import date_in_name, has_year, parse_date
from semchange_assets.corpus.genres import genre_name
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.spreadsheets import HEADINGS, OTHER, Layout, Row, plain_heading, read_rows
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.bins import Bin, bins_touching
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices

_LAYOUT = Layout(
    [["left"], ["match"], ["right"]],
    verbatim=("left", "match", "right"),
    keeps_others=True,
    headings={
        "left": (
            "left",
            "leftcontext",
            "contextbefore",
            "before",
            "pre",
            "preceding",
            "precedingcontext",
            "lhs",
        ),
        "match": ("match", "kwic", "node", "hit", "keyword", "queryitem"),
        "right": (
            "right",
            "rightcontext",
            "contextafter",
            "after",
            "post",
            "following",
            "followingcontext",
            "rhs",
        ),
        # What names one text comes first. Not "id", which is often the row's number and would pass each
        # hit off as independent.
        "source": (
            *("docid", "textid", "documentid", "docname", "file", "filename", "fileid", "url", "reference"),
            *("source", "title"),
        ),
        "collection": HEADINGS["source"],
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

_EXPORTED = {
    "position",
    "bin",
    "collocate_position",
    "doubtful",
    "corrected",
}  # by us, beside `attestation_id`
_STATUSES = ("", "kept", "set_aside")


@dataclass
class Concordance:
    hits: list[dict[str, Any]] = field(default_factory=list)  # earliest first
    problems: list[str] = field(default_factory=list)  # a line for each row that cannot be used
    out_of_range: int = 0
    unsourced: int = 0
    headings: list[str] = field(default_factory=list)  # of the hits' `codes`


def _read_rows(path: Path, columns: Mapping[str, str], coded: Sequence[str]) -> list[Row]:
    """The columns that are named as `coded` must be there, and are among the others even if they have a
    field.
    """
    asked = {OTHER + name: [plain_heading(name)] for name in coded}
    own = {name: [plain_heading(heading)] for name, heading in columns.items()}
    if own.get("collocate") == ["match"]:  # under whatever heading that has
        own["collocate"] = [*own.get("match", _LAYOUT.headings["match"])]
    layout = replace(
        _LAYOUT,
        renamed=columns,
        headings={**_LAYOUT.headings, **own, **asked},
        verbatim=[*_LAYOUT.verbatim, *asked],
    )
    rows = read_rows(path, layout, "The concordance")
    for name, heading in {**columns, **{OTHER + name: name for name in coded}}.items() if rows else ():
        if name not in rows[0][1]:
            others = [each.removeprefix(OTHER) for each in rows[0][1]]
            raise SettingsError(f"The concordance {path} has no column {heading}. {choices(heading, others)}")
    is_exported = bool(rows) and "attestation_id" in rows[0][1]
    has_own_status = any(row.get("status", "").lower() not in _STATUSES for _, row in rows)
    for _, row in rows:
        for name in _EXPORTED if is_exported else ():
            row.pop(OTHER + name, None)
        for name in ("status", "reason") if has_own_status and not is_exported else ():  # as of a speaker
            row |= {OTHER + name: row.pop(name)} if name in row else {}
    return rows


def read_concordance(
    path: Path,
    study: str,
    bins: Sequence[Bin],
    year_in_name: bool | str = False,
    columns: Mapping[str, str] | None = None,
    coded: Sequence[str] = (),
) -> Concordance:
    rows = _read_rows(path, columns or {}, coded)
    if rows and "year" not in rows[0][1] and not (year_in_name and "source" in rows[0][1]):
        source = rows[0][1].get("source", "")
        other_way = f", or set year_in_name = true for the study {study} to take it from {source!r}"
        raise SettingsError(
            f"The concordance {path} gives no dates. Add a column headed year, or name yours in "
            f"`columns`{other_way * has_year(source)}."
        )
    if len(studies := {row.get("study") for _, row in rows} - {""}) > 1:
        if study not in studies:
            raise SettingsError(
                f"{path} holds several studies. Keep one, or name yours as one of them is named."
            )
        rows = [(number, row) for number, row in rows if row["study"] == study]
    read, seen = Concordance(), Counter[str]()
    for number, written in rows:
        row = {name: tidy(cell) for name, cell in written.items()}
        row |= _words(row)
        try:
            if not row["match"]:
                raise Unreadable("it has no match")
            if year_in_name and not row.get("year"):
                row["year"] = date_in_name(row.get("source", ""), year_in_name)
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
        hit = _describe(row, years.earliest) | {
            "position": number,
            "bin": touched[0].label,
            "last_year": years.latest,
        }
        read.unsourced += not (hit["author"] or row.get("source"))
        name = row.get("attestation_id", "").lower() or _name(hit)
        seen[name] += 1
        read.hits.append(hit | {"attestation_id": f"{name}+{seen[name]}" if seen[name] > 1 else name})
    read.headings = [*dict.fromkeys(name for hit in read.hits for name in hit["codes"])]
    for heading in read.headings:
        usual = spelt_alike(hit["codes"][heading] for hit in read.hits if heading in hit["codes"])
        for codes in (hit["codes"] for hit in read.hits if heading in hit["codes"]):
            codes[heading] = usual[codes[heading]]
    read.hits.sort(key=lambda hit: (hit["year"], hit["doc_id"], hit["attestation_id"]))
    return read


def _words(row: dict[str, str]) -> dict[str, str]:
    collocate = plain_cell(row.get("collocate", ""))
    return {
        **{name: plain_cell(row[name]) for name in ("left", "match", "right")},
        "own_left": sentences_of(row["left"] + "<s>" * row["match"].startswith("<s>"))[-1],
        "own_right": sentences_of("</s>" * row["match"].endswith("</s>") + row["right"])[0],
        "collocate": collocate if re.search(r"\w", collocate) else "",
    }


def _describe(row: dict[str, str], year: int) -> dict[str, Any]:
    written = row.get("author", "")
    author = (
        written.upper() if re.fullmatch(r"[^\W\d]+\d+", written) else author_name(written)
    )  # a code, as PW3
    lowered = {name: row.get(name, "").lower() or None for name in ("collocate", "reading", "status")}
    return (
        lowered
        | {
            # Lines of unknown origin may share a source, so those of one year count as one text.
            "doc_id": row.get("source") or f"{author or 'unknown source'}, {year}",
            "year": year,
            "genre": genre_name(row.get("genre")),
            "source": genre_name(row.get("collection"))
            if row.get("collection") != row.get("source")
            else None,
            "author": author,
            "title": row.get("title") or None,
            "corpus": row.get("corpus") or "concordance",
            "left_context": row["left"],
            "match": row["match"],
            "right_context": row["right"],
            "sentence": (row["own_left"], row["own_right"]),  # the contexts, as far as any mark of its ends
            "collocate_pos": row.get("collocate_pos", "").upper() or None,
            "reason": row.get("reason") or None,
            "codes": {
                name[1:]: code
                for name, cell in row.items()
                if name.startswith(OTHER) and (code := read_code(cell))
            },
        }
    )


def _name(hit: dict[str, Any]) -> str:
    parts = (hit[name] for name in ("doc_id", "year", "left_context", "match", "right_context"))
    return "h" + hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:15]
