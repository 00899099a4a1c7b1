"""The tagsets of historical corpora, mapped to Penn tags: the Penn-Helsinki family (PCEEC), and NUPOS."""

import re

from semchange_assets.tagging.tagsets import word_set


def _by_tag(entries: str) -> dict[str, str]:
    pairs = (entry.split("=") for entry in entries.split())
    return {source: penn for penn, sources in pairs for source in sources.split("|")}


_HELSINKI = _by_tag(
    """
    NN=N NNS=NS NNP=NPR NNPS=NPRS PRP=PRO|MAN PRP$=PRO$ WP=WPRO WP$=WPRO$ WDT=WD WRB=WADV DT=D|Q CD=NUM|ONE
    JJ=ADJ|OTHER|SUCH JJR=ADJR|QR JJS=ADJS|QS RB=ADV|ALSO|ELSE|NEG|FP RBR=ADVR RBS=ADVS RP=RP CC=CONJ EX=EX
    IN=P|C|FOR|WQ|WARD TO=TO UH=INTJ FW=FW|LATIN XX=X LS=LS POS=$ MD=MD|MD0
    VB=VB|VBI|BE|BEI|HV|HVI|DO|DOI VBP=VBP|BEP|HVP|DOP VBD=VBD|BED|HVD|DOD
    VBN=VBN|VAN|BEN|HVN|HAN|DON|DAN VBG=VAG|BAG|HAG|DAG
    """
) | {"OTHERS": "NNS", "ONES": "NNS", ".": ".", ",": ",", "'": "''", '"': "''", "PUNC": ","}
_QUANTIFYING_ADJECTIVES = re.compile("m[aeo]n[iy]e?|m[uo]u?t?che?|fewe?|l[iy]tt?[el]+")
_THIRD_PERSON = re.compile(r"[iy]s|.*(?:[^s]s|the?)")
HELSINKI_ONLY = word_set("N NS NPR PRO PRO$ P D ADJ ADV CONJ BEP BED HVP VAN VAG Q C NEG")

_NUPOS_BY_PREFIX = (
    ("PUNC", ","), ("n2", "NNS"), ("n", "NN"), ("j", "JJ"), ("av", "RB"), ("vm", "MD"), ("vvd", "VBD"),
    ("vvn", "VBN"), ("vvg", "VBG"), ("vvz", "VBZ"), ("v", "VB"), ("p", "PRP"), ("d", "DT"), ("cc", "CC"),
    ("crd", "CD"), ("to", "TO"), ("uh", "UH"), ("f", "FW"), ("acp", "IN"), ("cs", "IN"), ("crq", "WP"),
)  # fmt: skip


def penn_of_helsinki(tag: str, form: str) -> str | None:
    """None for a tag that the scheme does not have."""
    tag = re.sub(
        r"(?<=[A-Z$])[1-9][1-9]$|(?<=[A-Z$])[-=].*", "", tag
    )  # parts of split words; function labels
    if tag in ("PRO+N", "PRO$+N", "PRO+NS", "PRO$+NS"):  # himself
        return "PRP"
    if "+" in tag:
        first, *_, last = tag.split("+")
        if first in ("ADV", "WADV") or (first == "P" and last in ("N", "ADJ", "ADV")):  # therefore, indeed
            return "WRB" if first == "WADV" else "RB"
        tag = first if first == "MD" or last in ("NEG", "PRO") else last  # shalbe, cannot; gentleman
    penn = _HELSINKI.get(tag) or _HELSINKI.get(tag.removesuffix("$"))
    if tag == "Q" and _QUANTIFYING_ADJECTIVES.fullmatch(form.lower()):
        return "JJ"
    return "VBZ" if penn == "VBP" and _THIRD_PERSON.fullmatch(form.lower()) else penn


def penn_of_nupos(tag: str) -> str:
    """EarlyPrint's short form of NUPOS."""
    return next((penn for prefix, penn in _NUPOS_BY_PREFIX if tag.startswith(prefix)), "XX")
