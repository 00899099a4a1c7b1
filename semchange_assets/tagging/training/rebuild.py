"""The recipe for the shipped English tagger."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import polars as pl

from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.annotate import TaggerChoice, tagger_identity
from semchange_assets.tagging.lexicon import Lexicon, Standing
from semchange_assets.tagging.model import SHIPPED_MODEL, Model
from semchange_assets.tagging.spelling import plain_letters
from semchange_assets.tagging.tagsets import universal_tags
from semchange_assets.tagging.training.fitting import fit_model
from semchange_assets.tagging.training.gold import read_gold
from semchange_assets.tagging.training.morphadorner import read_entries
from semchange_assets.tagging.training.printed_forms import build_printed_forms
from semchange_assets.tagging.training.reference import paragraphs_by_text
from semchange_assets.tagging.training.respelling import Respeller
from semchange_assets.tagging.training.rewrite_rules import learn_rules, spelling_pairs
from semchange_assets.tagging.training.scoring import FIVE_CLASSES
from semchange_assets.tagging.training.sentences import Sentence
from semchange_assets.tagging.training.teachers import (
    Opinions,
    Teachers,
    decide,
    is_like_a_letter,
    sample_paragraphs,
)
from semchange_assets.tagging.training.word_list import build_word_list, with_usage

# First and last year, source, and share of the words that the teachers label.
SAMPLES = (
    (1550, 1599, "*", 0.12),
    (1600, 1649, "*", 0.13),
    (1650, 1699, "*", 0.21),
    (1700, 1799, "*", 0.12),
    (1800, 1949, "*", 0.20),
    (1950, 2049, "sotu", 0.10),
)
LETTER_LIKE_SAMPLE = (1550, 1699, "*", 0.12)
LAST_EARLY_YEAR = 1799  # MorphAdorner's counts vote up to here
EPOCHS = 5
_GOLD_REPEATS = 8  # human labels are few, and worth more than the teachers'


def consult_teachers(teachers: Teachers, corpus: Path, words: int, seed: int) -> Iterator[Opinions]:
    for first, last, source, share in SAMPLES:
        texts = paragraphs_by_text(corpus, first, last, source)
        yield from teachers.consult(
            sample_paragraphs(texts, int(share * words), seed), last <= LAST_EARLY_YEAR
        )
    first, last, source, share = LETTER_LIKE_SAMPLE
    texts = (list(filter(is_like_a_letter, text)) for text in paragraphs_by_text(corpus, first, last, source))
    yield from teachers.consult(sample_paragraphs(texts, int(share * words), seed), True)


def with_teachers_classes(gold: Sequence[Sentence]) -> list[Sentence]:
    """Where the treebank's two tags differ in class, as for `United` (NNP, ADJ), follow the Penn tag."""
    sentences = []
    for words in gold:
        implied = universal_tags(
            [plain_letters(w.form).replace("n't", "not") for w in words], [w.tag for w in words]
        )
        sentences.append(
            [
                word if FIVE_CLASSES.get(pos) == FIVE_CLASSES.get(word.pos) else word._replace(pos=pos)
                for word, pos in zip(words, implied, strict=True)
            ]
        )
    return sentences


def teach(
    taught: Sequence[Sentence], gold: Sequence[Sentence], words: pl.DataFrame, rules: pl.DataFrame, seed: int
) -> Model:
    respeller = Respeller(rules, seed)
    # Letters are mostly in the first person, so every such sentence is respelt, and a third of the rest.
    chosen = [
        sentence
        for number, sentence in enumerate(taught)
        if number % 3 == 0 or any(w.form == "I" for w in sentence)
    ]
    letters = respeller.respell([*chosen, *gold])
    lexicon = Lexicon.of(words, rules)
    return fit_model([*taught, *letters, *(list(gold) * _GOLD_REPEATS)], "en", lexicon, EPOCHS, seed)


def rebuild(
    reference: Path,
    scowl: Path,
    pipeline: str,
    out: Path,
    size: int,
    seed: int,
    report: Callable[[str], None],
) -> None:
    corpus, counts = reference / "english", reference / "gold" / "tagging" / "morphadorner"
    for needed in (corpus, counts / "emelexicon.lex.gz", counts / "emetransmat.mat.gz"):
        if not needed.exists():
            raise SettingsError(f"The reference data lacks {needed}.")
    tagger_identity(TaggerChoice(spacy=pipeline))
    gold = with_teachers_classes(read_gold([reference / "gold" / "tagging" / "ud_ewt_dev.conllu"]))

    report("Listing modern words")
    words = build_word_list(corpus, scowl)
    report("Learning rewrites")
    entries = read_entries(counts)
    current = words.filter("is_target", pl.col("standing") == int(Standing.CURRENT))["word"]
    rules = learn_rules(spelling_pairs(entries, frozenset(current)))
    report(f"Labelling {size:,} words")
    lexicon = Lexicon.of(words, rules)
    teachers = Teachers(pipeline, counts, entries, lexicon)
    teachers.adapt(gold, seed)
    taught = decide(consult_teachers(teachers, corpus, size, seed), teachers.tags, lexicon)
    report("Training")
    words = with_usage(words, taught)
    model = teach(taught, gold, words, rules, seed)

    out.mkdir(parents=True, exist_ok=True)
    words.write_parquet(out / "words.parquet", compression_level=19)
    rules.write_csv(out / "rewrites.tsv", separator="\t")
    report("Judging old forms")
    printed = build_printed_forms(corpus, entries, Lexicon.of(words, rules), seed)
    printed.write_parquet(out / "printed.parquet", compression_level=19)
    model.save(out / SHIPPED_MODEL.name)
