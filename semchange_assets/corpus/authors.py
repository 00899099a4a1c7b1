"""One spelling for each author, so that limits on an author's share see one person."""

import re
import unicodedata

_AUTHOR = r"(au[ct]+h?(o|eu)r\w*|verfasser\w*|schrijver|författare|forfatter|автор)"
_UNKNOWN = (
    r"(an[oóô]n\w*|unknown|various|unbekannt\w*|onbekende?|incert(us|i|o)|ignot(us|o)|inconnue?|desconocid[oa]"
    r"|desconhecid[oa]|sconosciuto|okänd|ukendt|ukjent|nieznany|neznámý|névtelen|аноним\w*|неизвест\w+"
    r"|vari(i|os)?|diverse?|verschiedene|佚名|[无無]名氏|(作者)?不詳)"
)
_ANONYMOUS = re.compile(
    rf"(by )?(({_AUTHOR} )?{_UNKNOWN}( {_AUTHOR})?|(no|ohne|sans|sin|senza|sine) {_AUTHOR}"
    r"|unsigned|unattributed|vv ?aa|aa ?vv|o v|n ?a|n ?n|s ?n|none|null|nan|x+"
    r"|an? (young )?(lady|gentleman|gentlewoman|person|friend|lover)\b.*|)"
)
_ASIDE = re.compile(r"\([^)]*\)")
_WHEN = r"\b(?:b|d|fl|ca?|born|died|active|approximately)\b\W*"
# Other digits belong to the name, as in "Author10, Ann", "Speaker 112" and "Speaker 1984-12".
_LIFE_DATES = re.compile(
    rf"\W*(?:(?:{_WHEN})+\d{{2,4}}|(?<![\w-])\d{{4}}(?: or \d+)?\??\s*[-–—](?!\d{{1,3}}\b)|(?<!\w)\d\dth\b).*"
    r"|^\W*\d{4}\b.*|^\W*\d{2,3}\?? ?(?:[-–—]|B\.?C).*"
)
_HONORIFIC = re.compile(r"^(?:(?:sir|dame|rev|revd|dr|capt|captain)\b\.? ?)+", re.IGNORECASE)
_NOT_A_FORENAME = re.compile(r"\b(of|and|saint|pope|jr|sr|esq)\b|&", re.IGNORECASE)


def author_name(written: str | None) -> str | None:
    """`Defoe, Daniel, 1661?-1731` gives `Daniel Defoe`, and an anonymous author gives None."""
    whole = " ".join(unicodedata.normalize("NFC", written or "").split())
    if _ANONYMOUS.fullmatch(" ".join(re.findall(r"\w+", _ASIDE.sub("", whole).lower()))):
        return None
    return "; ".join(name for person in whole.split(";") if (name := _one_name(person))) or None


def _one_name(person: str) -> str:
    person = re.sub(r"\[pseud[^\]]*\]|[\[\]]", "", person).strip()
    has_asides = "," in person or re.search(r"\(.*\d{4}", person)
    parts = (_ASIDE.sub("", person) if has_asides else person).split(",")
    parts = [_LIFE_DATES.sub("", part).strip() for part in parts]
    surname, forename, *_ = [*(part for part in parts if part), "", ""]
    if not surname:
        return person
    name = f"{surname}, {forename}" if _NOT_A_FORENAME.search(forename) else f"{forename} {surname}"
    name = re.sub(r"(?:(?<=\w\w)| +)\.(?= |$)|^\W+", "", _HONORIFIC.sub("", name.strip()) or name)
    name = re.sub(r"\b(\w)\.(?=\w)", r"\1. ", name)
    return " ".join(_capitalised(word, name.islower()) for word in name.split())


def _capitalised(word: str, all_lower: bool) -> str:
    return word.title() if all_lower or (word.isupper() and not re.fullmatch(r"[IVX]+,?", word)) else word
