"""Building the list of modern words from SCOWL, LemmInflect's tables and counts in the reference corpus."""

import csv
import gzip
import importlib.util
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.lemmas import OLD_VERB_FORMS
from semchange_assets.tagging.lexicon import Capitals, Standing
from semchange_assets.tagging.tagsets import TAG_BIT, tag_mask
from semchange_assets.tagging.training.reference import paragraphs_by_text
from semchange_assets.tagging.training.sentences import Sentence

_COMMON_LEVEL, _TARGET_LEVEL, _RAREST_LEVEL = 50, 70, 80  # SCOWL's sizes
_SLOTS = {"noun": ["NNS"], "verb": ["VBD", "VBN", "VBG", "VBZ"], "adj": ["JJR", "JJS"], "adv": ["RBR", "RBS"]}
_BASE_TAGS = {"noun": ["NN"], "verb": ["VB", "VBP"], "adj": ["JJ"], "adv": ["RB"]}
_VERB_FORMS = ("VBN", "VBG", "VB", "VBZ")
_WORD = re.compile("[a-z]+")


def inflections() -> Iterator[tuple[str, str, str]]:
    """(lemma, Penn tag, form) from LemmInflect's table, read directly because importing it loads spaCy."""
    package = importlib.util.find_spec("lemminflect")
    assert package is not None and package.origin is not None
    with gzip.open(Path(package.origin).parent / "resources" / "infl_lu.csv.gz", "rt") as file:
        for lemma, kind, *slots in csv.reader(file):
            if kind not in _SLOTS or not _WORD.fullmatch(lemma):
                continue
            yield from ((lemma, tag, lemma) for tag in _BASE_TAGS[kind])
            if kind == "verb" and len(slots) > 1:
                slots[1] = slots[1] or slots[0]
            for tag, forms in zip(_SLOTS[kind], slots, strict=False):
                yield from ((lemma, tag, form) for form in forms.split("/") if _WORD.fullmatch(form))


def old_inflection(lemma: str, gerund: str, ending: str) -> str:
    """`-eth` and `-est` join the stem as `-ing` does, but for `carrieth` and `lieth`."""
    if lemma.endswith("e"):
        return lemma + ending[1:]
    return re.sub("(?<=[^aeiou])y$", "i", gerund.removesuffix("ing")) + ending


def _cost(rate: float) -> float:
    """The commonest words are seldom misspelt, so their lead is cut, or `ant` would be read as `and`."""
    cost = -math.log(rate)
    return max(cost, 7 + (cost - 7) / 3)


def _scowl_levels(folder: Path) -> tuple[dict[str, int], dict[str, int]]:
    """The smallest list that holds each common word, and each name."""
    words: dict[str, int] = {}
    names: dict[str, int] = {}
    for path in sorted(folder.glob("*-*.[0-9][0-9]")):
        variety, _, kind = path.stem.partition("-")
        level = int(path.suffix[1:])
        if variety not in ("english", "american", "british", "british_z", "variant_1", "british_variant_1"):
            continue
        if level <= (_COMMON_LEVEL if kind == "abbreviations" else _RAREST_LEVEL):
            for word in path.read_text(encoding="utf-8", errors="replace").split():
                word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))  # cafe for café
                levels = words if word.islower() else names
                if _WORD.fullmatch(word.lower()):
                    levels[word.lower()] = min(level, levels.get(word.lower(), level))
    if not words:
        raise SettingsError(f"{folder} has no SCOWL lists, such as english-words.10.")
    return words, names


def _count(texts: Iterable[list[str]]) -> tuple[Counter[str], Counter[str], Counter[str]]:
    """Each word's uses, its capitalised uses, and the texts that use it."""
    uses: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    spread: Counter[str] = Counter()
    for paragraphs in texts:
        # A word after a stop is passed over, since its capital says nothing.
        words = pl.Series([" ".join(paragraphs)]).str.extract_all(r"[.!?\"“‘] ?[A-Z]\w*|[\w'’•]+").explode()
        counts = words.filter(words.str.contains("^[A-Za-z]+$")).value_counts().rows()
        for word, count in counts:
            uses[word.lower()] += count
            if word[0].isupper():
                capitalised[word.lower()] += count
        spread.update({word.lower() for word, _ in counts})
    return uses, capitalised, spread


def build_word_list(corpus: Path, scowl: Path) -> pl.DataFrame:
    levels, name_levels = _scowl_levels(scowl)
    modern, capitalised, spread = _count(paragraphs_by_text(corpus, 1850, 2049))
    middle = _count(paragraphs_by_text(corpus, 1700, 1749))[0]
    early = _count(paragraphs_by_text(corpus, 1550, 1599))[0]
    modern_total, middle_total, early_total = modern.total(), middle.total(), early.total()

    tags: defaultdict[str, set[str]] = defaultdict(set)
    lemmas: dict[str, defaultdict[str, set[str]]] = {kind: defaultdict(set) for kind in "NVJR"}
    forms: dict[tuple[str, str], str] = {}
    for lemma, tag, form in inflections():
        tags[form].add(tag)
        forms.setdefault((lemma, tag), form)
        if tag not in ("NN", "VB", "VBP", "JJ", "RB"):
            lemmas["J" if tag[0] == "R" else tag[0]][form].add(lemma)
    for word in OLD_VERB_FORMS.keys() - tags.keys():
        tags[word] = {"VBP", "MD"} if word.endswith("t") and word[-2] in "lrs" else {"VBD", "VBN"}
    for word in ("more", "most", "less", "least", "further"):  # Universal Dependencies leaves these alone
        lemmas["J"].pop(word, None)

    def likeliest(kind: str, word: str) -> str | None:
        options = lemmas[kind].get(word)
        return max(sorted(options), key=lambda lemma: (lemma != word, modern[lemma])) if options else None

    def verbness(word: str) -> int:
        """From 1 to 8, how common the participles of a word's verb are beside its base and -s forms."""
        lemma = word if "VB" in tags.get(word, ()) else likeliest("V", word)
        if lemma is None:
            return 0
        counts = [modern[form] + middle[form] for form in (forms.get((lemma, t), "") for t in _VERB_FORMS)]
        ratio = (counts[0] + counts[1] + 1) / (counts[2] + counts[3] + 1)
        return min(8, max(1, round(math.log(ratio) + 6)))

    def row(word: str, standing: Standing, rate: float, is_target: bool) -> dict[str, object]:
        return {
            "word": word,
            "standing": int(standing),
            "cost": round(_cost(rate) * 4) / 4,
            "is_target": is_target,
            "dictionary_tags": tag_mask(tags.get(word, ())),
            "verbness": verbness(word),
            "capitals": Capitals.UNATTESTED + (standing == Standing.NAME)
            if modern[word] < 5
            else Capitals.SELDOM + sum(capitalised[word] / modern[word] > share for share in (0.1, 0.4, 0.9)),
            "modern": None,
            "noun_lemma": likeliest("N", word),
            "verb_lemma": likeliest("V", word),
            "graded_lemma": likeliest("J", word),
        }

    rows, rates = {}, {}
    corpus_names = {
        word for word, texts in spread.items() if texts >= 4 and capitalised[word] > 0.95 * modern[word]
    }
    for word in {*levels, *name_levels, *tags, *corpus_names, *OLD_VERB_FORMS}:
        level = min(levels.get(word, 99), _TARGET_LEVEL if word in tags else 99)
        level = min(level, _COMMON_LEVEL) if word in OLD_VERB_FORMS else level
        lower_case = modern[word] - capitalised[word]
        is_dated = early[word] >= 3 and early[word] / early_total > 12 * (lower_case + 0.5) / modern_total
        standing = Standing.DATED if is_dated and level > _COMMON_LEVEL else Standing.CURRENT
        if level == 99 or (level > _COMMON_LEVEL and word in corpus_names):
            standing = Standing.NAME
        # The texts of 1700 to 1749 are spelt nearly as now, and use more of the words of earlier times.
        uses = min(modern[word], 20 * spread[word]) if standing == Standing.NAME else modern[word]
        older_rate = middle[word] / middle_total
        if level > _COMMON_LEVEL:
            older_rate = min(older_rate, 3 * (uses + 1) / modern_total)
        rates[word] = (uses / modern_total + older_rate) / 2 + (4e-8 if level <= _COMMON_LEVEL else 1e-8)
        is_target = level <= 60 or uses >= 8 or (level <= _TARGET_LEVEL and uses + middle[word] > 0)
        is_fragment = len(word) < 3 and word not in ("a", "i", "o") and (len(word) == 1 or level > 35)
        rows[word] = row(word, standing, rates[word], is_target and not is_fragment)

    # The likelier verb comes later, and so takes a form that two share: `singeth` is `sing`, not `singe`.
    # One in -e gets a start, since its rival's count is often a noun's: `batheth` is `bathe`.
    likelihood = {lemma: rates[lemma] * (20 if lemma.endswith("e") else 1) for lemma, _ in forms}
    for (lemma, tag), present in sorted(forms.items(), key=lambda form: (likelihood[form[0][0]], form)):
        if tag != "VBZ" or (lemma, "VBG") not in forms or lemma in ("be", "have"):
            continue
        past_rate = min(rates[forms.get((lemma, "VBD"), lemma)], rates[forms[lemma, "VBG"]] * 4)
        for ending, old_tag, share in (("eth", "VBZ", 0.3), ("est", "VBP", 0.015)):
            word = old_inflection(lemma, forms[lemma, "VBG"], ending)
            if ending == "est" and "JJS" in tags.get(word, ()) and word in rows:
                rows[word]["verb_lemma"] = lemma
            elif word not in rows or (
                levels.get(word, 99) > 35 and word not in tags and word not in name_levels
            ):
                rows[word] = row(word, Standing.INFLECTED, past_rate * share, past_rate > 1e-7) | {
                    "dictionary_tags": TAG_BIT[old_tag],
                    "modern": present if ending == "eth" else None,
                    "verb_lemma": lemma,
                }
    words = pl.DataFrame([rows[word] for word in sorted(rows)], infer_schema_length=None)
    return with_usage(words, [])


def with_usage(words: pl.DataFrame, sentences: Sequence[Sentence]) -> pl.DataFrame:
    """Add the tags that each word takes in the teachers' sentences."""
    number = {tag: place + 1 for place, tag in enumerate(TAG_BIT)}
    alike = {"VBP": "VB", "NNPS": "NNP"}
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    # A misread spelling, such as `winne` taken for `wine`, must not vouch for the tag that would expose it.
    as_spelt: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word in sentence:
            counts[word.norm][word.tag] += 1
            if word.form.lower() == word.norm:
                as_spelt[word.norm][word.tag] += 1
    usage = []
    for norm in words["word"]:
        seen = counts.get(norm)
        # The tags of a rare word would hand the tagger its answer in training, and never in use.
        if seen is None or seen.total() < 6:
            usage.append((0, 0, 0))
            continue
        merged: Counter[str] = Counter()
        for tag, count in sorted(seen.items()):
            merged[alike.get(tag, tag)] += count
        (usual, _), (second, count) = [*merged.most_common(2), ("", 0)][:2]
        share = count / seen.total()
        runner_up = 2 * number[second] + (share > 0.25) if share > 0.05 and count > 1 else 0
        attested = (tag for tag in as_spelt[norm] if seen[tag] > 0.04 * seen.total())
        usage.append((number[usual], runner_up, tag_mask(attested)))
    schema = dict.fromkeys(["usual_tag", "second_tag", "seen_tags"], pl.Int64)
    return words.with_columns(pl.DataFrame(usage, schema=schema, orient="row"))
