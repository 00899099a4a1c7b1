"""Labelling samples of the reference corpus with spaCy and MorphAdorner's counts together."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from semchange_assets.tagging.lexicon import Capitals, Lexicon, Standing
from semchange_assets.tagging.spacy_tagger import cased_like
from semchange_assets.tagging.spelling import is_illegible
from semchange_assets.tagging.tagsets import TAG_BIT, UNIVERSAL_OF_PENN, tag_mask, universal_tags, word_set
from semchange_assets.tagging.tokens import tokenise
from semchange_assets.tagging.training.morphadorner import Entries, TrigramTeacher
from semchange_assets.tagging.training.sentences import Sentence, Word
from semchange_assets.tagging.vocabulary import Vocabulary

# What spaCy, which learnt from modern news, is shown in the place of words that it never met.
_STAND_INS = {
    "thou": "you", "thee": "him", "ye": "you", "thy": "your", "thine": "your", "thyself": "yourself",
    "hast": "have", "hadst": "had", "dost": "do", "didst": "did", "shalt": "shall", "wilt": "will",
    "wast": "were", "wert": "were", "canst": "can", "wouldst": "would", "shouldst": "should", "mayst": "may",
    "couldst": "could", "unto": "to", "betwixt": "between", "whilst": "while", "amongst": "among",
    "spake": "spoke", "quoth": "said", "durst": "dared", "divers": "various", "sundry": "various",
    "thereof": "there", "whereof": "where", "wherewith": "whereby", "wherefore": "why", "whence": "where",
    "whither": "where", "hither": "here", "thither": "there", "thence": "there", "yea": "yes", "nay": "no",
    "therewith": "thereby", "thereunto": "there", "whereunto": "where", "hereof": "here", "withal": "too",
    "peradventure": "perhaps", "sith": "since", "albeit": "although", "howbeit": "however", "oft": "often",
    "“": '"', "”": '"', "‘": "'", "—": "--",
}  # fmt: skip
_ADAPTATION_RATE, _ADAPTATION_EPOCHS = 3e-4, 4
_COMPARING = word_set("more less rather other better otherwise worse sooner")
_PUNCTUATION_TAGS = {",": ",", ";": ":", ":": ":", ".": ".", "“": "``", "”": "''"}
_LATIN_WORDS = word_set(
    "et est non qui quod ad cum ut sed de ex nec si esse per pro ab sunt quae quam vel hoc"
)
_SHARED_WITH_LATIN = word_set("in a me , ; : &")
_LATIN_ENDING = re.compile(r"[a-z]+(?:u[smr]|ae|[ae]m|is|it|[aeiu]nt|[aio]|que|os|as|at|[aei]re)")
_PERSONAL = re.compile(r" (?:I|mee?|my|you|your)(?=[ ,.])")
_GUESSED = word_set("ye yt heare heere ther weare wher")
_OPEN = tag_mask(word_set("NN NNS VB VBP VBZ VBD VBN VBG JJ JJR JJS RB RBR RBS"))


class Opinions(NamedTuple):
    """One sentence before the teachers' votes are counted."""

    forms: list[str]
    norms: list[str]
    spacy: np.ndarray  # (tokens, Penn tags) probabilities
    trigram: np.ndarray | None


def is_like_a_letter(paragraph: str) -> bool:
    """Whether it is much about `I` and `you`."""
    return len(_PERSONAL.findall(paragraph)) > max(2, 0.06 * paragraph.count(" "))


def sample_paragraphs(texts: Iterable[list[str]], words: int, seed: int) -> list[str]:
    """About that many words of running prose, spread over the texts so that no long book dominates."""
    chance = random.Random(seed)
    pool = []
    for paragraphs in texts:
        prose = [paragraph for paragraph in paragraphs if 40 < len(paragraph) < 3000]
        pool += chance.sample(prose, min(len(prose), 8 * int(len(prose) ** 0.5)))
    chance.shuffle(pool)
    lengths = np.cumsum([paragraph.count(" ") + 1 for paragraph in pool])
    return pool[: int(np.searchsorted(lengths, words)) + 1]


class Teachers:
    def __init__(self, pipeline: str, morphadorner: Path, entries: Entries, lexicon: Lexicon) -> None:
        import spacy

        self._spacy: Any = spacy.load(pipeline, enable=["tok2vec", "tagger"])
        self.tags: list[str] = list(self._spacy.pipe_labels["tagger"])
        self._trigram = TrigramTeacher(morphadorner, entries, self.tags)
        self._lexicon = lexicon
        self._vocabulary = Vocabulary(lexicon)

    def adapt(self, gold: Sequence[Sentence], seed: int) -> None:
        """Train spaCy a little further on the gold, so that its labels follow the gold's conventions."""
        from spacy.tokens import Doc
        from spacy.training import Example
        from spacy.util import fix_random_seed

        fix_random_seed(seed)
        examples = []
        for sentence in gold:
            words = [word.form for word in sentence]
            tags = [word.tag if word.tag in self.tags else "" for word in sentence]
            examples.append(Example(Doc(self._spacy.vocab, words), Doc(self._spacy.vocab, words, tags=tags)))
        optimiser = self._spacy.create_optimizer()
        optimiser.learn_rate = _ADAPTATION_RATE
        chance = random.Random(seed)
        for _ in range(_ADAPTATION_EPOCHS):
            chance.shuffle(examples)
            for first in range(0, len(examples), 32):
                self._spacy.update(examples[first : first + 32], sgd=optimiser, drop=0.15)

    def consult(self, paragraphs: Sequence[str], is_early: bool) -> Iterator[Opinions]:
        from spacy.tokens import Doc

        tokens = tokenise(paragraphs)
        typed = self._vocabulary.types_of(tokens)
        entries = typed.entry[typed.type_id].tolist()
        bounds = [*np.flatnonzero(tokens.opens_sentence).tolist(), len(entries)]
        sentences = [self._read(entries[first:end], is_early) for first, end in pairwise(bounds)]
        tagger = self._spacy.get_pipe("tagger")
        for first in range(0, len(sentences), 64):
            batch = sentences[first : first + 64]
            docs = [Doc(self._spacy.vocab, words=shown) for _, _, shown in batch]
            docs = list(self._spacy.get_pipe("tok2vec").pipe(docs))
            for (forms, norms, shown), scores in zip(batch, tagger.model.predict(docs), strict=True):
                odds = np.exp(scores - scores.max(1, keepdims=True))
                cased = [
                    norm if word.islower() else cased_like(word, norm)
                    for word, norm in zip(shown, norms, strict=True)
                ]
                # The counts have no `&`, and are surer of `then` and `than` once those are told apart.
                printed = [
                    word if form.lower() == "then" or form == "&" else form
                    for form, word in zip(forms, cased, strict=True)
                ]
                trigram = self._trigram.support(printed, cased) if is_early else None
                yield Opinions(forms, norms, odds / odds.sum(1, keepdims=True), trigram)

    def _read(self, entries: Sequence[int], is_early: bool) -> tuple[list[str], list[str], list[str]]:
        """A sentence's forms, their norms, and the modern words that spaCy is shown."""
        lexicon, vocabulary = self._lexicon, self._vocabulary
        forms = [vocabulary.forms[entry >> 1] for entry in entries]
        norms: list[str] = []
        shown = []
        for at, (entry, form) in enumerate(zip(entries, forms, strict=True)):
            norm = vocabulary.norm(entry, "")
            place = lexicon.place.get(norm, -1)
            is_common = (
                lexicon.standing[place] in (Standing.CURRENT, Standing.INFLECTED)
                and lexicon.capitals(norm) < Capitals.OFTEN
            )
            if form[0].isupper() and not is_common:
                norm = vocabulary.norm(entry, "NNP")
            previous = norms[-1] if norms else ""
            if norm == "then" and is_early and _is_comparison(norms, lexicon):
                norm = "than"
            elif form.lower() in ("bee", "doe", "wee") and (previous in ("a", "the") or not is_early):
                norm = form.lower()
            word = _STAND_INS.get(norm, norm)
            if norm == "art" and "thou" in (previous, "".join(forms[at + 1 : at + 2]).lower()):
                word = "are"
            elif lexicon.standing[place] == Standing.INFLECTED:
                word = lexicon.verb_lemma.get(norm, norm)
            # Early printers capitalise any noun, which spaCy would take for a name.
            is_title = (
                any(other[0].isupper() and other != "I" for other in forms[at + 1 : at + 2])
                and lexicon.capitals(norm) == Capitals.SOMETIMES
            )
            if at == 0 or not (is_early and is_common) or is_title:
                word = cased_like(form, word) if not form.isupper() or len(form) < 4 else word.capitalize()
            norms.append(norm)
            shown.append("I" if word == "i" else word)
        return forms, norms, shown


def _is_comparison(before: Sequence[str], lexicon: Lexicon) -> bool:
    if not before or before[-1] in ("and", "but", "if", ";", ":"):
        return False
    for distance, word in enumerate(reversed(before[-14:])):
        if word in ("than", ".", "?") or (word in (";", ":") and distance > 3):
            break
        if word in _COMPARING or (word.endswith("er") and word in lexicon.graded_lemma):
            return distance < 8 or word in ("more", "rather", "better")
    return False


def _latin_words(forms: Sequence[str], lexicon: Lexicon) -> Iterator[int]:
    """Runs of Latin, which neither teacher knows and both would tag as English nouns."""

    def looks_latin(form: str) -> bool:
        word = form.lower()
        is_english = lexicon.cost[lexicon.place.get(word, -1)] < 14
        return word in _LATIN_WORDS or (not is_english and _LATIN_ENDING.fullmatch(word) is not None)

    places = range(len(forms))
    for is_latin, group in groupby(
        places, lambda at: forms[at] in _SHARED_WITH_LATIN or looks_latin(forms[at])
    ):
        run = list(group)
        sure = [at for at in run if forms[at] not in _SHARED_WITH_LATIN] if is_latin else []
        if len(sure) >= 3 and sum(forms[at].islower() for at in sure) >= 2:
            yield from (at for at in range(sure[0], sure[-1] + 1) if forms[at].isalpha())


def decide(opinions: Iterable[Opinions], tags: Sequence[str], lexicon: Lexicon) -> list[Sentence]:
    """Multiply the teachers' probabilities, and doubt an open-class tag that the dictionary does not list.

    Where the result is unsure, the word is left as context only.
    """
    bits = np.array([TAG_BIT.get(tag, 0) for tag in tags], dtype=np.uint64)
    is_open = bits & np.uint64(_OPEN) != 0
    is_usable = np.array([tag in UNIVERSAL_OF_PENN and tag not in ("XX", "ADD", "AFX", "LS") for tag in tags])
    is_possessive = np.array(tags) == "POS"
    # The rarer a word, the likelier it is that MorphAdorner's counts lack one of its tags.
    doubt = 0.001 + np.exp(np.minimum(lexicon.cost, 14) - 17)
    sentences = []
    for forms, norms, spacy, trigram in opinions:
        if any(map(is_illegible, norms)):
            continue
        places = [lexicon.place.get(norm, -1) for norm in norms]
        listed = lexicon.evidence[places, :1]
        is_unlisted = (listed != 0) & (listed & bits == 0) & is_open
        # spaCy is overconfident, the more so on old text, whose usage the dictionary also knows less well.
        trust, if_unlisted = (0.7, 0.15) if trigram is None else (0.3, 0.4)
        votes = (spacy + 1e-4) ** trust * np.where(is_unlisted, if_unlisted, 1.0) * is_usable
        if trigram is not None:
            is_clitic = np.array([[norm in ("'s", "'")] for norm in norms])  # NUPOS has no such token
            votes *= trigram + doubt[places, None] + is_possessive * is_clitic
        chosen = [tags[best] for best in votes.argmax(1)]
        is_sure = (votes.max(1) > 0.5 * votes.sum(1)).tolist()
        for at in _latin_words(forms, lexicon):
            chosen[at], is_sure[at] = "FW", True
        for at, form in enumerate(forms):
            if form in _PUNCTUATION_TAGS:
                chosen[at], is_sure[at] = _PUNCTUATION_TAGS[form], True
            # Which word such a spelling stands for was only guessed; respelt sentences teach these.
            if trigram is not None and form.lower() in _GUESSED:
                is_sure[at] = False
        words = zip(forms, chosen, universal_tags(norms, chosen), norms, is_sure, strict=True)
        sentences.append(
            [Word(form, tag, pos if sure else "", norm=norm) for form, tag, pos, norm, sure in words]
        )
    return sentences
