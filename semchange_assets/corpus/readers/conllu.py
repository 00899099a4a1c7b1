"""CoNLL-U. `# newdoc` begins a text, as does a new date or author in such a comment as `# date = 1750`."""

import re
from collections.abc import Iterator
from itertools import chain, groupby

from semchange_assets.corpus.readers.attributes import Facts, facts_of, text_of
from semchange_assets.corpus.readers.entry import Entry
from semchange_assets.corpus.readers.tagged import Word, add_sentences
from semchange_assets.corpus.texts import Text, Unreadable

COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_COMMENT = re.compile(r"#\s*(?:meta::|newdoc[ _])?([\w. ]+?)\s*[=:]\s*(.*)")
_NEW_TEXT = re.compile(r"#\s*newdoc(?:[ _]id\b|\s*$)")

Row = dict[str, str]


def read_conllu(entry: Entry) -> Iterator[Text]:
    for number, ((_, facts), sentences) in enumerate(groupby(_sentences(entry), lambda each: each[0]), 1):
        text = text_of(entry, facts, number)
        add_sentences(text, (words for _, words in sentences))
        yield text


def _sentences(entry: Entry) -> Iterator[tuple[tuple[int, Facts], list[Word]]]:
    """Each with its text's number and facts."""
    columns, texts, is_new = COLUMNS, 0, True
    facts: Facts = {}
    comments: dict[str, str] = {}
    rows: list[Row] = []
    for number, line in enumerate(chain(entry.lines(), [""]), start=1):
        line = line.strip("\r\n")
        if line.startswith("#"):
            is_new |= bool(_NEW_TEXT.match(line))
            if comment := _COMMENT.fullmatch(line):
                comments.setdefault(comment[1], comment[2].strip())
                columns = comment[2].lower().split() if comment[1] == "global.columns" else columns
        elif line.strip():
            rows.append(dict(zip(columns, line.split("\t"), strict=False)))
            if len(rows[-1]) < len(columns) or "form" not in columns:
                raise Unreadable(f"line {number} lacks CoNLL-U's columns; the file may be cut short")
        elif rows:
            said = facts_of(entry, comments)
            if is_new:
                texts, facts = texts + 1, said
            elif any(said.get(field, facts.get(field)) != facts.get(field) for field in ("date", "author")):
                facts = facts | said
            yield (texts, facts), _words(rows)
            is_new, comments, rows = False, {}, []


def _words(rows: list[Row]) -> list[Word]:
    words = []
    last_of_range, space_after_range = "", None
    for at, row in enumerate(rows):
        index, form, tag = row.get("id", ""), row["form"], row.get("xpos", "_")
        space_after = "SpaceAfter=No" not in row["misc"] if "misc" in row else None
        if "-" in index:  # one printed word for several, as don't for do and n't
            first, _, last = index.partition("-")
            count = int(last) - int(first) + 1 if (first + last).isdecimal() and first and last else 0
            if "".join(part["form"] for part in rows[at + 1 : at + 1 + count]) == form:
                last_of_range, space_after_range = last, space_after
        elif "." not in index:  # which is a word that was never printed
            if last_of_range:
                space_after = index == last_of_range and space_after_range
                last_of_range = "" if index == last_of_range else last_of_range
            words.append(
                Word(form, row.get("lemma"), None if tag == "_" else tag, row.get("upos"), space_after)
            )
    return words
