"""WordNet 3.0's senses, with their glosses and examples."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from semchange_assets.project.errors import SettingsError

FILES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
_CLASS_OF_KEY = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}

Entry = tuple[str, str]  # a lemma and its class


@dataclass(frozen=True)
class Synset:
    pos: str
    lemmas: list[str]
    gloss: str
    examples: list[str]


@dataclass(frozen=True)
class WordNet:
    synsets: list[Synset]
    senses: dict[Entry, list[int]]  # commonest first
    keys: dict[str, tuple[Entry, int]]
    inflections: dict[str, list[str]]  # the irregular forms of a lemma


def read_wordnet(folder: Path) -> WordNet:
    if not (folder / "index.sense").is_file():
        raise SettingsError(
            f"{folder} lacks index.sense. On Debian, install wordnet-base and wordnet-sense-index."
        )
    synsets, numbers, inflections = list[Synset](), {}, defaultdict(list)
    for pos, name in FILES.items():
        for line in (folder / f"data.{name}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                fields, gloss = line.split(), line.partition(" | ")[2]
                lemmas = [
                    re.sub(r"\(.*", "", each).lower() for each in fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                ]
                numbers[pos, fields[0]] = len(synsets)
                synsets.append(
                    Synset(pos, lemmas, gloss.partition('"')[0].strip(" ;:"), re.findall('"(.*?)"', gloss))
                )
        for line in (folder / f"{name}.exc").read_text(encoding="utf-8").splitlines():
            inflections[line.split()[1]].append(line.split()[0])
    senses, keys = defaultdict(list), {}
    rows = map(str.split, (folder / "index.sense").read_text(encoding="utf-8").splitlines())
    for key, offset, _, _ in sorted(rows, key=lambda row: int(row[2])):
        lemma, _, kind = key.partition("%")
        entry = (lemma, _CLASS_OF_KEY[kind[0]])
        keys[key] = (entry, numbers[entry[1], offset])
        senses[entry].append(keys[key][1])
    return WordNet(synsets, dict(senses), keys, dict(inflections))
