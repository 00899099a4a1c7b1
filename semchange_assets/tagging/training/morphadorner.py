"""A trigram tagger over MorphAdorner's Early Modern counts, used only as a teacher."""

import gzip
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

Entries = dict[str, list[tuple[str, str, int]]]  # spelling: (NUPOS tag, lemma, count)

_TAGS_KEPT = 150
_OPEN_TAGS = ("n1", "n2", "np1", "j", "vvi", "vvb", "vvd", "vvn", "vvg", "vvz", "av-j", "fw-la")
_FUNCTION_TAGS = "DT PDT WDT WP WP$ WRB IN CC CD PRP PRP$ EX TO RP UH LS POS"
# The Penn tags that a NUPOS tag allows, by its beginning; the first match counts.
# Those in brackets it only half allows.
_PENN_BY_PREFIX = (
    ("np", "NNP NNPS NN NNS"), ("njp", "NNP NNPS NN NNS JJ"), ("n-vvg", "NN (VBG)"), ("n-jn", "NN JJ NNP"),
    ("n2", "NNS NNPS"), ("ng", "NN NNS NNP NNPS"), ("n", "NN NNP"), ("j-vvn", "JJ (VBN)"),
    ("j-vvg", "JJ (VBG)"), ("jc", "JJR JJ"), ("js", "JJS JJ"), ("jp", "JJ (NNP)"), ("j", "JJ"),
    ("av-d", "RB RBR RBS (DT) (JJ) (JJR) (JJS)"), ("av", "RB RBR RBS"), ("a-acp", "RB RP IN EX"),
    ("xx", "RB"), ("vm", "MD"), ("vvi", "VB"), ("vvb", "VBP VB"), ("vv2", "VBP"), ("vvz", "VBZ"),
    ("vvd", "VBD"), ("vvn", "VBN"), ("vvg", "VBG"), ("v", "VB VBP VBZ VBD VBN VBG"),
    ("pi", "NN PRP CD DT NNS"), ("pc-acp", "TO EX RB"), ("po", "PRP$"), ("pn", "PRP"), ("px", "PRP"),
    ("p", "IN RP"), ("ord", "JJ RB"), ("crd", "CD"), ("uh", "UH RB"), ("fw", "FW NNP NN"),
    ("d", f"{_FUNCTION_TAGS} JJ JJR JJS"), ("c", f"{_FUNCTION_TAGS} RB"), ("", ""),
)  # fmt: skip


def _penn_tags_allowed(tag: str) -> str:
    tag = re.sub("^v[bhd](?=[idngz]$)", "vv", tag)  # be, have and do inflect as other verbs do
    return next(penn for start, penn in _PENN_BY_PREFIX if tag.startswith(start))


def _allowance(allowed: str, tag: str) -> float:
    return 1.0 if not allowed or tag in allowed.split() else 0.25 if f"({tag})" in allowed else 0.0


def read_entries(folder: Path) -> Entries:
    entries = {}
    with gzip.open(folder / "emelexicon.lex.gz", "rt", encoding="utf-8") as lines:
        for line in lines:
            spelling, _, *fields = line.rstrip("\r\n").split("\t")
            entries[spelling] = list(zip(fields[::3], fields[1::3], map(int, fields[2::3]), strict=False))
    return entries


class TrigramTeacher:
    def __init__(self, folder: Path, entries: Entries, penn_tags: Sequence[str]) -> None:
        self._entries = entries
        totals: Counter[str] = Counter()
        for analyses in entries.values():
            for tag, _, count in analyses:
                totals[tag] += count
        tags = [tag for tag, _ in totals.most_common(_TAGS_KEPT)]
        self._number = {tag: place for place, tag in enumerate(tags)}
        self._totals = np.array([totals[tag] for tag in tags], dtype=float)
        self._transitions = self._read_transitions(folder / "emetransmat.mat.gz")
        allowed = [_penn_tags_allowed(tag) for tag in tags]
        self._allows = np.array([[_allowance(penn, tag) for tag in penn_tags] for penn in allowed])
        self._emissions: dict[tuple[str, str], tuple[np.ndarray, np.ndarray, bool]] = {}

    def _read_transitions(self, path: Path) -> np.ndarray:
        size = len(self._number)
        counts = [np.zeros((size,) * order) for order in (1, 2, 3)]
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                *tags, count = line.rstrip("\r\n").split("\t")
                if tags and all(tag in self._number for tag in tags):
                    counts[len(tags) - 1][tuple(self._number[tag] for tag in tags)] = int(count)
        probability = self._totals / self._totals.sum()
        for table in counts[1:]:  # Witten-Bell smoothing
            novelty = 3 * (table > 0).sum(-1, keepdims=True) + 1
            probability = (table + novelty * probability) / (table.sum(-1, keepdims=True) + novelty)
        return probability

    def _emission(self, form: str, modern: str) -> tuple[np.ndarray, np.ndarray, bool]:
        if (form, modern) not in self._emissions:
            counts: Counter[int] = Counter()
            for spelling in dict.fromkeys([form, form.lower(), modern]):
                for tag, _, count in self._entries.get(spelling, ()):
                    if tag in self._number:
                        counts[self._number[tag]] += count
            is_known = counts.total() >= 3
            if not is_known:
                counts = Counter({self._number[tag]: 1 for tag in _OPEN_TAGS})
            tags = np.array(list(counts))
            likelihood = np.array(list(counts.values())) / (self._totals[tags] if is_known else 1)
            self._emissions[form, modern] = tags, likelihood, is_known
        return self._emissions[form, modern]

    def support(self, forms: Sequence[str], modern: Sequence[str]) -> np.ndarray:
        """For each token and Penn tag, the probability of the NUPOS tags that allow it; all 1 if unknown."""
        emissions = [self._emission(*word) for word in zip(forms, modern, strict=True)]
        stop = np.array([self._number["."]])
        states = [stop, stop, *(tags for tags, _, _ in emissions)]
        forward, steps = [np.ones((1, 1))], []
        for at, (tags, likelihood, _) in enumerate(emissions):
            step = self._transitions[states[at][:, None, None], states[at + 1][:, None], tags] * likelihood
            reached = (forward[-1][:, :, None] * step).sum(0)
            forward.append(reached / reached.sum())
            steps.append(step)
        support = np.ones((len(forms), self._allows.shape[1]))
        backward = np.ones_like(forward[-1])
        for at in reversed(range(len(forms))):
            tags, _, is_known = emissions[at]
            if is_known:
                posterior = (forward[at + 1] * backward).sum(0)
                support[at] = posterior @ self._allows[tags] / posterior.sum()
            backward = (steps[at] * backward).sum(2)
            backward /= backward.sum()
        return support
