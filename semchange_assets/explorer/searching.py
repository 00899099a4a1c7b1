"""The explorer's search, and a word's frequency and company."""

import io
from collections import OrderedDict
from collections.abc import Mapping
from copy import copy
from functools import cache
from threading import Lock
from typing import Any

import altair as alt
import polars as pl

from semchange_assets.analysis import Lineage
from semchange_assets.engine.exports import write_csv
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.questions import REACH, UNKNOWN, Found, word_profile
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.project.errors import SettingsError
from semchange_assets.report.charts import ACCENT, SHADES, over_time
from semchange_assets.report.parts import Figure, chart_spec
from semchange_assets.search.limits import limited
from semchange_assets.search.lines import QUOTED, spaced, whole_words
from semchange_assets.search.query import as_stored, marks_collocate
from semchange_assets.search.sketch import query_of, query_of_company

PAGE, WIDEST = 40, 1500
MOST_SECONDS, MOST_HITS, MOST_DOWNLOADED = 10, 8_000_000, 200_000
KEPT_SEARCHES, KEPT_HITS = 16, 2_000_000
MOST_GENRES, MOST_FORMS, MOST_COLLOCATES = 6, 20, 10
SORTS = ("year", "author", "left", "right", "random")
_TEXTS = ("bin", "genre", "author")
_GENRE_COLOURS = [SHADES[0], "#d08c00", SHADES[2], "#2a9d6f", "#b5482a", SHADES[5]]

Asked = Mapping[str, str]

_kept: OrderedDict[str, tuple[Scan, Found]] = OrderedDict()
_keeping = Lock()


def _found(lineage: Lineage, asked: Asked, *narrowing: str) -> Found:
    """The last searches are kept, since a page, a sort or a click asks for them again."""
    query, corpus = asked["q"], lineage.published(TokenIndex)
    source, found = _kept.get(query, (None, None))
    if found is None or source is not corpus:
        with limited(MOST_SECONDS, MOST_HITS):
            found = Found(lineage, query)
    with _keeping:
        _kept[query] = corpus, found
        _kept.move_to_end(query)
        while len(_kept) > KEPT_SEARCHES or sum(len(each) for _, each in [*_kept.values()][:-1]) > KEPT_HITS:
            _kept.popitem(last=False)
    return _narrowed(found, asked, *narrowing)


def _narrowed(found: Found, asked: Asked, *names: str) -> Found:
    limits: dict[str, Any] = {name: asked[name] for name in names if asked.get(name)}
    if typed := " ".join(as_stored(limits.pop("author", "")).lower().split()):
        limits["authors_with"] = typed
    return found.narrowed(**limits) if limits else found


@cache
def _rate_chart(by_genre: bool) -> dict[str, Any]:
    base = over_time(190).encode(y=alt.Y("per_million:Q", title="hits in a million words"))
    if by_genre:
        base = base.encode(color=alt.Color("genre:N", title=None, scale=alt.Scale(range=_GENRE_COLOURS)))
    hints = [
        "bin:O",
        *["genre:N"] * by_genre,
        "hits:Q",
        "authors:Q",
        alt.Tooltip("per_million:Q", title="per million", format=",.2~f"),
    ]
    points = base.mark_circle(color=ACCENT, opacity=1, size=110, cursor="pointer").encode(tooltip=hints)
    return chart_spec(base.mark_line(color=ACCENT) + points)


def _rates(found: Found, by_genre: bool) -> dict[str, Any]:
    named = copy(found)
    named.texts = found.texts.with_columns(pl.col("genre").fill_null(UNKNOWN))
    rows = named.counts(["bin", "genre"] if by_genre else ["bin"], None)
    if by_genre:
        largest = rows.group_by("genre").agg(pl.sum("words")).sort("words", "genre").tail(MOST_GENRES)
        rows = rows.join(largest, on="genre", how="semi", maintain_order="left")
    return Figure("rate", "", "", _rate_chart(by_genre), rows).spec()


def _lines(found: Found, asked: Asked, page: slice, reach: int) -> list[dict[str, Any]]:
    sort = asked["sort"] if asked.get("sort") in SORTS else "year"
    lines = (
        found.lines(sort=sort, page=page, reach=reach).with_columns(whole_words(reach)).with_columns(spaced())
    )
    return [
        {"words": [*map(line.get, (*QUOTED, "collocate_form", "collocate_side"))]}
        | {name: line[name] for name in ("year", "author", "genre")}
        | {"title": line["title"] or line["doc_id"]}
        for line in lines.to_dicts()
    ]


def search(lineage: Lineage, asked: Asked) -> dict[str, Any]:
    """The chart keeps to every limit that a click on one of its points does not replace."""
    found, by_genre = _found(lineage, asked), bool(asked.get("genres"))
    drawn = _narrowed(found, asked, "form", "collocate", "author", *["genre"] * (not by_genre))
    shown, first = _narrowed(drawn, asked, "bin", "genre"), (max(1, int(asked.get("page", 1))) - 1) * PAGE
    is_emptied = len(found) > 0 == len(shown)
    return {
        "total": len(shown),
        "pageSize": PAGE,
        "remarks": found.remarks + [f"The limits leave none of its {len(found):,} hit(s)."] * is_emptied,
        "hasMark": marks_collocate(drawn.pattern),
        "chart": _rates(drawn, by_genre),
        "lines": _lines(shown, asked, slice(first, first + PAGE), REACH * (3 if asked.get("wide") else 1)),
    }


def passage(lineage: Lineage, asked: Asked) -> list[dict[str, Any]]:
    """One line, with its paragraph."""
    line = max(0, int(asked["line"]))
    return _lines(_found(lineage, asked, "form", "collocate", *_TEXTS), asked, slice(line, line + 1), WIDEST)


def company(lineage: Lineage, asked: Asked) -> dict[str, Any]:
    """Each is counted within the other limits, so that a click gives as many lines as it says."""
    forms = (
        _found(lineage, asked, "collocate", *_TEXTS)
        .printed_forms()
        .sort("count", "form", descending=[True, False])
    )
    collocates = _found(lineage, asked, "form", "genre", "author").company(MOST_COLLOCATES)
    return {
        "forms": forms.head(MOST_FORMS).rows(),
        "moreForms": len(forms[MOST_FORMS:]),
        "collocates": collocates.group_by("bin", maintain_order=True).agg("collocate", "hits").rows(),
    }


def download(lineage: Lineage, asked: Asked) -> bytes:
    found, text = _found(lineage, asked, "form", "collocate", *_TEXTS), io.StringIO()
    if len(found) > MOST_DOWNLOADED:
        raise SettingsError(
            f"A download holds {MOST_DOWNLOADED:,} lines. Narrow the search, or use `semchange kwic "
            "--format csv`."
        )
    lines = found.lines(sort=asked["sort"] if asked.get("sort") in SORTS else "year")
    write_csv(text, lines.columns, lines.iter_rows())
    return text.getvalue().encode("utf-8-sig")


def word(lineage: Lineage, asked: Asked) -> dict[str, Any]:
    lemma, sketch, *_ = word_profile(lineage, asked["word"].partition("/")[0])
    company = sketch.company.group_by("bin", "relation", maintain_order=True).head(MOST_COLLOCATES // 2)
    return {
        "uses": len(sketch.uses),
        "q": query_of(lemma),
        "lemmas": sketch.lemmas,
        "chart": Figure("rate", "", "", _rate_chart(False), sketch.by_bin.rename({"uses": "hits"})).spec(),
        "company": [
            {
                "bin": bin,
                "relation": relation,
                "shown": shown,
                "q": query_of_company(lemma, relation, other, shown),
            }
            for bin, relation, other, shown in company.select("bin", "relation", "lemma", "shown").rows()
        ],
    }
