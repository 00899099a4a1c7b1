"""A phrase in the simple syntax of CQPweb, COCA or a search engine, as the query that it means."""

import re
from collections.abc import Callable

from semchange_assets.corpus.tagsets import TAGSETS, look_up
from semchange_assets.project.word_classes import UNIVERSAL_POS
from semchange_assets.search.query import Value, escaped
from semchange_assets.tagging.tagsets import UNIVERSAL_OF_PENN

Norms = Callable[[str], list[str]]
Occurs = Callable[[Value], bool]

_CLASSES = {
    **{name: name for name in UNIVERSAL_POS},
    **{"N": "NOUN|PROPN", "SUBST": "NOUN|PROPN", "V": "VERB|AUX", "A": "ADJ", "J": "ADJ", "R": "ADV"},
    **{"PREP": "ADP", "ART": "DET", "CONJ": "CCONJ|SCONJ"},
}
# Those that are seldom a word in capitals.
_LONE_TAG = re.compile(
    "|".join([*(name for name in UNIVERSAL_POS if name != "X"), "PREP|NNP?S?|JJ[RS]?|VB[DGNPZ]?|RB[RS]?|PRP"])
)
_REGULAR = re.compile(r"\.[*+?{]|\\[wd]|\(.*\|.*\)|\)[?*+]|^\^\w|[^\W\d]\$$")
_WILD = re.compile(r"\w\*|\*\w|[^\W\d]{2}\+|\+[^\W\d]{2}|\?[^\W\d]|\w\?\?")


def as_query(phrase: str, norms: Norms, occurs: Occurs) -> str | None:
    """None for an ordinary phrase."""
    is_capitals = phrase.isupper() and not all(map(_LONE_TAG.fullmatch, re.findall(r"\w+", phrase)))
    words = re.sub(
        r"(?<=\w)\s*\|\s*(?=\w)", "|", phrase if is_capitals else phrase.replace(" OR ", "|")
    ).split()
    read = [None if is_capitals and word.isalpha() else _special(word, norms, occurs) for word in words]
    if not any(read) or not re.search(r"\w", phrase):
        return None
    tokens = [own or quoted_words(norms(word)) for word, own in zip(words, read, strict=True)]
    for edge in (0, -1):  # where an optional word would say nothing
        tokens[edge] = tokens[edge].replace("[]?", "[]")
    return " ".join(filter(None, tokens))


def quoted_words(norms: list[str]) -> str:
    return " ".join(f'"{escaped(norm)}"' for norm in norms)


def class_test(word: str) -> str | None:
    """For a word that is plainly a tag."""
    return f"[{_tag_test(word)}]" if _LONE_TAG.fullmatch(word) else None


def is_eth(value: Value) -> bool:
    """Whether it asks for the ending -eth, which no modern spelling has."""
    return bool(value.among(["walketh"])) and not value.among(["walks", "walk", "walked"])


def _special(word: str, norms: Norms, occurs: Occurs) -> str | None:
    if not word.strip("*+"):
        return {"*": "[]?", "+": "[]"}.get(word, f"[]{{{word.count('+')},{len(word)}}}")
    if word.startswith("@") and word[1:]:
        return f"@{own}" if (own := _special(word[1:], norms, occurs)) else None
    if optional := re.fullmatch(r"\((\w+)\)([?*+])", word):
        return f"({_special(optional[1], norms, occurs) or quoted_words(norms(optional[1]))}){optional[2]}"
    if lemma := re.fullmatch(r"(?:\{|lemma[:=])([\w'’-]+)(?:/(\w+))?\}?(?:_(\S+))?", word):
        tag = _tag_test(lemma[2] or lemma[3] or "")
        return f'[lemma="{lemma[1].lower()}"{f" & {tag}" if tag else ""}]'
    if (tagged := re.fullmatch(r"([^_/]*)(?:_(?!to$|in$)(\S*[^_])|/([A-Z]{2,}))", word)) and (
        tag := _tag_test(tagged[2] or tagged[3])
    ):
        if not tagged[1].strip("*+"):
            return f"[{tag}]"
        return f"[{_word_test(tagged[1], norms, occurs)} & {tag}]"
    if _REGULAR.search(word) or _WILD.search(word):
        test = _word_test(word, norms, occurs)
        return test.removeprefix("word=") if test.startswith("word=") else f"[{test}]"
    if re.search(r"\w\|\w", word):
        options = [_special(each, norms, occurs) or quoted_words(norms(each)) for each in word.split("|")]
        joined = " | ".join(filter(None, options))
        return f"({joined})" if '" "' in joined or "[" in joined else joined.replace('" | "', "|")
    return class_test(word)


def _word_test(word: str, norms: Norms, occurs: Occurs) -> str:
    if _REGULAR.search(word):
        whole = re.sub(r"^\^(\w+)$", r"\1.*", re.sub(r"^(\w+)\$$", r".*\1", word))
        return f'word="{whole}"'
    if not _WILD.search(word):
        return f'word="{"|".join(escaped("".join(norms(each))) for each in word.split("|"))}"'
    # ? is any one letter in CQPweb, and makes the letter before optional in a regular expression.
    stars = re.sub(r"[*+]", r".\g<0>", re.sub(r"[.()\\{}^$]", r"\\\g<0>", word.lower()))
    optional = re.sub(r"(?<!\w)\?", ".", stars)
    readings = [*dict.fromkeys([stars.replace("?", "."), optional])]
    for column in ("form",) if is_eth(Value("norm", readings[0])) else ("norm", "form"):
        if found := "|".join(each for each in readings if occurs(Value(column, each, any_case=True))):
            return f'word="{found}"' if column == "norm" else f'form="{found}"%c'
    return f'word="{"|".join(readings)}"'


def _tag_test(written: str) -> str | None:
    tag = written.strip("{}").upper()
    stem = tag.rstrip(".*+")
    if stem in _CLASSES:
        return f'pos="{_CLASSES[stem]}"'
    if tag in UNIVERSAL_OF_PENN:
        return f'tag="{escaped(tag)}"'
    if stem and stem != tag and any(each.startswith(stem) for each in UNIVERSAL_OF_PENN):
        return f'tag="{escaped(stem)}.*"'
    for tagset in TAGSETS if written.isupper() or re.search(r"[\d*]", written) else ():
        pos, penn = look_up(stem, tagset)
        if pos:
            return f'tag="{escaped(penn)}"' if penn and stem == tag else f'pos="{pos}"'
    return None
