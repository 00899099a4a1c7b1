"""Tags that come with a corpus, as Universal POS and Penn tags."""

import re
from collections.abc import Iterable, Mapping, Sequence

from semchange_assets.project.word_classes import UNIVERSAL_POS

Tags = tuple[str | None, str | None]  # Universal, Penn
Tagset = Mapping[str, Tags]


def _tagset(entries: str) -> dict[str, Tags]:
    """From lines of `UNIVERSAL PENN tag tag ...`, where - stands for no Penn tag."""
    lines = (line.split() for line in entries.strip().splitlines())
    return {tag: (pos, None if penn == "-" else penn) for pos, penn, *tags in lines for tag in tags}


UNIVERSAL: Tagset = {pos: (pos, None) for pos in UNIVERSAL_POS}
# With TreeTagger's and CLMET's variants.
PENN = _tagset("""
NOUN NN NN
NOUN NNS NNS
PROPN NNP NNP NP
PROPN NNPS NNPS NPS
VERB VB VB VV VH
VERB VBD VBD VVD VHD
VERB VBG VBG VVG VHG
VERB VBN VBN VVN VHN
VERB VBP VBP VVP VHP
VERB VBZ VBZ VVZ VHZ
AUX MD MD
ADJ JJ JJ
ADJ JJR JJR
ADJ JJS JJS
ADV RB RB
ADV RBR RBR
ADV RBS RBS
ADV WRB WRB
PART RB XX0
PART POS POS
PART TO TO
ADP IN IN
ADP RP RP
SCONJ IN IN/THAT
CCONJ CC CC
DET DT DT
DET PDT PDT
PRON WDT WDT
PRON PRP PRP PP
PRON PRP$ PRP$ PP$
PRON WP WP
PRON WP$ WP$
PRON EX EX
NUM CD CD
INTJ UH UH
SYM SYM SYM $ # CURR
X FW FW LS
PUNCT . . SENT
PUNCT - , : ( ) `` '' " -LRB- -RRB- HYPH NFP PUN LQUO RQUO BRL BRR
""")
# CLAWS 7 (COHA) and 5 (the BNC). A tag is looked up by its longest known beginning.
CLAWS = _tagset("""
NOUN NN NN ND NPD NPM
NOUN NNS NN2 NNT2 NNU2 NNL2 NNO2 NPD2 NPM2
PROPN NNP NP NNB NNA
PROPN NNPS NP2
VERB VB VVI VBI VHI VDI
VERB VBP VV0 VB0 VH0 VD0 VVB VBB VHB VDB VBM VBR
VERB VBD VVD VBD VHD VDD
VERB VBG VVG VBG VHG VDG
VERB VBN VVN VBN VHN VDN
VERB VBZ VVZ VBZ VHZ VDZ
AUX MD VM
ADJ JJ JJ JK AJ0 DA MD ORD
ADJ JJR JJR AJC DAR
ADJ JJS JJT AJS DAT
ADV RB RA REX RG RL RR RT AV0 AVQ
ADV RBR RRR RGR
ADV RBS RRT RGT
ADP RP RP AVP
ADP IN IF II IO IW PRF PRP
PART TO TO
PART RB XX
PART POS GE POS
SCONJ IN CS BCL CJS CJT
CCONJ CC CC CJC
DET DT AT DB DD DT
PRON PRP PP PN
PRON PRP$ APPGE PPGE DPS
PRON EX EX
NUM CD MC MF CRD M1
INTJ UH UH ITJ
X FW FO FU FW ZZ UNC
PUNCT - Y PU , . : ; ! ? ( ) " '
""")
CLMET_CLASSES = _tagset("""
NOUN - SUBST
VERB - VERB
ADJ - ADJ
ADV - ADV
DET - ART
CCONJ - CONJ
INTJ - INTJ
ADP - PREP
PRON - PRON
PUNCT - PUNC QUOT
SYM - SYM
X - UNC
""")
TAGSETS = (UNIVERSAL, PENN, CLAWS, CLMET_CLASSES)

_SUBORDINATORS = {
    "that",
    "if",
    "because",
    "although",
    "though",
    "whether",
    "while",
    "whilst",
    "unless",
    "whereas",
}
_BE = {"be", "am", "is", "are", "was", "were", "been", "being", "art", "wast", "wert", "'m", "'re"}
_HAVE_OR_DO = {
    "have",
    "has",
    "had",
    "having",
    "hath",
    "hast",
    "'ve",
    "'d",
    "do",
    "does",
    "did",
    "doth",
    "dost",
}


def look_up(tag: str | None, tagset: Tagset) -> Tags:
    if tagset is not CLAWS:
        return tagset.get((tag or "").upper(), (None, None))
    likeliest = re.split(r"[_ @%]|(?<=\w)-", (tag or "").upper())[0]  # of an ambiguous tag, as in nn1_vv0@
    beginnings = (likeliest[:length] for length in range(len(likeliest), max(0, len(likeliest) - 4), -1))
    return next((CLAWS[beginning] for beginning in beginnings if beginning in CLAWS), (None, None))


def recognise_tagset(tags: Iterable[str | None]) -> tuple[Tagset, float]:
    """The tagset that knows most of these tags, and the share that it knows. An unknown tagset knows none."""
    given = [tag for tag in tags if tag]
    known = [
        sum(look_up(tag, tagset)[0] is not None for tag in given) / max(1, len(given)) for tagset in TAGSETS
    ]
    # Other tagsets share a few names, with other meanings.
    return (TAGSETS[known.index(max(known))], max(known)) if max(known) >= 0.85 else ({}, 0.0)


def settle_in_context(forms: Sequence[str], tags: Sequence[Tags]) -> list[Tags]:
    """Make the distinctions that Universal POS has and the older tagsets lack."""
    settled = []
    for at, (form, (pos, penn)) in enumerate(zip(forms, tags, strict=True)):
        word = form.lower().replace("’", "'")
        following = (later for later, _ in tags[at + 1 : at + 4] if later not in ("ADV", "PRON"))
        if pos == "VERB" and (word in _BE or word == "'s"):
            pos = "AUX"
        elif pos == "VERB" and word in _HAVE_OR_DO:
            negated = "".join(forms[at + 1 : at + 2]).lower() in ("not", "n't", "n’t")
            pos = "AUX" if negated or next(following, None) in ("VERB", "AUX") else pos
        elif pos in ("ADP", "CCONJ") and word in _SUBORDINATORS:
            pos = "SCONJ"
        elif penn == "TO" and next(following, None) not in ("VERB", "AUX"):
            pos, penn = "ADP", "IN"
        settled.append((pos, penn))
    return settled
