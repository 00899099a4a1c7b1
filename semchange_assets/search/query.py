"""Queries in the common core of CQL, such as `@[pos="VERB"] "the" "hell" "out" "of"`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn, TypeVar

import polars as pl

from semchange_assets.project.errors import SettingsError
from semchange_assets.project.text import choices, shorten
from semchange_assets.project.word_classes import UNIVERSAL_POS

ATTRIBUTES = {
    "word": "norm",
    "norm": "norm",
    "form": "form",
    "lc": "form",
    "lemma": "lemma",
    "pos": "pos",
    "tag": "tag",
}

_PIECE = re.compile(r"""\s*("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\{[\d\s,]*\}|!=|%[a-z]+|</?s\s*/?>|\w+|\S)""")
MOST_WORDS, DEEPEST = 1100, 40
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class QueryError(SettingsError):
    def __init__(self, message: str, place: tuple[int, int] = (0, 0)) -> None:
        super().__init__(message)
        self.place = place  # of the fault, in characters


@dataclass(frozen=True, eq=False)
class Word:
    """One token that passes a test."""

    test: "Test"
    is_collocate: bool = False


@dataclass(frozen=True)
class Series:
    parts: tuple["Pattern", ...]
    opens_sentence: bool = False  # these two only in a whole query, or a whole option of one
    closes_sentence: bool = False


@dataclass(frozen=True)
class Either:
    options: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repeat:
    part: "Pattern"
    fewest: int
    most: int | None


@dataclass(frozen=True)
class Value:
    """What a query compares one column with."""

    column: str
    text: str  # a regular expression
    any_case: bool = False  # it is followed by %c
    any_accent: bool = False  # by %d

    def passed_by(self, candidates: pl.Series) -> pl.Series:
        text, minds_case = self.text, self.column == "form" and not self.any_case
        if self.any_accent:
            text, candidates = _without_accents(pl.Series([text])).item(), _without_accents(candidates)
        words = (text if minds_case else text.lower()).split("|")
        if all(map(str.isalnum, words)) and (minds_case or self.column in ("norm", "lemma")):  # far faster
            return candidates == words[0] if len(words) == 1 else candidates.is_in(words)
        return candidates.str.contains(f"(?{'-i' if minds_case else 'i'})^(?:{text})$")

    def among(self, candidates: Sequence[str]) -> list[str]:
        return [*(series := pl.Series(candidates, dtype=pl.String)).filter(self.passed_by(series))]

    def parts(self) -> list["Value"]:
        """Its alternatives, where no brackets nest them."""
        texts = [self.text] if re.search(r"[(\[]|\\\|", self.text) else self.text.split("|")
        return [replace(self, text=text) for text in texts if text]

    def words(self) -> list[str]:
        return [part.text for part in self.parts() if re.fullmatch(r"[\w'’-]+", part.text)]


def _without_accents(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFKD").str.replace_all(r"\p{M}", "")


@dataclass(frozen=True)
class Not:
    test: "Test"


@dataclass(frozen=True)
class AllOf:
    tests: tuple["Test", ...]


@dataclass(frozen=True)
class AnyOf:
    tests: tuple["Test", ...]


Test = Value | Not | AllOf | AnyOf
Pattern = Word | Series | Either | Repeat
Inner = TypeVar("Inner")


def is_query(text: str) -> bool:
    return bool(re.search(r"""["\[“„«]|^[\s(@]*(?:<s>\s*)?['‘][^'’\s]+['’](?!\w)""", text))


def as_stored(typed: str) -> str:
    """Texts are kept in NFC, with nothing invisible."""
    return unicodedata.normalize("NFC", re.sub("[\u00ad\u200b\u2060\ufeff\ud800-\udfff]", "", typed))


def phrase_pattern(norms: Sequence[str]) -> Pattern:
    return Series(tuple(Word(Value("norm", escaped(norm))) for norm in norms))


def escaped(word: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$\"]", r"\\\g<0>", word)


def parse_query(query: str) -> Pattern:
    return _Parser(query).whole()


def values_in(query: str) -> list[Value]:
    parser = _Parser(query)
    parser.whole()
    return parser.values


def words_in(pattern: Pattern) -> list[Word]:
    match pattern:
        case Word():
            return [pattern]
        case Repeat(part):
            return words_in(part)
        case Series(parts) | Either(parts):
            return [word for part in parts for word in words_in(part)]


def marks_collocate(pattern: Pattern) -> bool:
    return any(word.is_collocate for word in words_in(pattern))


def may_be_empty(pattern: Pattern) -> bool:
    match pattern:
        case Word():
            return False
        case Repeat(part, fewest):
            return fewest == 0 or may_be_empty(part)
        case Series(parts):
            return all(map(may_be_empty, parts))
        case Either(options):
            return any(map(may_be_empty, options))


def _size(pattern: Pattern) -> int:
    match pattern:
        case Word():
            return 1
        case Repeat(part, fewest, most):
            return _size(part) * (most or fewest or 1)
        case Series(parts) | Either(parts):
            return sum(map(_size, parts))


def _most_marks(pattern: Pattern) -> int:
    match pattern:
        case Word():
            return pattern.is_collocate
        case Repeat(part, _, most):
            return _most_marks(part) * (most or 2)
        case Series(parts):
            return sum(map(_most_marks, parts))
        case Either(options):
            return max(map(_most_marks, options))


def _repeat(part: Pattern, fewest: int, most: int | None) -> Pattern:
    """The `@` of a repeated word marks the last."""
    if not (isinstance(part, Word) and part.is_collocate) or most in (0, 1):
        return Repeat(part, fewest, most)
    before = Repeat(Word(part.test), max(fewest - 1, 0), most and most - 1)
    return Repeat(Series((before, part)), min(fewest, 1), 1)


class _Parser:
    def __init__(self, query: str) -> None:
        self.query = query
        # Quotes as a word processor sets them, and those that a shell would have taken off the whole.
        straight = re.sub("[“”„«»]", '"', query).rstrip().removesuffix(";")
        straight = re.sub(r"""^(\s*)['‘]([@(\["<].*["\]].*)['’]$""", r"\1 \2", straight, flags=re.DOTALL)
        straight = re.sub(r"(?<![^\s=(@|])‘([^\s‘’]+)’", r"'\1'", straight)
        found = list(_PIECE.finditer(straight))
        self.pieces, self.places = [each[1] for each in found], [each.span(1) for each in found]
        self.at = self.depth = 0
        self.values: list[Value] = []

    def whole(self) -> Pattern:
        pattern = self._either(is_whole=True)
        if self._take("within") and not any(map(self._take, ("s", "<s/>", "<s />", "<s>"))):
            self._fail("every query is within a sentence, and `within s` is the only such clause")
        if self._next():
            self._unexpected("the end")
        if may_be_empty(pattern):
            self._fail("it could match no word at all; make one of its words required")
        if _size(pattern) > MOST_WORDS:
            self._fail(f"its repeats come to over {MOST_WORDS:,} words; write * or + for a long stretch")
        if _most_marks(pattern) > 1:
            self._fail("@ may mark only one word of a match")
        return pattern

    def _next(self) -> str:
        return self.pieces[self.at] if self.at < len(self.pieces) else ""

    def _take(self, piece: str) -> bool:
        found = self._next() == piece
        self.at += found
        return found

    def _expect(self, piece: str) -> None:
        if not self._take(piece):
            self._unexpected(piece)

    def _unexpected(self, wanted: str) -> NoReturn:
        if self._next() in ("<s>", "</s>"):
            self._fail(
                "a match lies within one sentence, so <s> can only begin a query, and </s> end it", True
            )
        self._fail(f"expected {wanted}, and found {shorten(self._next(), 40) or 'the end'}", True)

    def _fail(self, problem: str, is_ahead: bool = False) -> NoReturn:
        at = self.at - (not is_ahead)
        raise QueryError(
            f"The query {shorten(self.query, 200)} cannot be read: {problem.rstrip('.')}. "
            'An example: @[pos="VERB"] []{0,3} "to" "death"',
            self.places[max(0, at)] if at < len(self.places) and self.places else (len(self.query),) * 2,
        )

    def _nested(self, read: Callable[[], Inner]) -> Inner:
        self.depth += 1
        if self.depth > DEEPEST:
            self._fail(f"it is nested over {DEEPEST} deep; leave out the brackets that are not needed")
        inner = read()
        self.depth -= 1
        return inner

    def _either(self, is_whole: bool = False) -> Pattern:
        options = [self._series(is_whole)]
        while self._take("|"):
            options.append(self._series(is_whole))
        return options[0] if len(options) == 1 else Either(tuple(options))

    def _series(self, is_whole: bool) -> Pattern:
        opens, parts = is_whole and self._take("<s>"), [self._repeated()]
        while self._next() not in ("", "|", ")", "within", "</s>"):
            parts.append(self._repeated())
        return Series(tuple(parts), opens, is_whole and self._take("</s>"))

    def _repeated(self) -> Pattern:
        part = self._single()
        piece = self._next()
        if piece in _REPEATS:
            self.at += 1
            return _repeat(part, *_REPEATS[piece])
        if counts := re.fullmatch(r"\{(?=,?\d)(\d{0,30})(,?)(\d{0,30})\}", piece.replace(" ", "")):
            self.at += 1
            fewest = int(counts[1] or 0)
            most = int(counts[3]) if counts[3] else None if counts[2] else fewest
            if most is not None and most < fewest:
                self._fail(f"{piece} runs backwards")
            return _repeat(part, fewest, most)
        return part

    def _single(self) -> Pattern:
        if self._take("("):
            group = self._nested(self._either)
            self._expect(")")
            return group
        is_collocate = self._take("@")
        if not self._take("["):
            return Word(self._value("word"), is_collocate)
        test = AllOf(()) if self._next() == "]" else self._any_of()
        self._expect("]")
        return Word(test, is_collocate)

    def _any_of(self) -> Test:
        tests = [self._all_of()]
        while self._take("|"):
            tests.append(self._all_of())
        return AnyOf(tuple(tests)) if tests[1:] else tests[0]

    def _all_of(self) -> Test:
        tests = [self._condition()]
        while self._take("&"):
            tests.append(self._condition())
        return AllOf(tuple(tests)) if tests[1:] else tests[0]

    def _condition(self) -> Test:
        if self._take("!"):
            return Not(self._nested(self._condition))
        if self._take("("):
            test = self._nested(self._any_of)
            self._expect(")")
            return test
        name = self._next().lower()
        if name not in ATTRIBUTES:
            self._fail(f"{name or 'the end'} is not an attribute. {choices(name, ATTRIBUTES)}", True)
        self.at += 1
        if self._take("!="):
            return Not(self._value(name))
        self._expect("=")
        return self._value(name)

    def _value(self, attribute: str) -> Test:
        column, quoted = ATTRIBUTES[attribute], self._next()
        if len(quoted) < 2 or quoted[0] not in "\"'":
            if self.at and self.pieces[self.at - 1] in ("=", "!="):
                self._fail("a value needs quotes; in a shell, put the whole query in 'single quotes'", True)
            self._unexpected("a word in quotes, or [")
        self.at += 1
        value = as_stored(quoted[1:-1])
        if len(words := value.split()) != 1 or value != words[0]:
            name = f"[{attribute}={{}}]" if attribute != "word" else "{}"
            words = re.sub(r"\s*\|\s*", "|", value).split()
            right = " ".join(name.format(f'"{word}"') for word in words) or "[]"
            self._fail(
                f"{shorten(quoted)} is not one word; give each word its own quotes, and no space: {right}"
            )
        flags = self._next()[1:] if self._next().startswith("%") else ""
        self.at += bool(flags)
        if set(flags) - set("cdl"):
            self._fail(
                f"%{flags} is no flag; %c ignores case, %d accents, and %l takes a value letter for letter"
            )
        given = Value(
            column, escaped(value) if "l" in flags else value, "c" in flags or attribute == "lc", "d" in flags
        )
        self.values.append(given)
        try:
            classes = given.among(UNIVERSAL_POS)
        except pl.exceptions.PolarsError as error:
            if re.search("exceeds size|nested|decimal", str(error)):
                self._fail(
                    f"the regular expression {shorten(quoted)} is too large; write * or + for a long run"
                )
            if re.fullmatch(r"[*+?][\w*+?]*\w[*+?]?", value):
                right = re.sub(r"[*+]", r".\g<0>", value).replace("?", ".")
                self._fail(
                    f'in a regular expression, {value[0]} repeats what stands before it. Write "{right}"'
                )
            self._fail(
                f"{shorten(quoted)} is not a regular expression; put \\ before a sign that stands for itself"
            )
        if column == "pos" and not classes:
            self._fail(
                f'no Universal POS is {quoted}; Penn tags go in `tag`, as in [tag="VB.*"]. '
                f"{choices(value, UNIVERSAL_POS)}"
            )
        return given
