"""CoNLL-U. `# newdoc` begins a text, and comments such as `# date = 1750` describe it."""

import re
from collections.abc import Iterator
from itertools import chain

from semchange_assets.corpus.readers.attributes import describe_from
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import Word, add_sentences
from semchange_assets.corpus.texts import Text, Unreadable

COLUMNS = 10
_COMMENT = re.compile(r"#\s*(?:meta::|newdoc[ _])?([\w ]+?)\s*[=:]\s*(.*)")


def read_conllu(entry: Entry) -> Iterator[Text]:
    comments: dict[str, str] = {}
    sentences: list[list[Word]] = []
    rows: list[list[str]] = []
    texts = 0
    for number, line in enumerate(chain(entry.lines(), ["", "# newdoc"]), start=1):
        line = line.strip("\r\n")
        if re.match(r"#\s*newdoc( id\b|\s*$)", line) and sentences:
            texts += 1
            text = describe_from(entry, comments, f"text {texts}" if texts > 1 else None)
            add_sentences(text, sentences)
            yield text
            comments, sentences = {}, []
        if line.startswith("#"):
            if comment := _COMMENT.fullmatch(line):
                comments.setdefault(comment[1], comment[2].strip())
        elif line.strip():
            rows.append(line.split("\t"))
            if len(rows[-1]) < COLUMNS:
                raise Unreadable(f"line {number} lacks CoNLL-U's ten columns; the file may be cut short")
        elif rows:
            sentences.append(_words(rows))
            rows = []


def _words(rows: list[list[str]]) -> list[Word]:
    words = []
    last_of_range, space_after_range = "", True
    for at, (index, form, lemma, pos, tag, *_, notes) in enumerate(row[:COLUMNS] for row in rows):
        space_after = "SpaceAfter=No" not in notes
        if "-" in index:  # one printed word for several, as don't for do and n't
            first, _, last = index.partition("-")
            count = int(last) - int(first) + 1 if (first + last).isdecimal() and first and last else 0
            if "".join(row[1] for row in rows[at + 1 : at + 1 + count]) == form:
                last_of_range, space_after_range = last, space_after
        elif "." not in index:  # which is a word that was never printed
            if last_of_range:
                space_after = index == last_of_range and space_after_range
                last_of_range = "" if index == last_of_range else last_of_range
            words.append(Word(form, lemma, None if tag == "_" else tag, pos, space_after))
    return words
