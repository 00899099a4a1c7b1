"""What the tagger sees of a word type, as a row of hashes, and how rows combine into features."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from semchange_assets.tagging.lexicon import Lexicon
from semchange_assets.tagging.spelling import Spelling

# The columns of a type's row. Those of the printed form come first, then those of its best reading.
(
    PRINTED, PRINTED_END, SHAPE, CASE, WORD, END_1, END_2, END_3, END_4, START_1, START_3,
    DICTIONARY, USUAL, USUAL_TWO, CAPITALS, VERBNESS, RUNNER_UP, IN_OLD_TEXT,
) = range(18)  # fmt: skip
COLUMNS = 18
# A template can also name the label already given to a neighbour, the latest verb's label up to there, and
# the nearness of the latest comparative, which makes `then` a `than`.
LABEL, LAST_VERB, COMPARISON = range(COLUMNS, COLUMNS + 3)
COMPARISON_REACH = 12  # tokens

_CLOSE = 2.0  # nats; a second reading this near the first lends it its tags

Template = tuple[tuple[int, int], ...]  # (offset from the token, column) for each part of a feature

TYPE_TEMPLATES: tuple[Template, ...] = (
    *(((0, column),) for column in range(COLUMNS)),
    ((0, CASE), (0, WORD)),
    ((0, CASE), (0, CAPITALS), (0, IN_OLD_TEXT)),
    ((0, CASE), (0, USUAL)),
    ((0, PRINTED), (0, IN_OLD_TEXT)),
    ((0, DICTIONARY), (0, END_2)),
    ((0, DICTIONARY), (0, VERBNESS)),
)
CONTEXT_TEMPLATES: tuple[Template, ...] = (
    ((-1, LABEL),),
    ((-1, LABEL), (-2, LABEL)),
    ((-1, LABEL), (-2, LABEL), (-3, LABEL)),
    ((-1, LABEL), (0, WORD)),
    ((-1, LABEL), (0, DICTIONARY)),
    ((-1, LABEL), (0, USUAL_TWO)),
    ((-1, LABEL), (0, END_2)),
    ((-1, LABEL), (1, USUAL)),
    ((-1, LABEL), (0, USUAL), (1, USUAL)),
    ((-1, LABEL), (-2, WORD)),
    ((-1, LABEL), (0, CASE), (1, CASE)),
    ((-1, LABEL), (-1, LAST_VERB), (0, USUAL)),
    ((-1, WORD), (-1, LAST_VERB), (0, DICTIONARY)),
    ((-1, LABEL), (-2, LABEL), (0, USUAL_TWO)),
    ((0, USUAL_TWO), (1, USUAL_TWO)),
    ((-1, WORD), (1, WORD)),
    ((-1, WORD),),
    ((1, WORD),),
    ((-2, WORD),),
    ((2, WORD),),
    ((-1, WORD), (0, WORD)),
    ((0, WORD), (1, WORD)),
    ((-1, WORD), (0, DICTIONARY)),
    ((0, DICTIONARY), (1, WORD)),
    ((0, WORD), (1, USUAL)),
    ((0, WORD), (1, DICTIONARY)),
    ((0, WORD), (1, USUAL), (2, USUAL)),
    ((1, USUAL_TWO),),
    ((1, END_3),),
    ((1, DICTIONARY), (0, DICTIONARY)),
    ((1, USUAL), (2, USUAL)),
    ((-1, CASE), (0, CASE), (0, CAPITALS)),
    ((0, WORD), (-1, COMPARISON)),
    ((-1, WORD), (0, USUAL_TWO)),
    ((-1, WORD), (-2, LABEL), (0, USUAL)),
    ((-1, LABEL), (0, USUAL), (1, WORD)),
    ((-1, LABEL), (0, CASE), (0, USUAL_TWO)),
)


def describe_types(
    forms: Sequence[str], spellings: Sequence[Spelling], lexicon: Lexicon | None
) -> np.ndarray:
    """Rows of shape (forms, 2, COLUMNS): each form as read in a modern passage, and in an old one."""
    rows = np.zeros((len(forms), 2, COLUMNS), np.uint64)
    _hash_printed(*_code_points(forms), *_code_points([spelling.plain for spelling in spellings]), rows)
    _describe_readings([spelling.in_modern_text for spelling in spellings], lexicon, rows[:, 0])
    differs = [place for place, s in enumerate(spellings) if s.in_old_text is not s.in_modern_text]
    in_old_text = rows[differs, 0]
    _describe_readings([spellings[place].in_old_text for place in differs], lexicon, in_old_text)
    rows[:, 1] = rows[:, 0]
    rows[differs, 1] = in_old_text
    rows[:, 1, IN_OLD_TEXT] = 1
    return rows


def _describe_readings(
    readings: Sequence[tuple[tuple[str, float], ...]], lexicon: Lexicon | None, rows: np.ndarray
) -> None:
    words = [reading[0][0] for reading in readings]
    if lexicon:
        place = lexicon.place.get
        words = [lexicon.modern.get(word, word) for word in words]
        # A compound behaves much as its last word does.
        evidence = lexicon.evidence[[place(word) or place(word.rpartition("-")[2], -1) for word in words]]
        second = lexicon.evidence[[place(reading[1][0], -1) if reading[1:] else -1 for reading in readings]]
        is_compound = np.array(["-" in word for word in words], dtype=np.uint64)
        is_close = np.array([len(r) > 1 and r[1][1] - r[0][1] < _CLOSE for r in readings], dtype=np.uint64)
        rows[:, DICTIONARY] = (evidence[:, 0] | second[:, 0] * is_close) * 2 + is_compound
        rows[:, USUAL] = evidence[:, 1] * 2 + is_compound
        rows[:, USUAL_TWO] = rows[:, USUAL] * 1024 + evidence[:, 2]
        rows[:, CAPITALS] = evidence[:, 3]
        rows[:, VERBNESS] = evidence[:, 4]
        rows[:, RUNNER_UP] = second[:, 1]
    _hash_words(*_code_points(words), rows)


def _code_points(strings: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    bounds = np.zeros(len(strings) + 1, dtype=np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=bounds[1:])
    return np.frombuffer("".join(strings).encode("utf-32-le"), dtype=np.uint32), bounds


@njit(cache=True, inline="always")
def _extend(hashed: np.uint64, value: int) -> np.uint64:
    return (hashed ^ np.uint64(value)) * np.uint64(0x100000001B3)


@njit(cache=True)
def _hash(points: np.ndarray) -> np.uint64:
    hashed = np.uint64(0xCBF29CE484222325)
    for point in points:
        hashed = _extend(hashed, point)
    return hashed


@njit(cache=True)
def _hash_words(points: np.ndarray, bounds: np.ndarray, rows: np.ndarray) -> None:
    for place in range(len(rows)):
        word = points[bounds[place] : bounds[place + 1]]
        rows[place, WORD] = _hash(word)
        for length in range(1, 5):
            rows[place, END_1 + length - 1] = _hash(word[-length:])
        rows[place, START_1], rows[place, START_3] = _hash(word[:1]), _hash(word[:3])


@njit(cache=True)
def _hash_printed(
    forms: np.ndarray, form_bounds: np.ndarray, plains: np.ndarray, plain_bounds: np.ndarray, rows: np.ndarray
) -> None:
    for place in range(len(rows)):
        plain = plains[plain_bounds[place] : plain_bounds[place + 1]]
        rows[place, 0, PRINTED], rows[place, 0, PRINTED_END] = _hash(plain), _hash(plain[-3:])
        shape, previous, capitals, first = np.uint64(1), 0, 0, 0
        for point in forms[form_bounds[place] : form_bounds[place + 1]]:
            kind = int(point)
            if 65 <= point <= 90 or 0xC0 <= point <= 0xDE:
                kind, capitals = 1, capitals + 1
            elif 97 <= point <= 122 or 0xDF <= point < 0x2000:
                kind = 2
            elif 48 <= point <= 57:
                kind = 3
            if kind != previous:
                shape, previous = _extend(shape, kind), kind
            if not first:
                first = kind if kind < 4 else 4
        rows[place, 0, SHAPE] = shape
        rows[place, 0, CASE] = 5 if capitals > 1 and capitals == len(plain) else first
