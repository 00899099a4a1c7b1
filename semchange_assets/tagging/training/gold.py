"""Reading tagged gold: CoNLL-U, Penn-style trees and word/TAG text, and columns of form, tag and lemma."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.spelling import plain_letters
from semchange_assets.tagging.tagsets import PLAIN_PENN_TAG, UNIVERSAL_OF_PENN, UNIVERSAL_TAGS, universal_tags
from semchange_assets.tagging.training.historical_tags import HELSINKI_ONLY, penn_of_helsinki, penn_of_nupos
from semchange_assets.tagging.training.sentences import Sentence, Word

GOLD_SUFFIXES = (".conllu", ".psd", ".mrg", ".pos", ".tsv")
_NOT_TEXT = ("CODE", "ID", "METADATA", "META", "AUTHOR", "RECIPIENT", "LETTER", "LB", "-NONE-")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "<paren>": "(", "</paren>": ")"}
_OLD_LETTERS = {"+t": "þ", "+T": "Þ", "+d": "ð", "+D": "Ð", "+g": "ȝ", "+G": "Ȝ", "+a": "æ", "+A": "Æ"}
_MOST_UNKNOWN_TAGS = 0.05


def read_gold(paths: Sequence[Path], language: str = "en") -> list[Sentence]:
    """Every sentence of these files, and of the gold files in these folders."""
    sentences = []
    for path in paths:
        files = sorted(p for p in path.rglob("*") if p.suffix in GOLD_SUFFIXES) if path.is_dir() else [path]
        if not files:
            raise SettingsError(f"{path} has no gold files ({', '.join(GOLD_SUFFIXES)}).")
        for file in files:
            sentences += _read_file(file, language)
    return sentences


def _read_file(path: Path, language: str) -> list[Sentence]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SettingsError(f"Cannot read the gold file {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"The gold file {path} is not UTF-8 text; save it as UTF-8.") from error
    if path.suffix == ".conllu" or re.search(r"^1\t(?:[^\t\n]*\t){8}", text, re.MULTILINE):
        sentences = list(_conllu(text, path, language))
    else:
        if re.match(r"\s*\(\s*[(A-Z]", text) or path.suffix in (".psd", ".mrg"):
            found = _trees(text, path)
        else:
            found = _columns(text, path) if "\t" in text.strip() else _slashed(text)
        sentences = _with_penn_tags([sentence for sentence in found if sentence], path)
    if not any(word.pos for sentence in sentences for word in sentence):
        raise SettingsError(
            f"{path} has no tagged words. Gold is CoNLL-U, Penn-style trees, word/TAG text, "
            "or tab-separated form, tag and lemma."
        )
    return sentences


def _blocks(text: str) -> Iterator[list[tuple[int, list[str]]]]:
    """Runs of lines between blank ones, each line with its number and its fields."""
    block = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        if line.strip():
            block.append((number, line.split("\t")))
        elif block:
            yield block
            block = []


def _conllu(text: str, path: Path, language: str) -> Iterator[Sentence]:
    for block in _blocks(text):
        sentence = []
        for number, fields in block:
            if fields[0].startswith("#"):
                continue
            if len(fields) != 10 or not fields[1].strip():
                raise SettingsError(f"{path}, line {number}: CoNLL-U has ten tab-separated, filled columns.")
            identifier, form, lemma, pos, tag = fields[:5]
            if not identifier.isdigit():  # a range of words, or an empty node
                continue
            if pos == "_":
                pos = UNIVERSAL_OF_PENN.get(tag, "")
            elif pos not in UNIVERSAL_TAGS:
                raise SettingsError(f"{path}, line {number}: {pos!r} is not a Universal POS tag.")
            if tag == "_" or (language == "en" and tag not in UNIVERSAL_OF_PENN):
                tag = _tag_from_features(pos, fields[5])
            sentence.append(Word(form, tag, pos, "" if lemma == "_" else lemma))
        if sentence:
            yield sentence


def _tag_from_features(pos: str, features: str) -> str:
    has = set(features.split("|"))
    if pos in ("NOUN", "PROPN") and "Number=Plur" in has:
        return PLAIN_PENN_TAG[pos] + "S"
    if pos in ("ADJ", "ADV") and has & {"Degree=Cmp", "Degree=Sup"}:
        return PLAIN_PENN_TAG[pos] + ("R" if "Degree=Cmp" in has else "S")
    if pos in ("VERB", "AUX"):
        if has & {"VerbForm=Part", "VerbForm=Ger"}:
            return "VBN" if "Tense=Past" in has else "VBG"
        if "Tense=Pres" in has:
            return "VBZ" if {"Person=3", "Number=Sing"} <= has else "VBP"
        if "Tense=Past" in has:
            return "VBD"
        return "MD" if pos == "AUX" and "VerbForm=Fin" in has else "VB"
    return PLAIN_PENN_TAG.get(pos, "")


def _trees(text: str, path: Path) -> Iterator[Sentence]:
    open_labels: list[str] = []
    sentence: Sentence = []
    for match in re.finditer(r"\(([^\s()]+)\s+([^\s()]+)\s*\)|\(([^\s()]*)|\)", text):
        tag, form, label = match.groups()
        if tag:
            is_empty = form.startswith("*") or (form == "0" and not tag.startswith(("NUM", "CD")))
            if not is_empty and not any(name in _NOT_TEXT for name in (tag, *open_labels)):
                sentence.append(Word(form, tag, ""))
        elif label is not None:
            open_labels.append(label)
        elif not open_labels:
            raise SettingsError(
                f"{path}, line {text.count(chr(10), 0, match.start()) + 1}: a ) closes nothing."
            )
        else:
            open_labels.pop()
            if not open_labels:
                yield sentence
                sentence = []
    if open_labels:
        raise SettingsError(f"{path} ends inside a tree; is it cut short?")


def _slashed(text: str) -> Iterator[Sentence]:
    """`word/TAG` or `word_TAG`; a sentence ends at a blank line, a final stop or an ID."""
    joint = "/" if text.count("/") >= text.count("_") else "_"
    for block in re.split(r"\n\s*\n", text):
        sentence: Sentence = []
        for item in block.split():
            form, _, tag = item.rpartition(joint)
            if form and tag and tag not in _NOT_TEXT:
                sentence.append(Word(form, tag, ""))
            if tag in (".", "ID"):
                yield sentence
                sentence = []
        yield sentence


def _columns(text: str, path: Path) -> Iterator[Sentence]:
    for block in _blocks(text):
        for number, fields in block:
            if len(fields) < 2 or not fields[0].strip():
                raise SettingsError(f"{path}, line {number}: expected a form and a tag, separated by a tab.")
        yield [Word(fields[0], fields[1], "", "".join(fields[2:3])) for _, fields in block]


def _with_penn_tags(sentences: list[Sentence], path: Path) -> list[Sentence]:
    """Recognise the file's tagset and translate it. A word with a stray tag stays, as context only."""
    tags = [word.tag for sentence in sentences for word in sentence]
    if UNIVERSAL_TAGS.issuperset(tags):
        return [[w._replace(tag=PLAIN_PENN_TAG[w.tag], pos=w.tag) for w in words] for words in sentences]
    is_helsinki = sum(tag in HELSINKI_ONLY for tag in tags) > len(tags) / 10
    is_nupos = {"n1", "acp"} <= set(tags)

    def translate(word: Word) -> str | None:
        if is_helsinki:
            return penn_of_helsinki(word.tag, word.form)
        if is_nupos:
            return penn_of_nupos(word.tag)
        return word.tag if word.tag in UNIVERSAL_OF_PENN else None

    translated, unknown = [], []
    for sentence in sentences:
        penn = [translate(word) for word in sentence]
        unknown += [word.tag for word, tag in zip(sentence, penn, strict=True) if tag is None]
        forms = [_printed(word.form, is_helsinki) for word in sentence]
        norms = [_as_modern_function_word(form, word.tag) for form, word in zip(forms, sentence, strict=True)]
        universal = universal_tags(norms, [tag or "XX" for tag in penn])
        translated.append(
            [
                Word(form, tag or "XX", pos if tag else "", word.lemma, word.tag)
                for word, form, tag, pos in zip(sentence, forms, penn, universal, strict=True)
            ]
        )
    if len(unknown) > _MOST_UNKNOWN_TAGS * len(tags):
        examples = ", ".join(list(dict.fromkeys(unknown))[:5])
        raise SettingsError(
            f"{path} has tags such as {examples}, which are not Universal, Penn Treebank, Penn-Helsinki "
            "or EarlyPrint tags. Convert it to CoNLL-U."
        )
    return translated


def _printed(form: str, is_helsinki: bool) -> str:
    """Without the editors' marks: `$` before an emended word, `@` at a split, and `+t` for thorn."""
    if is_helsinki:
        form = re.sub(r"\+[tTdDgGaA]", lambda match: _OLD_LETTERS[match[0]], form)
        form = re.sub(r"^[$@]+|@$", "", form) or form
    return _BRACKETS.get(form, form)


def _as_modern_function_word(form: str, tag: str) -> str:
    """The words that decide a Universal tag, which a Penn-Helsinki tag names however they are spelt."""
    by_tag = {
        "BE": "be",
        "BA": "be",
        "HV": "have",
        "HA": "have",
        "DO": "do",
        "NE": "not",
        "C": "that",
        "WQ": "if",
    }
    return by_tag.get(tag[:2]) or plain_letters(form)
