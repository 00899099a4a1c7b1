"""The words that stand near matches, or that `@` marks in them."""

import numpy as np
import polars as pl

from semchange_assets.search.index import NO_TOKEN, Index
from semchange_assets.search.kernel import UNMARKED
from semchange_assets.search.matching import Matches

REACH = 4
CLASSES = ("NOUN", "VERB", "ADJ", "ADV")


class Company:
    def __init__(self, index: Index, matches: Matches, is_marked: bool) -> None:
        self.lexicon = lexicon = index.lexicon
        if is_marked:
            types = index.types_at(np.maximum(matches.marked, matches.start))
            self.types, self.sides = (
                np.where(matches.marked == UNMARKED, NO_TOKEN, types)[:, None],
                np.zeros(1, int),
            )
        else:
            types = np.hstack(
                [index.beside(matches.start, -1, REACH), index.beside(matches.end - 1, 1, REACH)]
            )
            self.types = np.where(np.append(lexicon.has("pos", CLASSES), False)[types], types, NO_TOKEN)
            self.sides = np.repeat([-1, 1], REACH)
        self.lemmas = np.where(
            self.types == NO_TOKEN, -1, lexicon.codes["lemma"][self.types].astype(np.int32)
        )

    def places_of(self, lemma: str) -> np.ndarray:
        """Match x place."""
        return np.append(self.lexicon.has("lemma", [lemma]), False)[self.types]

    def counts(self, type_uses: np.ndarray) -> pl.DataFrame:
        """Each `collocate`, the `hits` that have it, and their `log_dice` given each type's uses."""
        ordered = np.sort(self.lemmas, axis=1)
        hits = np.bincount(ordered[np.diff(ordered, axis=1, prepend=-1) > 0])
        found = np.flatnonzero(hits)
        uses = np.bincount(self.lexicon.codes["lemma"], type_uses)[found]
        return pl.DataFrame(
            {
                "collocate": self.lexicon.values["lemma"].gather(found),
                "hits": hits[found],
                "log_dice": 14 + np.log2(2 * hits[found] / (len(ordered) + uses)),
            }
        )

    def marks(self, lemma: str | None) -> dict[str, pl.Series]:
        """For each match the printed form of that collocate, or of its first, and its side."""
        place = (self.places_of(lemma) if lemma else self.types != NO_TOKEN).argmax(axis=1)
        forms = self.lexicon.column("form", self.types[np.arange(len(place)), place])
        return {"collocate_form": forms, "collocate_side": pl.Series(self.sides[place])}
