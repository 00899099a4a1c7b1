"""A typed phrase or query as a pattern, held against what this project's tokens can be."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from semchange_assets.corpus.tagsets import TAGSETS, look_up
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices
from semchange_assets.project.word_classes import UNIVERSAL_POS
from semchange_assets.search.query import (
    Pattern,
    QueryError,
    Value,
    is_query,
    parse_query,
    phrase_pattern,
    values_in,
)
from semchange_assets.tagging.annotate import TaggerChoice, modern_spellings, normalise_phrase
from semchange_assets.tagging.tagsets import UNIVERSAL_OF_PENN

_CAPITALS = re.compile(r"\[\^?[^\]a-z]*A-Z[^\]a-z]*\]|\\p\{(?:Lu|Upper\w*)\}|\[:upper:\]")


class Sought(NamedTuple):
    pattern: Pattern
    remarks: list[str]  # where it will not be taken as typed


def understand(
    choice: TaggerChoice, written: str, usual: Callable[[str, str], str | None] = lambda form, attribute: None
) -> Sought:
    """`usual` gives a form's norm or lemma where a corpus leaves no doubt, which saves loading the tagger."""
    if is_query(written):
        check_query(written, choice.language == "en" and not (choice.model or choice.spacy))
        said = (
            remark for value in values_in(written) for remark in _check_words(written, value, choice, usual)
        )
        return Sought(parse_query(written), list(dict.fromkeys(said)))
    if re.search(r"\w[*|]|[*|]\w", written):
        query = " ".join(f'"{word}"' for word in re.sub(r"\.?\*", ".*", written).split())
        raise SettingsError(f"The phrase {written} is matched word for word. As a query, it is '{query}'.")
    known = [norm for word in written.split() if word.isalpha() and (norm := usual(word, "norm"))]
    if not (norms := known if len(known) == len(written.split()) else normalise_phrase(written, choice)):
        raise SettingsError(f"The phrase {written!r} holds no word.")
    remarks = []
    if "".join(norms) != "".join(written.lower().replace("’", "'").split()):
        printed = " ".join(f'[form="{re.escape(word)}"%c]' for word in written.split())
        modern = " ".join(norms)
        remarks.append(
            f'"{written}" is sought as its modern spelling, "{modern}", however that is printed. The '
            f"query {printed} finds your spelling alone."
        )
    return Sought(phrase_pattern(norms), remarks)


def check_query(query: str, has_penn_tags: bool) -> None:
    """All that can be checked without loading the tagger."""
    for value in values_in(query):
        if value.column in ("norm", "lemma") and not value.any_case and _CAPITALS.search(value.text):
            _refuse(
                query, value, f'modern spellings and lemmas have no capitals. Write [form="{value.text}"]'
            )
        if value.column == "tag" and has_penn_tags:
            _check_tags(query, value)
        if value.column == "pos":
            for part in value.parts():
                if not part.among(UNIVERSAL_POS):
                    _refuse(
                        query,
                        value,
                        f'"{part.text}" is no Universal POS. {choices(part.text, UNIVERSAL_POS)}',
                    )


def _refuse(query: str, value: Value, reason: str) -> NoReturn:
    sentence = reason[0].upper() + reason[1:].rstrip(".")
    found = re.search(f"(?<=[\"'“]){re.escape(value.text)}(?=[\"'”])", query)
    raise QueryError(
        f"The query {query} cannot find what it seems to ask for. {sentence}.",
        found.span() if found else (0, 0),
    )


def _check_tags(query: str, value: Value) -> None:
    penn = list(UNIVERSAL_OF_PENN)
    if re.search(r"(?i)\b(?:PR?P|WP)\$", value.text):
        _refuse(query, value, r"in a regular expression, $ means the end. Write PRP\$ or WP\$")
    for part in value.parts():
        if part.among(penn):
            continue
        if part.among(UNIVERSAL_POS):
            _refuse(query, value, f'`tag` holds Penn tags. Write [pos="{part.text}"]')
        meant = {
            own
            for tagset in TAGSETS
            for tag in [*part.among(list(tagset)), *part.words()]
            if (own := look_up(tag, tagset)[1]) in penn
        }
        if not meant:
            _refuse(query, value, f'"{part.text}" is no Penn tag. {choices(part.text, penn)}')
        if not meant <= set(value.among(penn)):
            right = "|".join(re.escape(str(tag)) for tag in sorted(meant, key=str))
            _refuse(
                query, value, f'`tag` holds Penn tags, whatever the corpus came with. Write [tag="{right}"]'
            )


def _check_words(
    query: str, value: Value, choice: TaggerChoice, usual: Callable[[str, str], str | None]
) -> Iterator[str]:
    """Refuses a value that no token can have, and remarks on one that finds less or more than it seems to."""
    if value.column not in ("norm", "lemma") or value.any_accent:
        return
    is_english, words = choice.language == "en", value.words()
    if is_english and value.among(["walketh"]) and not value.among(["walks", "walk", "walked"]):
        _refuse(query, value, f'the modern spelling of -eth is -s. Write [form="{value.text}"%c]')
    for word in words:
        if word not in (word.lower(), "I") and not value.any_case:
            yield f'"{word}" is found in any letter case. [form="{word}"] minds the case.'
    faults = {
        word: fault
        for word in words
        if usual(word, value.column) != word.lower() and (fault := _fault(word, value, choice))
    }
    if faults and len(faults) == len(value.parts()) and all(is_sure for is_sure, _ in faults.values()):
        _refuse(query, value, next(iter(faults.values()))[1])
    yield from (f"{reason}." for _, reason in faults.values())


def _fault(word: str, value: Value, choice: TaggerChoice) -> tuple[bool, str] | None:
    """Whether the word can never be found so, and why it is not all found."""
    from semchange_assets.tagging.known_words import lemma_of_inflected
    from semchange_assets.tagging.tokens import split_fused

    is_english, name = choice.language == "en", "lemma" if value.column == "lemma" else "word"
    if is_english and len(parts := split_fused(word)) > 1 and re.search("['’]|^cannot$", word.lower()):
        right = " ".join(f'"{norm}"' for norm in normalise_phrase(word, choice))
        return True, f"The word {word} is the two tokens {' and '.join(parts)}. Write {right}"
    spellings = modern_spellings(word, choice)
    modern = spellings.usual
    if is_english and name == "lemma":
        modern = lemma_of_inflected(modern) or modern
    if modern == word.lower() or value.among([modern]):
        return None
    is_sure = not spellings.may_stand or spellings.usual == word.lower()
    kind = "lemma" if name == "lemma" else "modern spelling"
    lead = "The" if is_sure else "In old texts the"
    return is_sure, (
        f'{lead} {kind} of {word} is {modern}. Write [{name}="{modern}"], or '
        f'[form="{word}"%c] for that printed form alone'
    )
