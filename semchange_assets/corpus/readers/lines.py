"""Text files that are not prose: every word as `word_TAG`, or a sentence of lemmas to a line."""

import re
from collections.abc import Iterator

from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import Word, add_sentences, cut_at_full_stops
from semchange_assets.corpus.texts import Text, Unreadable

TAGGED_SHARE, FEWEST_TOKENS, SAMPLE = 0.8, 4, 20_000
_MARKUP = re.compile(r"</?[a-zA-Z][^<>\n]*>")
_TAG = r"(?P<tag>[A-Za-z][A-Za-z0-9$*+@%|-]{0,15}|[^\w\s]{1,2}|-[A-Z]+-)"
_TAGGED = [
    re.compile(pattern.replace("_", mark))
    for mark in "_/"
    for pattern in (rf"(?P<form>.+?)_{_TAG}_(?P<lemma>.+)", rf"(?P<form>.*)_{_TAG}")
]
# SemEval-2020 Task 1 marks its English targets in one word class only.
_MARKED = re.compile(r"\b([a-z]+)_(nn|vb)\b")
_CLASSES = {"nn": "NOUN", "vb": "VERB"}


def tagging_of(head: str) -> re.Pattern[str] | None:
    """The pattern that nearly all tokens follow."""
    tokens = _MARKUP.sub(" ", head[:SAMPLE]).split()
    enough = max(FEWEST_TOKENS, TAGGED_SHARE * len(tokens))
    marked = [token for token in tokens if "_" in token or "/" in token]
    return next((each for each in _TAGGED if sum(bool(each.fullmatch(t)) for t in marked) >= enough), None)


def read_word_tag(entry: Entry) -> Iterator[Text]:
    whole, text = entry.text(), Text(entry.name)
    if not (pattern := tagging_of(whole)):
        raise Unreadable("its words are not written as word_TAG or word/TAG; correct `format`")

    def word(token: str) -> Word:
        found = pattern.fullmatch(token)
        return Word(found["form"], found.groupdict().get("lemma"), found["tag"]) if found else Word(token)

    blocks = re.split(r"\n\s*\n", "\n".join(_MARKUP.sub(" ", whole).splitlines()))
    add_sentences(text, (each for block in blocks for each in cut_at_full_stops(map(word, block.split()))))
    yield text


def is_semeval(head: str) -> bool:
    # The search is slow, and every plain file comes this way.
    return "_nn" in head and len(_MARKED.findall(head)) >= FEWEST_TOKENS


def read_lemmas(entry: Entry) -> Iterator[Text]:
    def word(token: str) -> Word:
        marked = _MARKED.fullmatch(token)
        return Word(marked[1], token, pos=_CLASSES[marked[2]]) if marked else Word(token, token)

    text = Text(entry.name)
    add_sentences(text, ([word(token) for token in line.split()] for line in entry.text().splitlines()))
    yield text
