"""Cutting text into tokens and sentences.

One regular expression finds the words. Everything after that is done once for each distinct string and
spread over the tokens with array operations.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

GAP_MARKS = "•\u2329\u3008\u27e8"
LONGEST_PIECE = 100_000  # characters; a longer passage is worked on in pieces

_GAP = "[\u2329\u3008\u27e8][^\u232a\u3009\u27e9]{1,40}[\u232a\u3009\u27e9]"
BARE_GAP = f"^(?:•+|{_GAP})$"
_LETTER = rf"(?:[\p{{L}}\p{{M}}\p{{N}}•]|{_GAP})"
_RAISED = r"=[A-Za-z]{1,6}=|\^\{[A-Za-z]{1,6}\}|\^[A-Za-z]+\^?|~"  # w=ch=, w^{ch}, w^ch, lr~es
_WORD = rf"{_LETTER}(?:{_LETTER}|{_RAISED}|['’\-‐\u00ad]{_LETTER})*"
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Messrs|Dr|St|Sr|Jr|Capt|Col|Gen|Lieut|Lt|Rev|Hon|Prof|Gov|Sen|Esq|Wm|Tho|Geo|Mt|Co|Inc|Ltd|"
    "[Vv]iz|[Vv]ol|[Cc]hap|[Vv]ers|[Ii]bid|lib|fol|pag|pp|vs|cf|etc|Cor|Rom|Matth|Psal|Isa|Heb|Deut|Exod"
)
_TOKEN = "|".join(
    [
        r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/]",
        r"[A-Za-z0-9][A-Za-z0-9._]{0,40}@[A-Za-z0-9]+(?:\.[A-Za-z0-9]+)+",
        r"(?:[A-Za-z]\.){2,}",
        rf"(?:{_ABBREVIATIONS}|[A-HJ-Z])\.",
        r"&c(?-u:\b)\.?",
        r"\.[ivxlcj]{1,12}\.",
        r"[0-9]+(?:[.,:/][0-9]+)+",
        r"['’](?i:tis|twas|twere|twill|twould|em|s|d|m|ll|ve|re)(?-u:\b)",
        r"(?:[Tt]ho|[Aa]ltho|[Tt]hro)['’] ",
        _WORD,
        r"-{2,}|—+|\.{2,}|[!?]+|\*+",
        r"[^\s_]",
    ]
)
# Underscores mark emphasis in plain-text editions, so they count as space.
_SPACED_TOKEN = rf"[\s_]*(?:{_TOKEN})"

# A hyphen before one of these is a dash, unless another follows it as in bread-and-butter.
_HYPHEN_FOR_DASH = (
    r"(\p{L})-((?:and|but|or|nor|yet|the|a|an|I|he|she|it|we|they|you|his|her|my|their|which|who|that|this|as|if"
    r"|when|because|though|with|is|was|not)(?:[\s,;:.!?'’]|$))"
)
_DASH = "\U000f0003"  # stands in for it while the text is cut

_PRONOUN = "i|he|she|it|we|you|ye|they|thou|who|that|there|what|where|how"
_FUSED = re.compile(
    r"(can)(not)|(shal|shall|ſhal|ſhall|wil|will|wyl|wyll|wol)(bee?)|(['’]t)(is|was|were|will|would)"
    r"|(as)(well?|so+ne?|much|far+e?)|(t)(is|was|were|will)|(.+)(n['’]t)|(.+)(['’](?:s|ll|re|ve))|(i)(['’]m)"
    rf"|({_PRONOUN})(['’](?:d|ld|le|l))|(th['’])(.{{3,}})|(is|was|do|to|on|in|for|of|by)(['’]t)",
    re.IGNORECASE,
)
_MAY_BE_FUSED = r"(?i)['’]|^(?:cannot|as[wsmf][a-z]{2,4}|tis|twas|twere|[sſw][a-z]{2,4}bee?)$"
_COMMON_OPENING = r"^(?:The|This|That|These|There|Then|And|But|For|In|It|I|He|She|We|They|A|If|When|Our)$"


@dataclass(frozen=True)
class Tokens:
    """The tokens of several pieces of text, in order."""

    forms: list[str]  # each token's form is forms[form_id]
    form_id: np.ndarray
    piece: np.ndarray
    start: np.ndarray
    end: np.ndarray
    opens_sentence: np.ndarray


def distinct(strings: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct strings, and each string's place among them."""
    encoded = strings.rechunk().to_arrow().dictionary_encode()
    return pl.Series(encoded.dictionary, dtype=pl.String), encoded.indices.to_numpy().astype(np.int64)


def split_fused(form: str) -> tuple[str, ...]:
    """`don't` and `shalbe` are two words each; `kil'd` is one."""
    match = _FUSED.fullmatch(form)
    return tuple(part for part in match.groups() if part) if match else (form,)


def pieces_of(text: str) -> Iterator[tuple[int, str]]:
    """A passage in pieces of bounded length, with their offsets, cut after a sentence where there is one."""
    start = 0
    while len(text) - start > LONGEST_PIECE:
        end = start + LONGEST_PIECE
        window = text[start:end]
        stops = [stop.end() for stop in re.finditer(r"[a-z]{5}[.!?] (?=[A-Z])", window)]
        length = stops[-1] if stops else window.rfind(" ") + 1 or LONGEST_PIECE
        yield start, window[:length]
        start += length
    yield start, text[start:]


def tokenise(texts: Sequence[str], english: bool = True) -> Tokens:
    whole = pl.Series(texts, dtype=pl.String)
    whole = whole.str.replace_all(_HYPHEN_FOR_DASH, f"${{1}}{_DASH}${{2}}") if english else whole
    found = whole.str.extract_all(_SPACED_TOKEN)
    counts = found.list.len().to_numpy().astype(np.int64)
    spaced, spaced_id = distinct(found.filter(counts > 0).explode())
    piece = np.repeat(np.arange(len(texts)), counts)

    width = _lengths(spaced)
    trimmed = spaced.str.replace(r"^[\s_]+", "")
    reach = np.concatenate([[0], np.cumsum(width[spaced_id])])
    start = reach[1:] - reach[np.cumsum(counts) - counts][piece] - _lengths(trimmed)[spaced_id]
    words, word_id = distinct(trimmed.str.strip_chars_end(" ").replace(_DASH, "-"))
    form_id = word_id[spaced_id]

    forms: list[str] = words.to_list()
    first_part, second_part = np.arange(len(forms)), np.full(len(forms), -1)
    for fused in words.str.contains(_MAY_BE_FUSED).arg_true() if english else ():
        parts = split_fused(forms[fused])
        if len(parts) == 2:
            first_part[fused], second_part[fused] = len(forms), len(forms) + 1
            forms.extend(parts)
    words = pl.Series(forms, dtype=pl.String)
    length = _lengths(words)

    fused_at = np.flatnonzero(second_part[form_id] >= 0)
    seconds, form_id = second_part[form_id[fused_at]], first_part[form_id]
    start = np.insert(start, fused_at + 1, start[fused_at] + length[form_id[fused_at]])
    piece = np.insert(piece, fused_at + 1, piece[fused_at])
    form_id = np.insert(form_id, fused_at + 1, seconds)
    end = start + length[form_id]
    return Tokens(forms, form_id, piece, start, end, _sentence_openings(words, form_id, piece, start, end))


def _lengths(strings: pl.Series) -> np.ndarray:
    return strings.str.len_chars().to_numpy().astype(np.int64)


def _sentence_openings(
    forms: pl.Series, form_id: np.ndarray, piece: np.ndarray, start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    """A sentence opens at a capital, perhaps inside quotation marks, after a stop and what closes with it."""

    def matching(pattern: str) -> np.ndarray:
        return forms.str.contains(pattern).to_numpy()[form_id]

    opens_piece = np.diff(piece, prepend=-1) != 0
    touches_previous = (start == np.roll(end, 1)) & ~opens_piece
    is_capital = matching(r"^['’]?[\p{Lu}¶]")
    is_opener = matching(r"""^["'“‘(\[]$""")
    is_closer = matching(r"""^["'”’)\]]$""") & touches_previous
    is_closer |= matching(r"^(?:-+|[—–]+)$") & ~opens_piece  # as in "so.--Is it"
    # Early printers put a stop after a number, as in "with 300. Spaniards".
    follows_number = np.roll(matching(r"^[0-9]{1,3}$"), 1)
    before_opening = np.roll(matching(_COMMON_OPENING), -1)
    is_stop = matching(r"^(?:\.|[!?]+)$") & (~follows_number | before_opening)
    ends = is_stop & ~opens_piece
    for _ in range(3):
        ends = (ends & ~np.roll(is_closer, -1)) | (np.roll(ends, 1) & is_closer)
    begins = is_capital | (is_opener & np.roll(is_capital, -1) & ~np.roll(opens_piece, -1))
    return opens_piece | (np.roll(ends, 1) & begins)
