"""Judging each reading of a printed form by how that form is used in old books.

Letters alone make `Conradus` a spelling of `comrades`. The corpus knows better: the form is far commoner
than such a rewriting would be, always has a capital, and keeps other company. MorphAdorner's lemmas teach a
classifier how to weigh those signs.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from semchange_assets.tagging.lexicon import Lexicon, Standing
from semchange_assets.tagging.spelling import Speller, Spelling, plain_letters
from semchange_assets.tagging.tokens import tokenise
from semchange_assets.tagging.training.morphadorner import Entries
from semchange_assets.tagging.training.reference import paragraphs_by_text

FEWEST_USES = 2
NEIGHBOURS = 600  # the commonest words; the others count by their kind
SMOOTHING = 30  # uses
PLAIN_REWRITING = 4.2
TRIFLING_REWRITING = 2.6
TEACHERS_SHARE = 0.15
LEAST_CHANCE = 0.35
OLD_BOOKS = (1550, 1699)
# What must speak for a reading, and what against it, whatever slips the teacher has made.
_DIRECTIONS = {"fit": 1, "fitter": 1} | dict.fromkeys(
    ["rewriting", "dearer", "behind", "excess", "more_capitals", "strange_company"], -1
)
_CAPITAL, _STRANGE, _OTHER = range(NEIGHBOURS, NEIGHBOURS + 3)


@dataclass(frozen=True)
class Usage:
    """By form, in plain letters."""

    forms: list[str]
    uses: np.ndarray
    texts: np.ndarray
    within: np.ndarray  # uses that do not open a sentence
    capitalised: np.ndarray  # of those
    before: sparse.csr_array  # forms by the forms before them


def count_usage(texts: Iterable[list[str]]) -> Usage:
    place: dict[str, int] = {}
    ids, is_within, is_capital, distinct = [], [], [], []
    for paragraphs in filter(None, texts):
        tokens = tokenise(paragraphs)
        own = np.array([place.setdefault(plain_letters(form), len(place)) for form in tokens.forms], np.int32)
        ids.append(own[tokens.form_id])
        is_within.append(~tokens.opens_sentence)
        is_capital.append(np.array([form[0].isupper() for form in tokens.forms])[tokens.form_id])
        distinct.append(np.unique(ids[-1]))
    forms, within, capital = (np.concatenate(each) for each in (ids, is_within, is_capital))
    counted = (forms, np.concatenate(distinct), forms[within], forms[within & capital])
    uses, spread, inside, capitals = (np.bincount(each, minlength=len(place)) for each in counted)
    pairs = sparse.coo_array((np.ones(len(forms) - 1), (forms[1:], forms[:-1])), (len(place),) * 2)
    return Usage(list(place), uses, spread, inside, capitals, pairs.tocsr())


def describe_readings(usage: Usage, lexicon: Lexicon) -> pl.DataFrame:
    """A row of evidence for each form and each word that the letters alone allow it to be."""
    spellings = Speller(lexicon).spell(usage.forms)
    plainly = [_plain_reading(spelling, lexicon) for spelling in spellings]
    pairs = [
        (at, word, cost - lexicon.cost[lexicon.place[word]], cost - readings[0][1], rank)
        for at, spelling in enumerate(spellings)
        if usage.uses[at] >= FEWEST_USES and (readings := spelling.in_old_text)
        for rank, (word, cost) in enumerate(readings)
        if word != spelling.plain and word in lexicon.place and cost > lexicon.cost[lexicon.place[word]]
    ]
    form, words, rewriting, behind, rank = map(np.array, zip(*pairs, strict=True))
    word = np.array([lexicon.place[each] for each in words])
    # What is known of a word comes from its plain spellings, other than the one that is being judged.
    read = np.flatnonzero(np.array(plainly) >= 0)
    spelt_as = sparse.csr_array(
        (np.ones(len(read)), (np.array(plainly)[read], read)), (len(lexicon.word), len(plainly))
    )
    is_own = np.array(plainly)[form] == word

    def of_word(counts: np.ndarray) -> np.ndarray:
        return (spelt_as @ counts)[word] - is_own * counts[form]

    company = _company(usage, plainly)
    usual = company.sum(axis=0) / company.sum()
    own = company[form].tocoo()
    theirs = (spelt_as @ company)[word[own.row], own.col] - is_own[own.row] * own.data
    expected = (theirs + SMOOTHING * usual[own.col]) / (2 * of_word(usage.uses)[own.row] + SMOOTHING)
    fit = np.bincount(own.row, own.data * np.log(expected / usual[own.col]), len(form))
    strange = company[:, [_STRANGE, _STRANGE + _OTHER + 1]].sum(axis=1)
    uses = usage.uses[form]
    return pl.DataFrame(
        {
            "form": [usage.forms[at] for at in form],
            "word": words,
            "rewriting": rewriting,
            "behind": behind,
            "rank": rank,
            "letters": [len(usage.forms[at]) for at in form],
            "is_listed": [usage.forms[at] in lexicon.place for at in form],
            "uses": uses,
            "texts": usage.texts[form],
            "excess": np.log(uses / (of_word(usage.uses) + 1)) + rewriting,
            "capitals": (usage.capitalised[form] + 0.25) / (usage.within[form] + 0.5),
            "word_capitals": (of_word(usage.capitalised) + 0.25) / (of_word(usage.within) + 0.5),
            "fit": fit / uses,
            "strange_company": strange[form] / (2 * uses),
        }
    )


def _plain_reading(spelling: Spelling, lexicon: Lexicon) -> int:
    word, cost = spelling.in_old_text[0]
    place = lexicon.place.get(word, -1)
    is_word = place >= 0 and (word != spelling.plain or lexicon.standing[place] != Standing.NAME)
    return place if is_word and cost - lexicon.cost[place] < PLAIN_REWRITING else -1


def _company(usage: Usage, plainly: list[int]) -> sparse.csr_array:
    """Each form's uses by the neighbour before, and then by the neighbour after."""
    names = [word if word >= 0 else form for form, word in zip(usage.forms, plainly, strict=True)]
    totals: Counter[int | str] = Counter()
    for name, uses in zip(names, usage.uses.tolist(), strict=True):
        totals[name] += uses
    common = {name: at for at, (name, _) in enumerate(totals.most_common(NEIGHBOURS))}
    is_name = usage.capitalised > 0.9 * usage.within
    kinds = [
        common.get(name, _CAPITAL if capital else _OTHER if isinstance(name, int) else _STRANGE)
        for name, capital in zip(names, is_name, strict=True)
    ]
    as_kind = sparse.csr_array((np.ones(len(kinds)), (np.arange(len(kinds)), kinds)))
    return sparse.hstack([usage.before @ as_kind, usage.before.T @ as_kind], format="csr")


def teachers_verdicts(readings: pl.DataFrame, entries: Entries, lexicon: Lexicon) -> pl.Series:
    """Whether the teacher often gives the form that word's lemma. Null where it lacks the form."""
    lemmas: dict[str, Counter[str]] = {}
    for spelling, analyses in entries.items():
        for _, lemma, count in analyses:
            lemmas.setdefault(spelling.lower(), Counter())[lemma.lower()] += count

    def agrees(form: str, word: str, rewriting: float) -> bool | None:
        if form not in lemmas:
            return None
        stem = word.removesuffix("ly")
        stems = {word, word.removesuffix("s"), stem, f"{stem}le", f"{stem[:-1]}y", f"{stem}e"}
        tables = (lexicon.noun_lemma, lexicon.verb_lemma, lexicon.graded_lemma)
        ours = stems | {table.get(each, each) for table in tables for each in stems}
        ours |= {lemma for lemma, _ in lemmas.get(word, Counter()).most_common(1)}
        is_given = sum(lemmas[form][lemma] for lemma in ours) >= TEACHERS_SHARE * lemmas[form].total()
        # The teacher's own lemmas are often left in old spelling.
        return is_given or (None if rewriting < TRIFLING_REWRITING else False)

    judged = [agrees(*row) for row in readings.select("form", "word", "rewriting").iter_rows()]
    return pl.Series(judged, dtype=pl.Boolean)


def judge_readings(readings: pl.DataFrame, verdicts: pl.Series, seed: int) -> pl.DataFrame:
    """Each form, with the `words` that it may stand for. A word in its own right has none."""
    signs = readings.with_columns(
        more_capitals=pl.col("capitals") - pl.col("word_capitals"),
        dearer=pl.col("rewriting") - pl.min("rewriting").over("form"),
        fitter=pl.col("fit") - pl.max("fit").over("form"),
    ).drop("form", "word")
    directions = [_DIRECTIONS.get(sign, 0) for sign in signs.columns]
    evidence = signs.to_numpy()
    classifier = HistGradientBoostingClassifier(
        min_samples_leaf=60, monotonic_cst=directions, random_state=seed
    )
    classifier.fit(evidence[verdicts.is_not_null().to_numpy()], verdicts.drop_nulls().to_numpy())
    chance = pl.col("chance")
    is_kept = (chance >= LEAST_CHANCE) & (chance >= chance.max() / 2)
    return (
        readings.with_columns(chance=classifier.predict_proba(evidence)[:, 1])
        .group_by("form")
        .agg(words=pl.col("word").filter(is_kept).str.join(" "))
        .sort("form")
    )


def build_printed_forms(corpus: Path, entries: Entries, lexicon: Lexicon, seed: int) -> pl.DataFrame:
    unjudged = replace(lexicon, printed=None)
    readings = describe_readings(count_usage(paragraphs_by_text(corpus, *OLD_BOOKS)), unjudged)
    return judge_readings(readings, teachers_verdicts(readings, entries, lexicon), seed)
