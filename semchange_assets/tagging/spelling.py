"""From a printed form to its modern spelling.

A form has one list of readings for a modern passage, where only sure changes are made, and a bolder one for
a passage that is full of old spellings. The tag then chooses within the list.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from semchange_assets.tagging.lexicon import Capitals, Lexicon, Standing
from semchange_assets.tagging.old_spellings import ANYWHERE, IN_OLD_TEXT, Choices
from semchange_assets.tagging.tagsets import TAG_BIT
from semchange_assets.tagging.tokens import GAP_MARKS

# Margins, in nats, by which a reading must beat the form taken as it stands.
SURE_MARGIN = 5.0
BOLD_MARGIN = -1.5
KNOWN_WORD_MARGIN = 2.5
WRONG_TAG_COST = 5.0
_DEAREST_SURE_REWRITING = 8.0
_SLIGHT_REWRITING = 4.2
# Beyond these, a base and so much for each letter, most rewritings of a rare form are wrong.
_DEAREST_FOR_A_WORD, _DEAREST_FOR_A_NAME = (0.5, 1.0), (0.3, 0.6)
_HINT = 0.4  # the oldness of a form that might also be dialect or a slip
_COMMON_WORD_COST = 10.5  # about 30 uses in a million words
_RUNNER_UP_WITHIN = 4.5

_LETTERS = str.maketrans(
    {"ſ": "s", "’": "'", "‘": "'", "‐": "-", "\u00ad": None, "þ": "th", "ð": "th", "ȝ": "y", "ꝛ": "r"}
    | {"æ": "ae", "œ": "oe", "ꝑ": "per", "ꝓ": "pro", "ꝯ": "us", "ʒ": "z", "\u0304": "~", "\u0305": "~"}
)
_ADDRESS = re.compile(r"://|.@|^www\.")
_RAISING_MARKS = re.compile(r"[=^{}]")
_SEARCHABLE = re.compile(r"[a-z][a-z'~]+")
_ROMAN_NUMERAL = re.compile(
    r"m*(?:c[md]|d?c{0,4})(?:x[cl]|l?x{0,4})(?:i[xv]|v?i{0,3}[ij]?)(?:th|(?<=x)t[iy]e?)?"
)
_GAP = re.compile(f"[{GAP_MARKS}]")
_V_FOR_U = re.compile("^v(?=[mnpst])")
_U_FOR_V = re.compile("(?<=[aei])u(?=[aeio])")
_SAME_LETTER = str.maketrans("vj", "ui")

Readings = tuple[tuple[str, float], ...]  # modern words with their costs, cheapest first
Rivals = Mapping[str, tuple[Readings, float]]  # a spelling's other readings, and its cost as it stands


class Spelling(NamedTuple):
    plain: str  # the form in lower case and modern letters
    in_modern_text: Readings
    in_old_text: Readings
    as_name: str  # the norm when the form is capitalised and tagged as a name
    oldness: float  # from 0 to 1, the form's weight as evidence that its passage is in old spelling


def plain_letters(form: str) -> str:
    """Lower case, with long s, ligatures and raised letters made plain, and a macron written as `~`."""
    lower = form.lower()
    if lower.isascii() and lower.isalpha():
        return lower
    if _ADDRESS.search(lower):
        return lower
    if lower.isascii() or is_illegible(lower):
        lower = lower.replace("ſ", "s")
    elif any(map(str.isalpha, lower)):
        spread = unicodedata.normalize("NFKD", lower).lower().translate(_LETTERS)
        lower = unicodedata.normalize("NFC", spread)
    else:
        return lower.replace("’", "'").replace("‘", "'")
    return _RAISING_MARKS.sub("", lower) if lower[0].isalnum() else lower


def is_illegible(form: str) -> bool:
    return _GAP.search(form) is not None


def _unchanged(plain: str) -> Spelling:
    readings = ((plain, 0.0),)
    return Spelling(plain, readings, readings, plain, 0.0)


def _listed(choices: Choices) -> Readings:
    return tuple((word, float(rank)) for rank, (word, _) in enumerate(choices))


def _by_tag(choices: Choices, bit: int) -> str:
    return next((word for word, tags in choices if tags & bit), choices[0][0])


def _fittest(readings: Readings, bit: int, lexicon: Lexicon) -> str:
    place, tags = lexicon.place, lexicon.tags
    return min(readings, key=lambda r: r[1] + WRONG_TAG_COST * (not tags[place.get(r[0], -1)] & bit))[0]


class Speller:
    """Without a lexicon, as for other languages, only the user's own table changes a spelling."""

    def __init__(self, lexicon: Lexicon | None, own_table: Mapping[str, str] | None = None) -> None:
        self._lexicon = lexicon
        self._plain = plain_letters if lexicon else lambda form: form.lower().replace("ſ", "s")
        self._own = {self._plain(old): new.lower() for old, new in (own_table or {}).items()}

    def spell(self, forms: Sequence[str]) -> list[Spelling]:
        plains = [self._plain(form) for form in forms]
        wanted = dict.fromkeys(plains)
        for compound in [plain for plain in wanted if "-" in plain or plain.endswith("'s")]:
            wanted.update(dict.fromkeys(_parts(compound)))
        found = self._search(wanted) if self._lexicon else {}
        return [self._spell(form, plain, found) for form, plain in zip(forms, plains, strict=True)]

    def choose(self, form: str, spelling: Spelling, in_old_text: bool, tag: str) -> str:
        """The norm of a form once its tag is known."""
        readings = spelling.in_old_text if in_old_text else spelling.in_modern_text
        if self._lexicon is None or spelling.plain in self._own:
            return readings[0][0]
        bit = TAG_BIT.get(tag, 0)
        listed = ANYWHERE.get(spelling.plain) or (IN_OLD_TEXT.get(spelling.plain) if in_old_text else None)
        if listed:
            return _by_tag(listed, bit)
        if tag in ("NNP", "NNPS") and form[0].isupper():
            norm = spelling.as_name if in_old_text else _sure_name(spelling)
        elif tag == "FW" and "~" not in spelling.plain:
            norm = spelling.in_modern_text[0][0]
        elif len(readings) == 1:
            norm = readings[0][0]
        else:
            norm = _fittest(readings, bit, self._lexicon)
        if norm != spelling.plain and norm in ANYWHERE:  # `heth` is read as `hath`, which is `has`
            return _by_tag(ANYWHERE[norm], bit)
        return self._lexicon.modern.get(norm, norm)

    def _search(self, plains: Iterable[str]) -> Rivals:
        lexicon = self._lexicon
        assert lexicon is not None
        spellings = [
            plain
            for plain in plains
            if _SEARCHABLE.fullmatch(plain) or ("•" in plain and _is_mostly_legible(plain))
        ]
        own_costs = np.array([lexicon.cost[lexicon.place.get(plain, -1)] for plain in spellings])
        found = lexicon.rewriter.search([plain.replace("•", "?") for plain in spellings], own_costs + 0.5)
        own_costs = np.where(np.isfinite(own_costs), own_costs, found.cost_as_unknown)
        word = lexicon.word
        results = {}
        for plain, places, costs, own_cost in zip(
            spellings,
            lexicon.targets[found.words].tolist(),
            found.costs.tolist(),
            own_costs.tolist(),
            strict=True,
        ):
            others = [(word[p], c) for p, c in zip(places, costs, strict=True) if p >= 0 and word[p] != plain]
            if others:
                results[plain] = tuple(others), own_cost
        return results

    def _spell(self, form: str, plain: str, found: Rivals) -> Spelling:
        if plain in self._own:
            own = ((self._own[plain], 0.0),)
            return Spelling(plain, own, own, self._own[plain], 0.0)
        lexicon = self._lexicon
        if lexicon is None:
            return _unchanged(plain)
        is_known = plain in lexicon.place and lexicon.standing[lexicon.place[plain]] == Standing.CURRENT
        if plain in ANYWHERE:
            readings = _listed(ANYWHERE[plain])
            is_old = plain in ("hath", "doth") or (plain.isalpha() and len(plain) > 2 and not is_known)
            return Spelling(plain, readings, readings, readings[0][0], float(is_old))
        spelling = self._spell_word(form, plain, found, lexicon)
        if plain in IN_OLD_TEXT:
            oldness = max(spelling.oldness, _HINT * (not is_known and form.islower()))
            return spelling._replace(in_old_text=_listed(IN_OLD_TEXT[plain]), oldness=oldness)
        return spelling

    def _spell_word(self, form: str, plain: str, found: Rivals, lexicon: Lexicon) -> Spelling:
        if not plain.isalpha():
            if is_illegible(plain):
                return _spell_illegible(plain, found.get(plain, ((), 0.0))[0])
            if _ADDRESS.search(plain):
                return _unchanged(plain)
            if len(parts := _parts(plain)) > 1:
                return _joined(plain, [self._spell(part, part, found) for part in parts])
        standing = lexicon.standing[lexicon.place.get(plain, -1)]
        others, own_cost = found.get(plain, ((), 0.0))
        others = _credible(form, plain, others, lexicon)
        if standing in (Standing.CURRENT, Standing.INFLECTED):
            return _spell_known(plain, others, own_cost, lexicon)
        if not plain[0].isalpha() or (plain[0] in "ivxlcm" and _ROMAN_NUMERAL.fullmatch(plain)):
            return _unchanged(plain)
        return _spell_doubtful(form, plain, standing, others, own_cost, lexicon)


def _credible(form: str, plain: str, others: Readings, lexicon: Lexicon) -> Readings:
    """The readings that the form's use in old books bears out. For a form that they lack, the cheap ones."""
    if not others or lexicon.printed is None:
        return others
    if (allowed := lexicon.printed.get(plain)) is not None:
        return tuple(
            [other for other in others if other[0] in allowed.split() or _is_evident(plain, other[0])]
        )
    base, per_letter = _DEAREST_FOR_A_NAME if form[0].isupper() else _DEAREST_FOR_A_WORD
    dearest = base + per_letter * len(plain)
    return tuple([o for o in others if _rewriting(o, lexicon) < dearest or _is_evident(plain, o[0])])


def _is_evident(plain: str, word: str) -> bool:
    """As `uerse` and `heav'n` are, and `fhip`, whose long s was scanned as f."""
    is_misread = len(plain) > 3 and plain[:-1].replace("f", "s") + plain[-1] == word
    return is_misread or plain.replace("'", "e") == word or _differ_only_in_letter_shapes(plain, word)


def _spell_known(plain: str, others: Readings, own_cost: float, lexicon: Lexicon) -> Spelling:
    """A modern word stands, unless in old text it is a slight change from a far commoner one: `tel`."""
    as_it_stands = ((plain, 0.0),)
    rivals = [other for other in others if _rewriting(other, lexicon) < _SLIGHT_REWRITING]
    in_old_text: Readings = as_it_stands
    if rivals and own_cost > _COMMON_WORD_COST:
        in_old_text = tuple(sorted([*rivals, (plain, own_cost - KNOWN_WORD_MARGIN)], key=lambda r: r[1]))
    return Spelling(plain, as_it_stands, in_old_text, plain, float(plain in lexicon.modern))


def _spell_doubtful(
    form: str, plain: str, standing: int, others: Readings, own_cost: float, lexicon: Lexicon
) -> Spelling:
    """A form that is no current word may be an old spelling, or a name, or a word that we do not know."""
    bare = plain.replace("~", "n")
    # Among modern spellings a macron marks a long vowel, as in Kyōto, and not a dropped letter.
    as_it_stands = (
        (plain if bare == plain else unicodedata.normalize("NFC", plain.replace("~", "\u0304")), 0.0),
    )
    mended = _with_modern_letters(bare) if standing < 0 else bare
    in_old_text = as_it_stands if mended == plain else ((mended, 0.0),)
    if not others:
        return Spelling(plain, as_it_stands, in_old_text, mended, 0.0)

    best, best_cost = others[0]
    others = tuple([other for other in others if other[1] < best_cost + _RUNNER_UP_WITHIN])
    margin, rewriting = own_cost - best_cost, _rewriting(others[0], lexicon)
    is_same = _differ_only_in_letter_shapes(plain, best)
    is_plain_case = is_same or (rewriting < _SLIGHT_REWRITING and len(plain) > 3)
    if standing == Standing.DATED:
        is_sure = margin > 1.5 and is_plain_case
    elif "~" in plain or "'" in plain:
        is_sure = margin > SURE_MARGIN - 2 and (form[0].islower() or rewriting < _SLIGHT_REWRITING)
    elif form[0].islower():
        is_cheap = is_plain_case or rewriting < min(_DEAREST_SURE_REWRITING, 1.2 * len(plain))
        is_sure = is_cheap and margin > SURE_MARGIN - 2 * is_plain_case
    else:  # most unknown words with a capital are names
        is_common = best_cost - rewriting < _COMMON_WORD_COST and len(plain) > 4 and standing < 0
        is_sure = margin > SURE_MARGIN and (is_same or (is_plain_case and is_common))
    is_likely = margin > (BOLD_MARGIN if standing < 0 else 0) and rewriting < 2 + 1.6 * len(plain)

    # `Kinge` and `Spaine` are respelt, but Mr Gawdy does not become gaudy, nor Mr Browne brown.
    respells_name = (form[0].isupper() and margin > 2 and rewriting < 6) and (
        is_same or (standing != Standing.NAME and lexicon.capitals(best) >= Capitals.SOMETIMES)
    )
    is_hint = is_sure or (is_likely and margin > 2 and form.islower())
    return Spelling(
        plain,
        others if is_sure else as_it_stands,
        others if is_likely else in_old_text,
        best if respells_name else mended,
        1.0 if is_sure and is_plain_case else _HINT * is_hint,
    )


def _rewriting(reading: tuple[str, float], lexicon: Lexicon) -> float:
    return reading[1] - lexicon.cost[lexicon.place[reading[0]]]


def _with_modern_letters(plain: str) -> str:
    """The u, v and vv of an old word that has no modern counterpart, such as `vnpossible`."""
    if "u" not in plain and "v" not in plain:
        return plain
    return _U_FOR_V.sub("v", _V_FOR_U.sub("u", plain.replace("vv", "w")))


def _parts(plain: str) -> list[str]:
    """The words and joints of a compound or of a possessive that came as one token."""
    if len(plain) < 3 or not plain[0].isalpha():
        return [plain]
    return [part for part in re.split(r"(-|'s$)", plain) if part]


def _joined(plain: str, parts: Sequence[Spelling]) -> Spelling:
    modern = "".join(part.in_modern_text[0][0] if len(part.plain) > 3 else part.plain for part in parts)
    old = "".join(part.in_old_text[0][0] if len(part.plain) > 2 else part.plain for part in parts)
    return Spelling(plain, ((modern, 0.0),), ((old, 0.0),), "".join(part.as_name for part in parts), 0.0)


def _is_mostly_legible(plain: str) -> bool:
    gaps = plain.count("•")
    return gaps <= 2 and len(plain) >= 4 * gaps and re.fullmatch("[a-z•]+", plain) is not None


def _fits(plain: str, word: str) -> bool:
    return len(plain) == len(word) and all(
        seen in ("•", letter) for seen, letter in zip(plain, word, strict=True)
    )


def _spell_illegible(plain: str, readings: Readings) -> Spelling:
    """A gap is filled only when one word fits it letter for letter, and no other reading comes close."""
    fitting = [word for word, _ in readings if _fits(plain, word)]
    has_rival = len(readings) > 1 and readings[1][1] - readings[0][1] < _RUNNER_UP_WITHIN
    if len(fitting) == 1 and fitting[0] == readings[0][0] and not has_rival:
        return Spelling(plain, readings[:1], readings[:1], plain, 0.0)
    return _unchanged(plain)


def _differ_only_in_letter_shapes(plain: str, word: str) -> bool:
    return plain.replace("vv", "w").translate(_SAME_LETTER) == word.translate(_SAME_LETTER)


def _sure_name(spelling: Spelling) -> str:
    """Among modern spellings a name keeps its own, unless it is `Iohn` or `VVilliam`."""
    word = spelling.in_modern_text[0][0]
    is_sure = _differ_only_in_letter_shapes(spelling.plain, word) or not spelling.plain.isalpha()
    return word if is_sure else spelling.plain
