"""A typed phrase or query as a pattern, held against what this project's tokens can be."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from semchange_assets.corpus.tagsets import TAGSETS, look_up
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices, shorten
from semchange_assets.project.word_classes import UNIVERSAL_POS
from semchange_assets.search.query import (
    MOST_WORDS,
    Pattern,
    QueryError,
    Value,
    as_stored,
    escaped,
    is_query,
    parse_query,
    phrase_pattern,
    values_in,
)
from semchange_assets.search.wildcards import Occurs, as_query, class_test, is_eth, quoted_words
from semchange_assets.tagging.annotate import TaggerChoice, modern_spellings, normalise_phrase
from semchange_assets.tagging.tagsets import UNIVERSAL_OF_PENN

_CAPITALS = re.compile(r"\[\^?[^\]a-z]*A-Z[^\]a-z]*\]|\\p\{(?:Lu|Upper\w*)\}|\[:upper:\]")


class Sought(NamedTuple):
    pattern: Pattern
    remarks: list[str]  # where it will not be taken as typed


def understand(
    choice: TaggerChoice,
    written: str,
    usual: Callable[[str, str], str | None] = lambda form, attribute: None,
    occurs: Occurs | None = None,
) -> Sought:
    """`usual` gives a form's norm or lemma where a corpus leaves no doubt, which saves loading the tagger."""
    if is_query(written):
        check_query(written, choice.language == "en" and not (choice.model or choice.spacy))
        said = (
            remark
            for value in values_in(written)
            for remark in (*_other_reading(value), *_check_words(written, value, choice, usual, occurs))
        )
        return Sought(parse_query(written), list(dict.fromkeys(said)))
    if len((written := as_stored(written)).split()) > MOST_WORDS:
        raise SettingsError(
            f"The phrase {shorten(written)} has over {MOST_WORDS:,} words. Give a part of it."
        )
    if query := as_query(
        written, lambda word: normalise_phrase(word, choice), occurs or (lambda value: True)
    ):
        raise SettingsError(
            f"The phrase {written} would be matched word for word. As a query, it is '{query}'"
        )
    known = [norm for word in written.split() if word.isalpha() and (norm := usual(word, "norm"))]
    if not (norms := known if len(known) == len(written.split()) else normalise_phrase(written, choice)):
        raise SettingsError(f"The phrase {written!r} holds no word.")
    remarks = []
    if "".join(norms) != re.sub(r"[\s_]", "", written.lower().replace("’", "'")):
        printed = _as_printed(written, choice)
        is_printed_so = not occurs or all(map(occurs, values_in(printed)))
        remarks.append(
            f'"{written}" is sought as its modern spelling, "{" ".join(norms)}", however that is printed.'
            + f" The query {printed} finds your spelling alone." * is_printed_so
        )
    return Sought(phrase_pattern(norms), remarks)


def _as_printed(phrase: str, choice: TaggerChoice) -> str:
    from semchange_assets.tagging.tokens import tokenise

    tokens = tokenise([phrase], choice.language == "en")
    forms = (re.sub("['’]", "['’]", escaped(tokens.forms[number])) for number in tokens.form_id)
    return " ".join(f'[form="{form}"%c]' for form in forms)


def _other_reading(value: Value) -> Iterator[str]:
    """Where a value is sound, but its writer more likely had another tool's syntax in mind."""
    text, name = value.text, "word" if value.column == "norm" else value.column
    if value.column == "pos":
        classes, tags = value.among(UNIVERSAL_POS), value.among(list(UNIVERSAL_OF_PENN))
        if len(classes) < len(UNIVERSAL_POS) and {UNIVERSAL_OF_PENN[tag] for tag in tags} - set(classes):
            yield f'[pos="{text}"] takes {" and ".join(classes)}. For Penn tags, write [tag="{text}"]'
    elif re.fullmatch(r"[\w'’|*-]+", text) and (star := re.search(r"(\w)\*", text)):
        right = f'[{name}="{text.replace("*", ".*")}"{"%c" * value.any_case}]'
        yield f'In "{text}", the * repeats the {star[1]}. For any letters, write {right}'
    elif value.column != "tag" and text == ".":
        yield 'In a query, "." is any one character. For a full stop, write "\\."'
    elif value.column != "tag" and (test := class_test(text)):
        yield f'"{text}" is sought as a word. For the word class, write {test}'
    elif re.fullmatch(r"\w+_\w+", text) and (test := as_query(text, str.split, lambda value: True)):
        yield f'"{text}" is sought as one word. For a word with its tag, write {test}'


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
    sentence = reason[0].upper() + reason[1:].removesuffix(".")
    found = re.search(f"(?<=[\"'“]){re.escape(value.text)}(?=[\"'”])", query)
    raise QueryError(
        f"The query {shorten(query, 200)} cannot find what it seems to ask for. {sentence}.",
        found.span() if found else (0, 0),
    )


def _check_tags(query: str, value: Value) -> None:
    penn = list(UNIVERSAL_OF_PENN)
    if re.search(r"(?i)\b(?:PR?P|WP)\$", value.text):
        _refuse(query, value, r"in a regular expression, $ means the end. Write PRP\$ or WP\$")
    meant = set(given := value.among(penn))
    for part in value.parts():
        if part.among(penn):
            continue
        if part.among(UNIVERSAL_POS):
            classes = "|".join(each.text for each in value.parts() if each.among(UNIVERSAL_POS))
            _refuse(query, value, f'`tag` holds Penn tags. Write [pos="{classes}"]')
        tags = {
            str(own)
            for tagset in TAGSETS
            for tag in [*part.among(list(tagset)), *part.words()]
            if (own := look_up(tag, tagset)[1]) in penn
        }
        if not tags:
            _refuse(query, value, f'"{part.text}" is no Penn tag. {choices(part.text, penn)}')
        meant |= tags
    if meant != set(given):
        right = "|".join(map(escaped, sorted(meant)))
        _refuse(query, value, f'`tag` holds Penn tags, whatever the corpus came with. Write [tag="{right}"]')


def _check_words(
    query: str,
    value: Value,
    choice: TaggerChoice,
    usual: Callable[[str, str], str | None],
    occurs: Occurs | None,
) -> Iterator[str]:
    """Refuses a value that no token can have, and remarks on one that finds less or more than it seems to."""
    is_english, words = choice.language == "en", value.words()
    for word in words if is_english and value.column == "form" else ():
        if (two := _two_tokens(word)) and not usual(word, "norm"):  # a corpus may bring its own tokens
            yield f"{two}. Write {_as_printed(word, choice)}"
    if value.column not in ("norm", "lemma") or value.any_accent:
        return
    if is_english and is_eth(value):
        _refuse(query, value, f'the modern spelling of -eth is -s. Write [form="{value.text}"%c]')
    for word in words:
        if (
            word not in (word.lower(), "I")
            and not value.any_case
            and not class_test(word)
            and "_" not in word
        ):
            yield f'"{word}" is found in any letter case. [form="{word}"] minds the case.'
    faults = {
        word: fault
        for word in words
        if usual(word, value.column) != word.lower() and (fault := _fault(word, value, choice))
    }
    is_hopeless = len(faults) == len(value.parts()) and all(is_sure for is_sure, _ in faults.values())
    # The tagger may leave an inflected form as its own lemma, and the explorer links to such lemmas too.
    if faults and is_hopeless and not (value.column == "lemma" and occurs and occurs(value)):
        _refuse(query, value, ". ".join(reason for _, reason in faults.values()))
    yield from (f"{reason}." for _, reason in faults.values())


def _two_tokens(word: str) -> str | None:
    from semchange_assets.tagging.tokens import split_fused

    is_two = len(parts := split_fused(word)) > 1 and re.search("['’]|^cannot$", word.lower())
    return f"The word {word} is the two tokens {' and '.join(parts)}" if is_two else None


def _fault(word: str, value: Value, choice: TaggerChoice) -> tuple[bool, str] | None:
    """Whether the word can never be found so, and why it is not all found."""
    from semchange_assets.tagging.known_words import lemma_of_inflected

    is_english, name = choice.language == "en", "lemma" if value.column == "lemma" else "word"
    if is_english and (two := _two_tokens(word)):
        return True, f"{two}. Write {quoted_words(normalise_phrase(word, choice))}"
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
        f"{_as_printed(word, choice)} for that printed form alone"
    )
