"""Metadata tables, and finding the row that describes a text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from semchange_assets.corpus.spreadsheets import Layout, read_table
from semchange_assets.corpus.texts import Unreadable
from semchange_assets.project.errors import SettingsError

FOLDER_RANK = 1000  # after every way to name a file
_ENDINGS = re.compile(r"(\.(headed|txt|text|xml|tei|hdr|html?|conllu?|vrt|wlp|gz|xz|zst|bz2|zip|tar|tgz))+$")


@dataclass(frozen=True)
class Description:
    file: str
    place: str  # where this was said, for messages
    date: str | None = None
    author: str | None = None
    title: str | None = None
    genre: str | None = None
    source: str | None = None
    problem: str | None = None
    doubt: str | None = None

    def facts(self) -> tuple[str | None, ...]:
        return self.date, self.author, self.title, self.genre, self.source, self.problem


def read_metadata(path: Path, renamed: Mapping[str, str], encoding: str | None = None) -> list[Description]:
    layout = Layout([("file", "id"), ("year", "author", "genre", "title", "source")], renamed)
    try:
        rows = list(read_table(path.read_bytes(), layout, encoding))
    except Unreadable as reason:
        raise SettingsError(f"The metadata table {path} cannot be used, because {reason}.") from None
    return [
        Description(
            file=row.get("file") or row.get("id", ""),
            place=f"row {number} of {path.name}",
            date=row.get("year") or None,
            author=row.get("author") or None,
            title=row.get("title") or None,
            genre=row.get("genre") or None,
            source=row.get("source") or None,
            problem=f"in {path.name}, {row['problem']}" if "problem" in row else None,
            doubt=row.get("doubt"),
        )
        for number, row in rows
    ]


def _parts(file: str) -> tuple[str, ...]:
    path = unicodedata.normalize("NFC", file).replace("\\", "/")
    return tuple(part.strip() for part in path.split("/") if part not in ("", "."))


def _loosely(parts: tuple[str, ...]) -> tuple[str, ...]:
    """Without letter case, file endings, or the leading zeros that a spreadsheet drops."""
    *folders, name = (part.casefold() for part in parts or ("",))
    name = _ENDINGS.sub("", name)
    return (*folders, name.lstrip("0") if name.isdigit() else name)


def match_descriptions(
    names: Iterable[Iterable[str]], descriptions: Iterable[Description]
) -> tuple[dict[int, Description], list[Description]]:
    """Descriptions by the index of the text that they describe, and those that describe none.

    `names` gives the names that each text answers to. A row may leave out a file's folders or ending, or
    have more folders in front. Where that fits several files, none is guessed at. A row that names a folder
    or an archive describes the files in it that have no row of their own.
    """
    exact: dict[tuple[str, ...], list[int]] = defaultdict(list)
    whole: dict[tuple[str, ...], list[int]] = defaultdict(list)
    tails: dict[tuple[str, ...], dict[int, tuple[str, ...]]] = defaultdict(dict)
    folders: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, own_names in enumerate(names):
        for parts in map(_parts, own_names):
            exact[parts].append(index)
            loose = _loosely(parts)
            whole[loose].append(index)
            for start in range(len(loose)):
                tails[loose[start:]][index] = parts
            for end in range(1, len(parts)):
                folder = _loosely(parts[:end])
                for start in range(end):
                    folders[folder[start:]][folder].append(index)

    offers: dict[int, list[tuple[int, Description]]] = defaultdict(list)
    unused = []
    for row in descriptions:
        parts = _parts(row.file)
        loose = _loosely(parts)
        if parts in exact:
            rank, found = 0, exact[parts]
        elif loose in whole:
            rank, found = 1, whole[loose]
        elif loose in tails:
            rank, found = 2, list(tails[loose])
            if len(set(tails[loose].values())) > 1:
                problem = f"{row.place} names {row.file}, which fits several files; add the folder"
                row = Description(row.file, row.place, problem=problem)
        elif loose in folders:
            fitting = {loose: folders[loose][loose]} if loose in folders[loose] else folders[loose]
            # The innermost folder's row wins.
            rank, found = (
                FOLDER_RANK - max(map(len, fitting)),
                [at for each in fitting.values() for at in each],
            )
            if len(fitting) > 1:
                problem = f"{row.place} names {row.file}, which fits several folders; give its whole path"
                row = Description(row.file, row.place, problem=problem)
        else:
            shorter = (loose[start:] for start in range(1, len(loose)))
            rank, found = 3, next((whole[tail] for tail in shorter if tail in whole), [])
        for index in found:
            offers[index].append((rank, row))
        if not found:
            unused.append(row)
    return {index: _best(offered, unused) for index, offered in offers.items()}, unused


def _best(offered: list[tuple[int, Description]], unused: list[Description]) -> Description:
    closest = min(rank for rank, _ in offered)
    unused += [row for rank, row in offered if closest < rank <= 3]
    first, *others = (row for rank, row in offered if rank == closest)
    for other in others:
        if other.facts() != first.facts():
            problem = f"{first.place} and {other.place} describe it differently; remove one"
            return Description(first.file, first.place, problem=problem)
    return first
