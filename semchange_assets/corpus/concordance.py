"""Reading a concordance that another tool has exported."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from semchange_assets.corpus.authors import author_name
from semchange_assets.corpus.codes import read_code, second_spellings, spelt_alike
from semchange_assets.corpus.concordance_cells import plain_cell, sentences_of, without_cut_tags
from semchange_assets.corpus.dates import date_in_name, has_year, place_date
from semchange_assets.corpus.genres import genre_name
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.spreadsheets import HEADINGS, OTHER, Layout, Row, plain_heading, read_rows
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.bins import Bin
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices

LONGEST_LABEL = 20  # bytes; a column headed sentence or context may hold numbers or codes

_KWIC = ("left", "match", "right")
_LAYOUT = Layout(
    [["left"], ["match"], ["right"]],
    verbatim=_KWIC,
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
                "last_year",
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

_SENTENCE = (
    "sentence",
    "example",
    "utterance",
    "concordance",
    "concordanceline",
    "concordancia",
    "beleg",
    "fullcontext",
    "context",
)
_TALLIES = ("n", "count", "counts", "freq", "frequency", "hits", "tokens")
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
    doubts: Counter[str] = field(default_factory=Counter)  # why rows may be misread, and how many


def _in_any_form(path: Path, layout: Layout, variant: Sequence[str]) -> list[Row]:
    """As left, match and right; or else with a sentence. Coded variants need no text at all."""
    with suppress(SettingsError):  # any fault but a missing column comes up again
        return read_rows(path, layout, "The concordance")
    needs = [[*group, "sentence"] for group in layout.needs]
    loose = replace(
        layout,
        needs=[variant, ["year", "author", "source", "match"]] if variant else needs,
        headings={"sentence": _SENTENCE, **layout.headings},
    )
    return read_rows(path, loose, "The concordance")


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
    rows = _in_any_form(path, layout, [*asked][:1])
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
    allowed: Mapping[str, Sequence[str]] | None = None,
) -> Concordance:
    """The first of the columns that are `coded` names each row's variant.

    A column's `allowed` values are never taken for empty cells, as n/a would be.
    """
    listed = {name.lower(): values for name, values in (allowed or {}).items()}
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
        row |= _parts(row)
        # The name is made with any cut tags, so that stored reviews still find their rows.
        wording = [plain_cell(row[name]) for name in _KWIC]
        row |= _words(row | {name: without_cut_tags(row[name]) for name in _KWIC})
        try:
            if not (row["match"] or coded):  # a variant may be the absence of a word
                raise Unreadable("it has no match")
            if year_in_name and not row.get("year"):
                row["year"] = date_in_name(row.get("source", ""), year_in_name)
            if row["year"].isdecimal() and row.get("last_year", "") not in ("", row["year"]):
                row["year"] += f"-{row['last_year']}"
            years, period = place_date(row["year"], bins)
        except Unreadable as reason:
            read.problems.append(f"row {number}: {reason}")
            continue
        read.doubts.update([row["doubt"]] if "doubt" in row else [])
        if not period:
            read.out_of_range += 1
            continue
        hit = _describe(row, years.earliest, listed) | {
            "position": number,
            "bin": period.label,
            "last_year": years.latest,
        }
        read.unsourced += not (hit["author"] or row.get("source"))
        name = row.get("attestation_id", "").lower() or _name(hit["doc_id"], hit["year"], *wording)
        seen[name] += 1
        read.hits.append(hit | {"attestation_id": f"{name}+{seen[name]}" if seen[name] > 1 else name})
    read.headings = [*dict.fromkeys(name for hit in read.hits for name in hit["codes"])]
    for heading in read.headings:
        if heading.lower() not in listed:
            _unify(read, heading, coded)
        is_tally = plain_heading(heading) in _TALLIES and not any(hit["match"] for hit in read.hits)
        if is_tally and heading not in coded:
            doubt = (
                f"{heading} may count hits, yet each row is taken as one; if so, give each hit its own row"
            )
            read.doubts[doubt] = len(read.hits)
    read.hits.sort(key=lambda hit: (hit["year"], hit["doc_id"], hit["attestation_id"]))
    return read


def _unify(read: Concordance, heading: str, coded: Sequence[str]) -> None:
    """One spelling for each value in a column."""
    rows = [hit["codes"] for hit in read.hits if heading in hit["codes"]]
    counts = Counter(codes[heading] for codes in rows)
    usual = spelt_alike(counts.elements())
    seconds, values = second_spellings(counts, usual) if heading in coded else [], {*usual.values()} - {""}
    for value in seconds:
        said = f"in {heading}, “{value}” is"
        # As in Goldvarb, where W and w are two codes; but Y, y, N and n are two, typed carelessly.
        if len(values) == 1 or (len(value) == 1 and len(seconds) < len(values)):
            said += f" kept apart from “{usual[value]}”; if they are one, write them alike"
            usual[value] = value
        else:
            said += f" counted as “{usual[value]}”; if they differ, give one of them another name"
        read.doubts[said] = counts[value]
    for codes in rows:
        if value := usual[codes.pop(heading)]:
            codes[heading] = value


def _parts(row: dict[str, str]) -> dict[str, str]:
    """A sentence is parted at its match. Without one, it is the match."""
    left, match, right = (row.get(name, "") for name in _KWIC)
    sentence = row.get("sentence", "")
    if len(sentence.split()) > 1 or len(sentence.encode()) > LONGEST_LABEL:
        found = match and re.search(rf"(?<![a-z]){re.escape(match)}(?![a-z])", sentence, re.IGNORECASE)
        if found:
            left, match, right = sentence[: found.start()], found[0], sentence[found.end() :]
        elif not match:
            left, match, right = "", sentence, ""
    return {"left": left, "match": match, "right": right}


def _words(row: dict[str, str]) -> dict[str, str]:
    collocate = plain_cell(row.get("collocate", ""))
    return {
        **{name: plain_cell(row[name]) for name in _KWIC},
        "own_left": sentences_of(row["left"] + "<s>" * row["match"].startswith("<s>"))[-1],
        "own_right": sentences_of("</s>" * row["match"].endswith("</s>") + row["right"])[0],
        "collocate": collocate if re.search(r"\w", collocate) else "",
    }


def _describe(row: dict[str, str], year: int, listed: Mapping[str, Sequence[str]]) -> dict[str, Any]:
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
                if name.startswith(OTHER)
                and (code := cell if cell.lower() in listed.get(name[1:].lower(), ()) else read_code(cell))
            },
        }
    )


def _name(*parts: object) -> str:
    return "h" + hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:15]
