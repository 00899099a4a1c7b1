"""The Penn and Universal tagsets, and the way from the first to the second."""

from collections.abc import Iterable, Sequence

_PENN_BY_UNIVERSAL = {
    "NOUN": "NN NNS",
    "PROPN": "NNP NNPS",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "AUX": "MD",
    "ADJ": "JJ JJR JJS",
    "ADV": "RB RBR RBS WRB",
    "PRON": "PRP PRP$ WP WP$ EX",
    "DET": "DT PDT WDT",
    "ADP": "IN RP",
    "CCONJ": "CC",
    "NUM": "CD LS",
    "PART": "TO POS",
    "INTJ": "UH",
    "SYM": "SYM $",
    "X": "FW XX ADD AFX GW",
    "PUNCT": ", . : `` '' -LRB- -RRB- HYPH NFP",
}
UNIVERSAL_OF_PENN = {tag: pos for pos, tags in _PENN_BY_UNIVERSAL.items() for tag in tags.split()}
PLAIN_PENN_TAG = {pos: tags.split()[0] for pos, tags in _PENN_BY_UNIVERSAL.items()} | {"SCONJ": "IN"}
UNIVERSAL_TAGS = frozenset(PLAIN_PENN_TAG)
TAG_BIT = {tag: 1 << place for place, tag in enumerate(UNIVERSAL_OF_PENN)}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def tag_mask(tags: Iterable[str]) -> int:
    return sum(TAG_BIT.get(tag, 0) for tag in set(tags))


_BE = word_set("be am is are was were been being art wast wert beest 's 're 'm")
_HAVE = word_set("have has had having hast hadst 've 'd")
_DO = word_set("do does did dost didst")
_PRONOUNS = word_set(
    "something anything nothing everything someone anyone everyone somebody anybody nobody everybody none"
)
_SUBORDINATORS = word_set("that if because whether although though while whilst unless lest whereas albeit")
_PREPOSITIONS_OR_SUBORDINATORS = word_set("as since after before until till for than like")
_SUBJECTS = word_set("i thou he she we they ye you it there")
_NOMINAL = word_set("NN NNS NNP NNPS JJ CD PRP$ DT")


def _governs(tags: Sequence[str], place: int, wanted: str) -> bool:
    """Whether a verb tagged `wanted` follows, with only adverbs or an inverted subject between."""
    for tag in tags[place + 1 : place + 6]:
        if tag == wanted:
            return True
        if not tag.startswith("RB") and tag not in ("PRP", "DT", "NNP", "EX", ","):
            return False
    return False


def universal_tags(norms: Sequence[str], tags: Sequence[str]) -> list[str]:
    """Universal tags for a sentence. Its Penn tags alone do not tell AUX from VERB, or DET from PRON."""
    universal = []
    for place, (norm, tag) in enumerate(zip(norms, tags, strict=True)):
        pos = UNIVERSAL_OF_PENN[tag]
        next_norm, next_tag = (norms[place + 1], tags[place + 1]) if place + 1 < len(tags) else ("", "")
        if pos == "VERB":
            is_existential = place > 0 and tags[place - 1] == "EX"
            if (
                (norm in _BE and not is_existential)
                or (norm in _HAVE and _governs(tags, place, "VBN"))
                or (norm in _DO and (next_norm == "not" or _governs(tags, place, "VB")))
            ):
                pos = "AUX"
        elif tag == "RB" and norm == "not":
            pos = "PART"
        elif tag == "NN" and norm in _PRONOUNS:
            pos = "PRON"
        elif tag == "IN":
            opens_clause = next_norm in _SUBJECTS and (norm != "for" or next_norm not in ("it", "you"))
            if norm in _SUBORDINATORS or (norm in _PREPOSITIONS_OR_SUBORDINATORS and opens_clause):
                pos = "SCONJ"
        elif tag == "WDT":
            pos = "DET" if norm != "that" and next_tag in ("NN", "NNS", "JJ") else "PRON"
        elif tag == "DT" and norm in ("this", "that", "these", "those") and next_tag not in _NOMINAL:
            pos = "PRON"
        universal.append(pos)
    return universal
