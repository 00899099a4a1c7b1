"""What a researcher asks of the tokens themselves: a concordance, counts, and a word's profile."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from semchange_assets.analysis import Lineage
from semchange_assets.corpus.authors import author_name
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.stored_index import open_indexes, with_passages
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tagger_choice import tagger_choice
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices
from semchange_assets.search.collocates import slot_for
from semchange_assets.search.company import Company
from semchange_assets.search.index import NO_TOKEN, Index
from semchange_assets.search.kernel import UNMARKED
from semchange_assets.search.lines import QUOTED, cut_lines, stripped
from semchange_assets.search.matching import Matches, find_every_match
from semchange_assets.search.meaning import understand
from semchange_assets.search.no_hits import occurs, why_no_hits
from semchange_assets.search.query import as_stored, marks_collocate
from semchange_assets.search.sketch import Sketch, sketch_word
from semchange_assets.search.slots import find_collocates

REACH = 150  # characters on each side of a line
UNKNOWN = "unknown"
SORTING_WORDS, LONGEST_FORM, COMMONEST = 3, 6, 5


@dataclass(frozen=True)
class Scope:
    """Which texts are searched. What is empty sets no limit."""

    bins: Sequence[str] = ()
    years: tuple[int, int] | None = None
    genres: Sequence[str] = ()
    authors: Sequence[str] = ()  # any part of a name
    corpora: Sequence[str] = ()

    def texts(self, documents: pl.LazyFrame) -> pl.DataFrame:
        texts = documents.filter(status="kept", studied=True).collect()
        limits = [pl.col("year").is_between(*self.years or (0, 9999))]
        limits += [pl.col("bin").is_in(list(self.bins))] if self.bins else []
        for name, given in (("genre", self.genres), ("author", self.authors), ("corpus", self.corpora)):
            known, wanted = texts[name].drop_nulls().unique().sort().to_list(), []
            for typed in given:
                sought = (
                    (author_name(typed) or typed) if name == "author" else as_stored(typed).strip()
                ).lower()
                if not (
                    fitting := [
                        each
                        for each in known
                        if (sought in each.lower() if name == "author" else sought == each.lower())
                    ]
                ):
                    raise SettingsError(
                        f"No studied text has the {name} {typed}. "
                        f"{choices(typed, get_close_matches(typed, known, 12, 0))}"
                    )
                wanted += fitting
            limits += [pl.col(name).is_in(wanted)] if given else []
        return texts.filter(limits)


class Found:
    """The hits of a phrase or query. Only the lines that are asked for are read from the texts."""

    def __init__(self, lineage: Lineage, written: str, scope: Scope = Scope()) -> None:
        lineage.graph.require_bins(scope.bins)
        self.scan = lineage.published(Documents, CleanedCorpus, TokenIndex, bins=scope.bins)
        self.indexes, self.language = open_indexes(self.scan), lineage.project.settings.language
        if not self.indexes:
            raise SettingsError(
                "There is no tagged text to search. Add a corpus to semchange.toml, or choose other bins."
            )
        indexes, tagger = self.indexes.values(), tagger_choice(lineage.project)
        self.pattern, self.remarks = understand(tagger, written, self._usual, partial(occurs, indexes))
        self.texts, self.matches, self.collocate = scope.texts(self.scan(Documents)), {}, ""
        for bin, index in self.indexes.items():
            matches = find_every_match(index, self.pattern)
            self.matches[bin] = matches.where(index.in_texts(matches.start, self.texts["doc_id"]))
        if not len(self):
            self.remarks.append(why_no_hits(indexes, self.pattern))

    def narrowed(
        self, *, form: str = "", collocate: str = "", authors_with: str = "", **texts: str
    ) -> "Found":
        """To a printed form, a collocate, or the texts with these values, where UNKNOWN is for none."""
        own = copy(self)
        own.texts = self.texts.filter(
            True, *(pl.col(name).fill_null(UNKNOWN) == value for name, value in texts.items())
        )
        if authors_with:
            own.texts = own.texts.filter(
                pl.col("author").str.to_lowercase().str.contains(authors_with, literal=True)
            )
        own.collocate, own.matches = collocate or self.collocate, {}
        for bin, index in self.indexes.items():
            matches = self.matches[bin]
            if texts or authors_with:
                matches = matches.where(index.in_texts(matches.start, own.texts["doc_id"]))
            if form:
                matches = matches.where((_spelt(index, _types_of(index, matches)) == form).to_numpy())
            if collocate:
                matches = matches.where(self._company(index, matches).places_of(collocate).sum(axis=1) > 0)
            own.matches[bin] = matches
        return own

    def _company(self, index: Index, matches: Matches) -> Company:
        return Company(index, matches, marks_collocate(self.pattern))

    def company(self, most: int) -> pl.DataFrame:
        """By bin, the commonest words that `@` marks, or else the most typical words nearby."""
        is_marked = marks_collocate(self.pattern)

        def counted(bin: str, index: Index) -> pl.DataFrame:
            needs_uses = not is_marked and len(self.matches[bin].start)
            uses = index.uses_in(self.texts["doc_id"]) if needs_uses else index.lexicon.uses
            return self._company(index, self.matches[bin]).counts(uses).with_columns(bin=pl.lit(bin))

        counts = pl.concat(counted(*each) for each in self.indexes.items())
        counts = counts.drop("log_dice") if is_marked else counts
        measure, fewest = ("hits", 1) if is_marked else ("log_dice", 2)
        ranked = counts.filter(pl.col("hits") >= fewest).sort("bin", -pl.col(measure), "collocate")
        return ranked.group_by("bin", maintain_order=True).head(most)

    def __len__(self) -> int:
        return sum(len(matches.start) for matches in self.matches.values())

    def _usual(self, form: str, attribute: str) -> str | None:
        """The norm or lemma that the corpus gives the form nine times in ten."""
        counts: Counter[str] = Counter()
        for lexicon in (index.lexicon for index in self.indexes.values()):
            types = np.flatnonzero(lexicon.has("form", {form, form.lower()}))
            for value, uses in zip(
                lexicon.column(attribute, types), lexicon.uses[types].tolist(), strict=True
            ):
                counts[value] += uses
        return next((value for value, uses in counts.items() if uses >= 0.9 * counts.total()), None)

    def _by_bin(self, columns: Callable[[Index, Matches], Mapping[str, Any]]) -> pl.DataFrame:
        return pl.concat(
            pl.DataFrame(dict(columns(self.indexes[bin], matches))) for bin, matches in self.matches.items()
        )

    def _hits(self, *described: str) -> pl.DataFrame:
        def columns(index: Index, matches: Matches) -> dict[str, Any]:
            texts = index.texts.select("doc_id", shelf="bin").join(
                self.texts, on="doc_id", how="left", maintain_order="left"
            )
            own = texts.with_columns(order=pl.col("doc_id").rank()).select("order", *described)
            return {**own[index.text_of(matches.start)].to_dict(), "number": np.arange(len(matches.start))}

        return self._by_bin(columns)

    def printed_forms(self) -> pl.DataFrame:
        """`form` and `count`. A long match is cut short."""

        def columns(index: Index, matches: Matches) -> dict[str, Any]:
            types = _types_of(index, matches)
            counted = types.group_by(types.columns).len()
            return {"form": _spelt(index, counted.drop("len")), "count": counted["len"]}

        return self._by_bin(columns).group_by("form").sum()

    def lines(
        self,
        *,
        sort: str = "year",
        most: int | None = None,
        sample: int | None = None,
        reach: int = REACH,
        seed: int = 1,
        page: slice | None = None,
    ) -> pl.DataFrame:
        """`sample` draws so many at random; `most` then keeps so many, evenly spread over their order.

        With `page`, only those lines are read, and their collocates' forms and sides are added.
        """
        hits, keys = self._hits("shelf", "year", *["author"] * (sort == "author")), list[str]()
        if sort in ("left", "right"):
            hits = hits.hstack(context := self._by_bin(partial(_context, -1 if sort == "left" else 1)))
            keys = context.columns
        if sample is not None and sample < len(hits):
            hits = hits[np.random.default_rng(seed).choice(len(hits), sample, replace=False)]
        keys += [*["author"] * (sort == "author"), "year", "order", "number"]
        if sort == "random":
            hits = hits[np.random.default_rng(seed).permutation(len(hits))][page or slice(None)]
        else:
            ordered = hits.lazy().sort(keys, nulls_last=True)
            hits = ordered.head(page.stop).collect()[page] if page else ordered.collect()
        if most is not None and most < len(hits):
            hits = hits[np.arange(most) * len(hits) // most]
        places, hits = [], hits.with_row_index("line").sort("number")
        for bin, index in self.indexes.items():
            own = hits.filter(shelf=bin)  # during a run, a text's new bin may not be the one that holds it
            matches = self.matches[bin].where(own["number"].to_numpy())
            types = np.where(
                matches.marked == UNMARKED,
                NO_TOKEN,
                index.types_at(np.maximum(matches.marked, matches.start)),
            )
            has_marks = page and (self.collocate or marks_collocate(self.pattern))
            marks = self._company(index, matches).marks(self.collocate) if has_marks else {}
            places.append(
                index.locate(matches.start, matches.end - 1).with_columns(
                    own["line"], collocate=index.lexicon.column("lemma", types), **marks
                )
            )
        lines = (
            with_passages(self.scan, pl.concat(places))
            .with_columns(cut_lines(reach))
            .with_columns(stripped())
        )
        described = lines.join(self.texts, on="doc_id").sort("line")
        return described.select(
            "year",
            "author",
            "title",
            "doc_id",
            *QUOTED,
            "collocate",
            "bin",
            "genre",
            "corpus",
            pl.col("^collocate_(form|side)$"),
        )

    def counts(self, by: Sequence[str] = ("bin",), classes: Sequence[str] | None = ()) -> pl.DataFrame:
        """A row for each group of the searched texts. Collocates are of `@` or these classes, unless None."""
        sizes = pl.concat(
            index.texts.select("doc_id", tokens_counted="words") for index in self.indexes.values()
        )
        groups = (
            self.texts.join(sizes, on="doc_id")
            .group_by(by)
            .agg(texts=pl.len(), words=pl.sum("tokens_counted"))
        )
        hits = self._hits(*dict.fromkeys([*by, "doc_id", "author", "year", "bin"]))
        counted = hits.group_by(by).agg(hits=pl.len(), authors=AUTHOR_ID.n_unique())
        rows = groups.join(counted, on=by, how="left", nulls_equal=True).with_columns(
            pl.col("hits", "authors").fill_null(0)
        )
        rows = rows.with_columns(per_million=(1e6 * pl.col("hits") / pl.col("words")).round(2).fill_nan(None))
        if classes is not None and (classes or marks_collocate(self.pattern)):
            slot, is_phrase = slot_for(self.language, classes), not marks_collocate(self.pattern)
            chosen = self._by_bin(
                lambda index, own: find_collocates(
                    index, own, slot, np.full(len(own.start), is_phrase)
                ).to_dict()
            )
            tallies = (
                hits.with_columns(chosen["collocate"])
                .drop_nulls("collocate")
                .group_by(*by, "collocate")
                .len()
            )
            listed = (
                tallies.sort("len", "collocate", descending=[True, False])
                .group_by(by)
                .agg(collocates=pl.format("{} {}", "collocate", "len").head(COMMONEST).str.join(", "))
            )
            rows = rows.join(listed, on=by, how="left", nulls_equal=True)
        return rows.sort(by, nulls_last=True)


def _types_of(index: Index, matches: Matches) -> pl.DataFrame:
    """A column for each of the first words, and one for whether there are more."""
    lengths = matches.end - matches.start
    rest = index.beside(matches.start, 1, min(LONGEST_FORM, lengths.max(initial=1)) - 1)
    rest[np.arange(1, rest.shape[1] + 1) >= lengths[:, None]] = NO_TOKEN
    return pl.DataFrame(
        np.column_stack([index.types_at(matches.start), rest, lengths > LONGEST_FORM]), orient="row"
    )


def _spelt(index: Index, types: pl.DataFrame) -> pl.Series:
    *words, is_cut = types
    forms = pl.DataFrame({each.name: index.lexicon.column("form", each.to_numpy()) for each in words})
    more = pl.when(pl.lit(is_cut) > 0).then(pl.lit("…"))
    return forms.select(pl.concat_str(pl.all(), more, separator=" ", ignore_nulls=True)).to_series()


def _context(side: int, index: Index, matches: Matches) -> dict[str, pl.Series]:
    types = index.beside(
        matches.start if side < 0 else matches.end - 1, side, SORTING_WORDS, within_sentence=False
    )
    return {f"word {at}": index.lexicon.column("norm", column) for at, column in enumerate(types.T)}


class WordProfile(NamedTuple):
    word: str
    sketch: Sketch
    texts: pl.DataFrame  # the studied rows of `documents`
    scan: Scan
    everything: bool = False  # whether long lists are wanted whole
    pos: str = ""  # the class, if one was asked for


def word_profile(lineage: Lineage, word: str) -> WordProfile:
    scan = lineage.published(Documents, CleanedCorpus, TokenIndex)
    if not (indexes := open_indexes(scan)):
        raise SettingsError("This project has no tagged text. Add a corpus to semchange.toml.")
    word, texts = " ".join(as_stored(word).lower().split()), Scope().texts(scan(Documents))
    return WordProfile(word, sketch_word(word, indexes, texts), texts, scan)
