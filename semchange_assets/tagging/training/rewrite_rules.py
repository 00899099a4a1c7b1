"""Learning what rewrites cost from pairs of old and modern spellings (Brill and Moore's error model)."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import permutations

import polars as pl

from semchange_assets.tagging.training.morphadorner import Entries
from semchange_assets.tagging.training.word_list import inflections, old_inflection

_WIDEST = 4
_DEAREST = 8.0
_VOWELS = "aeiouy"
_PENN_OF_NUPOS = {
    "n2": "NNS", "vvd": "VBD", "vvn": "VBN", "j-vvn": "VBN", "vvg": "VBG", "j-vvg": "VBG", "n-vvg": "VBG",
    "vvz": "VBZ", "jc": "JJR", "js": "JJS",
}  # fmt: skip
_UNINFLECTED = ("n1", "j", "vvi", "vvb", "av", "p-acp", "d", "cs", "crd")

# Printed books seldom show the habits of letter writers, and never those of OCR. `printed>modern`, by cost.
_WRITTEN_RULES = {
    0.7: "~>n ~>m",
    1.5: "vv>w ^v>^u u>v cke$>ck$",
    2.5: "e$>$ y>i 'd$>ed$ ^ff>^f cion>tion cyon>tion c~on>tion con~>tion ^i>^j ie$>y$ es$>s$ ll$>l$",
    3.5: "~> yd$>ed$ id$>ed$ ith$>eth$ yth$>eth$ ys$>s$ ys$>es$ is$>es$ w>u tt$>t$ mt$>ment$ mts$>ments$ "
    "ttail>ttl ttayl>ttl eruail>arvel eruayl>arvel aruail>arvel aruayl>arvel aucth>auth auct>auth "
    "ompt>ount sodain>sudden sodayn>sudden sodein>sudden nsail>nsel nsayl>nsel "
    "ut>ubt wt>ubt ^det>^debt ft$>fth$ "
    "pt$>ped$ pt$>pped$ st$>sed$ st$>ced$ st$>ssed$ kt$>ked$ ht$>hed$ xt$>xed$ ct$>ked$ "
    "aun>an oun>on ff$>f$ d$>ed$ de$>ed$ 't$>ed$ ei>ie ey>ai ey>ay eing$>ing$ ck$>c$ j$>i$ "
    "fs>ss",
    4.5: "f>s ff>ss e>ea e>ee ee>ea ea>ee ea>e ee>ie i>y e>i y>e i>e o>oo oo>o o>ou ow>o ou>o o>oa "
    "oa>o ar>er "
    "er>ar s>c c>s s>z z>s ss>c k>c k>ck ck>k sch>sh ssh>sh ie>ei e>ei e>ie ea>ei ay>a ai>a a>ai v>u is$>s$ "
    "re$>er$ eng$>ing$ ^pr>^pre ^p~>^per ^p~>^pre ^p~>^pro ^p~>^par bd$>bbed$ "
    "pd$>pped$ ld$>lled$ '>e yn$>en$ in$>en$ aing$>aying$ ^aq>^acq sav>ceiv sau>ceiv sayv>ceiv sayu>ceiv "
    "sev>ceiv seu>ceiv cav>ceiv cau>ceiv",
    5.5: "^p>^per ^p>^par ^p>^pro r$>er$ r$>our$ in$>ing$ f>v wh>w w>wh ^h>^wh ^r>^wr t>ght te>ght ght>te "
    "th>t ht>ght gth>ght th>d d>th g>dg dg>g g>j sh>ti sh>ci sh>s c>t s>t x>ct qu>wh ew>ue ew>u u>ew "
    "a>ea ot>ought out>ought owt>ought f$>ve$ fe$>ve$ ff$>ve$ ^ans>^answ ^auns>^answ "
    "i>ee i>ea u>oo u>ou ^n>^kn '> ^>^h ^h>^",
}


def spelling_pairs(entries: Entries, modern_words: frozenset[str]) -> Counter[tuple[str, str]]:
    """(printed, modern) with counts: the modern side is the entry's lemma, inflected as its tag says."""
    forms: dict[tuple[str, str], list[str]] = {}
    for lemma, tag, form in inflections():
        forms.setdefault((lemma, tag), []).append(form)
    pairs: Counter[tuple[str, str]] = Counter()
    for spelling, analyses in entries.items():
        printed = spelling.lower()
        if not re.fullmatch("[a-z][a-z']+", printed):
            continue
        for tag, lemma, count in analyses:
            options = forms.get((lemma, _PENN_OF_NUPOS.get(tag, "")), [])
            if tag in _UNINFLECTED:
                options = [lemma]
            elif tag == "av-j":
                options = [lemma, lemma + "ly", lemma[:-1] + "ily", lemma[:-1] + "y"]
            options = [option for option in options if option in modern_words]
            if tag == "vvz" and re.search("the?$", printed) and (lemma, "VBG") in forms:
                options = [old_inflection(lemma, forms[lemma, "VBG"][0], "eth")]
            if options:
                distance, modern = min((_edits(printed, option), option) for option in options)
                is_other_word = distance and printed in modern_words
                if distance <= 1 + len(modern) // 3 and not is_other_word:
                    pairs[printed, modern] += count
    return pairs


def _edits(printed: str, modern: str) -> int:
    return 0 if printed == modern else sum(old != new for old, new in _align(printed, modern))


def _align(printed: str, modern: str) -> list[tuple[str, str]]:
    """The cheapest alignment, letter by letter; an empty string faces an added or a dropped letter."""

    def swap(old: str, new: str) -> int:
        return 0 if old == new else 2 if old + new in "uvu iji" or {old, new} <= set(_VOWELS) else 3

    cost = [[2 * (i + j) for j in range(len(modern) + 1)] for i in range(len(printed) + 1)]
    for i, old in enumerate(printed):
        for j, new in enumerate(modern):
            cost[i + 1][j + 1] = min(cost[i][j] + swap(old, new), cost[i][j + 1] + 2, cost[i + 1][j] + 2)
    columns = []
    i, j = len(printed), len(modern)
    while i or j:
        if i and cost[i][j] == cost[i - 1][j] + 2:
            step = printed[i - 1], ""
        elif j and cost[i][j] == cost[i][j - 1] + 2:
            step = "", modern[j - 1]
        else:
            step = printed[i - 1], modern[j - 1]
        columns.append(step)
        i, j = i - len(step[0]), j - len(step[1])
    return columns[::-1]


def _general_rules() -> Iterator[tuple[str, str, float]]:
    for cost, rules in _WRITTEN_RULES.items():
        for rule in rules.split():
            printed, modern = rule.split(">")
            yield printed, modern, cost
    yield from ((old, new, 6.5) for old, new in permutations(_VOWELS, 2))
    yield "e", "", 5.5
    for letter in "bcdfgklmnprstz":
        yield letter * 2, letter, 4.0
        yield letter * 2 + "e$", letter + "$", 3.0
        yield letter, letter * 2, 4.0
        yield letter, letter + "e", 6.0
        yield letter + "$", letter + "e$", 4.0


def learn_rules(pairs: Mapping[tuple[str, str], int]) -> pl.DataFrame:
    """A rewrite's cost is minus the log of the share of its modern side's uses that were printed that way."""
    rewritten: dict[tuple[str, str], float] = {}
    witnesses: dict[tuple[str, str], set[str]] = {}
    chances: dict[str, float] = {}
    for (printed, modern), count in pairs.items():
        weight = count**0.3  # a few very frequent words must not set the costs for all the others
        bounded = f"^{modern}$"
        for start in range(len(bounded)):
            for end in range(start + 1, min(start + _WIDEST, len(bounded)) + 1):
                chances[bounded[start:end]] = chances.get(bounded[start:end], 0.0) + weight
        columns = [("^", "^"), *_align(printed, modern), ("$", "$")] if printed != modern else []
        for start in range(len(columns)):
            for end in range(start + 1, min(start + _WIDEST, len(columns)) + 1):
                old, new = ("".join(side) for side in zip(*columns[start:end], strict=True))
                if old and new and old != new:
                    rewritten[old, new] = rewritten.get((old, new), 0.0) + weight
                    witnesses.setdefault((old, new), set()).add(modern[:4])
    costs = {
        (printed, modern): cost for printed, modern, cost in sorted(_general_rules(), key=lambda r: -r[2])
    }
    for rule in sorted(rewritten, key=lambda rule: (len(rule[0]) + len(rule[1]), rule)):
        cost = -math.log(rewritten[rule] / (chances[rule[1]] + 20))
        if len(witnesses[rule]) >= 4 and cost < min(_DEAREST, _cost_without_context(*rule, costs) - 0.4):
            costs[rule] = round(cost, 2)
    rows = [(*rule, cost) for rule, cost in sorted(costs.items())]
    return pl.DataFrame(rows, schema=["printed", "modern", "cost"], orient="row")


def _cost_without_context(printed: str, modern: str, costs: Mapping[tuple[str, str], float]) -> float:
    """What the narrower rules already charge; a wider rule that is no cheaper only slows the search."""
    cost = costs.get((printed, modern), math.inf)
    if printed and modern and printed[0] == modern[0]:
        cost = min(cost, _cost_without_context(printed[1:], modern[1:], costs))
    if printed and modern and printed[-1] == modern[-1]:
        cost = min(cost, _cost_without_context(printed[:-1], modern[:-1], costs))
    return cost
