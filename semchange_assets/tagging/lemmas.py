"""The lemma of an English word in modern spelling, given its tags."""

import re

from semchange_assets.tagging.lexicon import Lexicon
from semchange_assets.tagging.spelling import is_illegible
from semchange_assets.tagging.tagsets import TAG_BIT


def _by_form(entries: str) -> dict[str, str]:
    pairs = (entry.split("=") for entry in entries.split())
    return {form: lemma for lemma, forms in pairs for form in forms.split(",")}


OLD_VERB_FORMS = _by_form(
    """
    be=art,wast,wert,beest have=hast,hadst do=dost,didst,doest shall=shalt will=wilt can=canst
    may=mayst,mayest,maist would=wouldst,wouldest should=shouldst,shouldest could=couldst,couldest
    might=mightst,mightest speak=spake break=brake bear=bare swear=sware tear=tare sit=sate drive=drave
    get=gat beget=begat forget=forgat write=writ help=holp,holpen dare=durst work=wrought bid=bade,bad
    bind=bounden fight=foughten strike=strook,stricken,strucken cleave=clave catch=catched dig=digged
    build=builded drink=drunken wax=waxen grave=graven seethe=sodden say=saidst know=knewest clothe=clad
    """
)
_VERBS = OLD_VERB_FORMS | _by_form(
    "be='s,'re,'r,'m,am,is,are,was,were,been,being,ai,s,m,re,r have='ve,ve will='ll,wo,ll can=ca shall=sha "
    "go=gon want=wan get=got hold=holden load=loaden wit=wist lie=lyen haste=hasted,hasting"
)
_FUNCTION_WORDS = _by_form("a=an i=me he=him we=us,'s they=them thou=thee this=these that=those not=nt")
_STEM_TAKES_E = re.compile(r"(?:[cvuz]|[^s]s|[^aeioulrw]l|[^aeiou][aiouy][bdgkmprt]|[dr]g|[^aeiou]in)$")
_LOST_E = re.compile(r"[bdfkpstv][nr]$")  # threatning, rendred
_PREFIXED = re.compile("(be|fore?|mis|out|over|un|under|up|with)(.{3,})")
_VERB_BASE = TAG_BIT["VB"]


def lemma_of(norm: str, tag: str, pos: str, lexicon: Lexicon) -> str:
    if not norm.isalpha():
        if is_illegible(norm):
            return norm
        head, hyphen, last = norm.rpartition("-")
        if head and last and pos in ("NOUN", "VERB"):
            return head + hyphen + lemma_of(last, tag, pos, lexicon)
        if len(norm) > 3 and norm.endswith("'s") and pos in ("NOUN", "PROPN"):
            return norm[:-2]
    if pos in ("VERB", "AUX"):
        return _verb_lemma(norm, tag, lexicon)
    if tag == "NNS":
        return lexicon.noun_lemma.get(norm) or _without_s(norm, lexicon)
    if tag in ("JJR", "JJS", "RBR", "RBS"):
        if pos == "ADV" and norm in ("better", "best"):
            return "well"
        return lexicon.graded_lemma.get(norm, norm)
    if norm == "her" and tag == "PRP":
        return "she"
    return _FUNCTION_WORDS.get(norm, norm) if pos in ("PRON", "DET") or norm == "nt" else norm


def _verb_lemma(norm: str, tag: str, lexicon: Lexicon) -> str:
    if norm == "'d":
        return "would" if tag == "MD" else "have"
    is_base = lexicon.tags[lexicon.place.get(norm, -1)] & _VERB_BASE
    if norm in _VERBS and not (is_base and tag == "VB" and norm in ("bare", "brake", "wilt", "sate")):
        return _VERBS[norm]
    if tag == "MD":
        return norm
    lemma = lexicon.verb_lemma.get(norm)
    if lemma:  # `found`, `saw` and `lay` are verbs in their own right too
        return norm if is_base and tag in ("VB", "VBP") else lemma
    if tag in ("VBD", "VBN") and not norm.endswith("ed") and (prefixed := _PREFIXED.fullmatch(norm)):
        prefix, rest = prefixed.groups()  # betook, overblown
        if not rest.endswith(("s", "ing")) and (
            verb := OLD_VERB_FORMS.get(rest) or lexicon.verb_lemma.get(rest)
        ):
            return prefix + verb
    if is_base:
        return norm
    if tag in ("VB", "VBP") and len(norm) > 3:  # a verb spelt as its noun, or nearly right: breath, excell
        for verb in (norm + "e", norm[:-1] if norm.endswith(("e", "ll")) else ""):
            if lexicon.tags[lexicon.place.get(verb, -1)] & _VERB_BASE:
                return verb
    if norm.endswith(("ied", "i'd")) and len(norm) > 4:
        return norm[:-3] + "y"
    for ending in ("ed", "'d", "ing", "eth", "est", "'st"):
        if norm.endswith(ending) and len(norm) > len(ending) + 1:
            return _restored_stem(norm.removesuffix(ending), lexicon)
    return _without_s(norm, lexicon) if tag == "VBZ" else norm


def _restored_stem(stem: str, lexicon: Lexicon) -> str:
    if _LOST_E.search(stem) and (whole := f"{stem[:-1]}e{stem[-1]}") + "ed" in lexicon.verb_lemma:
        return whole
    undoubled = stem[:-1] if stem[-1] == stem[-2] and stem[-1] not in "aeiouflsz" else stem
    guesses = [stem + "e", stem] if _STEM_TAKES_E.search(stem) else [undoubled, stem, stem + "e"]
    return next((guess for guess in guesses if guess in lexicon.place), guesses[0])


def _without_s(norm: str, lexicon: Lexicon) -> str:
    if len(norm) < 3 or not norm.endswith("s") or norm.endswith(("ss", "'s")):
        return norm
    if norm.endswith("ies") and len(norm) > 4 and norm[:-1] not in lexicon.place:
        return norm[:-3] + "y"
    return norm[:-2] if norm.endswith(("sses", "shes", "ches", "xes")) else norm[:-1]
