"""Deciding what each parsed text is: its identity, its date and bin, and whether it is used."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from semchange_assets.corpus.authors import author_name
from semchange_assets.corpus.dates import date_in_name, has_year, place_date, years_of
from semchange_assets.corpus.duplicates import find_reprints
from semchange_assets.corpus.genres import genre_name
from semchange_assets.corpus.metadata import Description, match_descriptions
from semchange_assets.corpus.paragraphs import tidy
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.bins import Bin

Row = dict[str, Any]

_FIELDS = ("date", "author", "title", "genre", "source")
_DOCUMENTATION = re.compile(r"(readme|licen[cs]e|copying|citation)\b.*|.*\.md", re.IGNORECASE)


@dataclass
class Inventory:
    documents: list[Row]  # the parsed rows, with the columns of `documents` added
    unused_rows: list[Description]
    unlisted: list[str]  # texts that the table leaves out, and that carry a date of their own
    documentation: list[str]


def take_inventory(
    corpus: str,
    texts: Sequence[Row],
    table: Sequence[Description] | None,
    bins: Sequence[Bin],
    year_in_name: bool | str = False,
) -> Inventory:
    texts, unmatched_headers = _apply_headers(texts)
    names = [filter(None, [text["file"], text["id"]]) for text in texts]
    described, unused = match_descriptions(names, table or [])
    unused += unmatched_headers
    _keep_own_dates(texts, described)
    documents, unlisted, documentation = [], [], []
    for index, text in enumerate(texts):
        row = described.get(index)
        is_about_the_corpus = _DOCUMENTATION.fullmatch(PurePosixPath(text["file"]).name)
        if is_about_the_corpus and not row and not text["date"]:
            documentation.append(text["file"])
        else:
            if table is not None and not row and text["date"]:
                unlisted.append(text["id"] or text["file"])
            document = _describe(text, row)
            undated = _why_undated(text, row, has_table=table is not None)
            if year_in_name and not document["date"]:
                try:
                    document["date"] = date_in_name(text["file"], year_in_name)
                except Unreadable as reason:
                    undated = str(reason)
            elif has_year(text["file"]):
                undated += "; or set year_in_name = true to take it from the file's or folder's name"
            documents.append(document | {"corpus": corpus} | _place(document, bins, undated))
    _identify(corpus, documents)
    return Inventory(documents, unused, unlisted, documentation)


def _apply_headers(rows: Sequence[Row]) -> tuple[list[Row], list[Description]]:
    """The texts, each with what a `.hdr` or METS file says of it, and the headers that fit no text."""
    texts = [row for row in rows if row["describes"] is None]
    headers = [
        Description(file, row["file"], row["date"], row["author"], row["title"], row["genre"])
        for row in rows
        for file in row["describes"] or []
    ]
    described, unused = match_descriptions(([text["file"]] for text in texts), headers)
    for index, header in described.items():
        said = {field: texts[index][field] or getattr(header, field) for field in (*_FIELDS, "problem")}
        texts[index] = texts[index] | said
    return texts, unused


def _keep_own_dates(texts: list[Row], described: dict[int, Description]) -> None:
    """One row for a file or folder does not overrule the different years of the texts in it."""
    by_row: dict[Description, list[int]] = defaultdict(list)
    for index, row in described.items():
        by_row[row].append(index)
    for row, indices in by_row.items():
        if row.date and len(indices) > 1 and len(years_of(texts[at]["date"] for at in indices)) > 1:
            doubt = f"{row.place} gives one date to texts of several years, so they keep their own"
            for at in (at for at in indices if texts[at]["date"]):
                described[at], texts[at] = replace(row, date=None), texts[at] | {"doubt": doubt}


def _describe(text: Row, row: Description | None) -> Row:
    """The researcher's table overrules the file wherever its cell is filled."""
    said = {field: tidy(getattr(row, field, None) or text[field] or "") or None for field in _FIELDS}
    said["author"] = author_name(said["author"])
    said["genre"], said["source"] = genre_name(said["genre"]), genre_name(said["source"])
    said["doubt"] = text["doubt"] or (row.doubt if row and row.date else None)
    return text | said | {"problem": text["problem"] or (row and row.problem)}


def _why_undated(text: Row, row: Description | None, has_table: bool) -> str:
    if row:
        return f"it has no date: {row.place} gives no year"
    if text["format"] in ("jsonl", "json", "csv", "excel", "parquet"):
        return "it has no date: its year is empty or missing"
    if text["format"] in ("tei", "alto") and not has_table:
        return "it has no date: add the .hdr or METS file that goes with it, or a `metadata` table"
    if has_table:
        return "it has no date: no row of the metadata table matches it"
    return "it has no date: list it in a table with the columns file and year, and name that as `metadata`"


def _place(document: Row, bins: Sequence[Bin], undated: str) -> Row:
    unplaced = {"year": None, "last_year": None, "bin": None, "status": "rejected"}
    problem = document["problem"] or (not document["words"] and "it holds no text")
    if not document["date"]:
        return unplaced | {"reason": problem or undated}
    try:
        (earliest, latest), period = place_date(document["date"], bins)
    except Unreadable as unclear:
        return unplaced | {"reason": problem or str(unclear)}
    years = {"year": earliest, "last_year": latest}
    if not period:
        reason = f"{earliest} lies outside the bins, {bins[0].first} to {bins[-1].last}"
        return unplaced | years | {"status": "out_of_range", "reason": reason}
    if document["superseded"]:
        status, problem = "duplicate", "its publisher marks it as replaced by a later version"
    else:
        status = "rejected" if problem else "kept"
    return years | {"bin": period.label, "status": status, "reason": problem or None}


def _identify(corpus: str, documents: list[Row]) -> None:
    """A text is known by its own id, or else by where it is. Ids that repeat are told apart by where."""
    ids = Counter(document["id"] for document in documents)
    ids_in_file = Counter((document["file"], document["id"]) for document in documents)
    taken: Counter[str] = Counter()
    for document in documents:
        own, file = document["id"], document["file"]
        if own and ids[own] == 1:
            name = own
        elif own and ids_in_file[file, own] == 1:
            name = f"{file}#{own}"
        else:
            name = f"{file}#{document['place']}" if document["place"] else file
        taken[name] += 1
        document["doc_id"] = f"{corpus}:{name}" + (f"#{taken[name]}" if taken[name] > 1 else "")


def mark_reprints(documents: Sequence[Row]) -> None:
    """Across corpora and bins the earliest stays, even if it lies before the first bin."""
    dated = [each for each in documents if each["status"] in ("kept", "out_of_range") and each["signature"]]
    dated.sort(key=lambda each: (each["year"], not each["studied"], -each["words"], each["doc_id"]))
    by_id = {each["doc_id"]: each for each in dated}
    signatures = ((each["doc_id"], np.frombuffer(each["signature"], dtype="<u4")) for each in dated)
    for copy, original in find_reprints(signatures):
        if by_id[copy]["status"] == "kept":
            by_id[copy].update(
                status="duplicate", reason=f"it repeats {original} ({by_id[original]['year']})"
            )
