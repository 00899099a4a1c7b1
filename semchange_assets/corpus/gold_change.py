"""People's judgements of change: truth files of SemEval-2020 Task 1, and DWUG folders."""

import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from semchange_assets.corpus.decoding import decode
from semchange_assets.corpus.spreadsheets import WORKBOOK_SIGNATURES, Layout, read_rows
from semchange_assets.project.errors import SettingsError

_RATED_WORD = re.compile(r"""[\s,;]*"?([^\s,;"|]+)"?[\s,;|]+"?(-?\d*[.,]?\d+(?:[eE][-+]?\d+)?)"?[\s,;|]*""")
_LIKE_A_ROW = re.compile(r"(?i)_(nn|vb)\b|\d[.,]\d|\b(n/?a|nan|inf\w*)\W*$")  # and so no heading
_CLASS = re.compile(r"_(nn|vb|jj|rb|n|v|a)$")


def _layout(*fields: str) -> Layout:
    return Layout([[name] for name in fields], headings={name: (name.replace("_", ""),) for name in fields})


def without_class(word: str) -> str:
    """SemEval writes `plane_nn`."""
    return _CLASS.sub("", word)


def read_truth(path: Path) -> dict[str, float]:
    """Lines of a word and a number. Headings above the first are passed over."""
    data, truth = path.read_bytes(), dict[str, float]()
    if data.startswith(WORKBOOK_SIGNATURES):
        raise SettingsError(f"{path} is a workbook. Save it as CSV or as text.")
    text = unicodedata.normalize("NFKC", decode(data, None).text)
    for number, line in enumerate(text.splitlines(), start=1):
        if line.startswith("#") or not line.strip(' \t,;|"'):
            continue
        if not (found := _RATED_WORD.fullmatch(line)):
            if truth or _LIKE_A_ROW.search(line):
                raise SettingsError(f"Line {number} of {path} should be a word and a number: {line[:80]!r}")
            continue
        word, value = found[1].lower(), float(found[2].replace(",", "."))
        if truth.setdefault(word, value) != value:
            raise SettingsError(f"Line {number} of {path} gives {word} a second number. Keep one.")
    if not truth:
        raise SettingsError(f"{path} has no line of a word and a number, such as: plane_nn 0.88")
    return truth


class JudgedWord(NamedTuple):
    word: str
    change: float
    usages: pl.DataFrame  # before, target, after, is_later, and the judged sense if there is one


def read_dwug(folder: Path) -> list[JudgedWord]:
    """Each word of `stats/opt/stats_groupings.csv`, with its usages from `data/<word>/uses.csv`."""
    stats = _table(folder / "stats" / "opt", "stats_groupings")
    if not stats.is_file():
        raise SettingsError(f"{folder} is not a DWUG folder: it has no {stats.relative_to(folder)}.")
    words = []
    for number, row in read_rows(stats, _layout("lemma", "grouping", "change_graded"), "The table"):
        try:
            change = float(row["change_graded"].replace(",", "."))
            earlier, later = row["grouping"].split("_")
            if not math.isfinite(change):
                raise ValueError(change)
        except ValueError:
            raise SettingsError(
                f"Row {number} of {stats} needs a grouping such as 1_2, and a number."
            ) from None
        usages = pl.DataFrame(list(_usages(folder, row["lemma"], earlier, later)), infer_schema_length=None)
        if usages.is_empty() or usages["is_later"].n_unique() < 2:
            raise SettingsError(f"{row['lemma']} in {folder} needs uses in both {earlier} and {later}.")
        words.append(JudgedWord(row["lemma"], change, usages))
    return words


def _table(folder: Path, name: str) -> Path:
    """Some DWUGs end their files in .tsv."""
    return tsv if (tsv := folder / f"{name}.tsv").is_file() else folder / f"{name}.csv"


def _usages(folder: Path, word: str, earlier: str, later: str) -> Iterator[dict[str, object]]:
    uses, clusters = _table(folder / "data" / word, "uses"), _table(folder / "clusters" / "opt", word)
    if not uses.is_file():
        raise SettingsError(f"There is no file {uses}. Unpack the whole DWUG archive.")
    judged = read_rows(clusters, _layout("identifier", "cluster"), "The table") if clusters.is_file() else []
    senses = {row["identifier"]: row["cluster"] for _, row in judged if row["cluster"] != "-1"}
    # Not by read_rows: the offsets count a context's opening spaces and quotation marks.
    lines = decode(uses.read_bytes(), None).text.split("\n")
    header = [name.strip().lower() for name in lines[0].split("\t")]
    for number, line in enumerate(lines[1:], start=2):
        row = dict(zip(header, line.rstrip("\r").split("\t"), strict=False))
        if not line.strip():
            continue
        try:
            start, end = map(int, row["indexes_target_token"].split(":"))
            text, grouping, name = row["context"], row["grouping"], row["identifier"]
        except (KeyError, ValueError):
            raise SettingsError(
                f"Line {number} of {uses} needs identifier, grouping, context and indexes_target_token, "
                "between tabs. Use the file as DWUG publishes it."
            ) from None
        if not text[start:end] or text[start].isspace():
            raise SettingsError(
                f"In line {number} of {uses}, {start}:{end} is not the place of a word in the context. Use "
                "the file as DWUG publishes it."
            )
        if grouping in (earlier, later):
            yield {
                "before": text[:start],
                "target": text[start:end],
                "after": text[end:],
                "is_later": grouping == later,
                "sense": senses.get(name),
            }
