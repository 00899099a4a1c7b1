"""An invented corpus of topics, with a few words whose history is known."""

import json
import random

TOPICS = {
    "sea": "ship sailor anchor harbour wave captain voyage mast deck shore tide cargo",
    "farm": "wheat barn plough farmer harvest meadow cattle barley fence orchard hay shepherd",
    "church": "priest altar sermon prayer bishop chapel psalm saint candle monk hymn choir",
    "law": "judge jury witness verdict lawyer prison statute oath trial sheriff felon warrant",
    "kitchen": "soup kettle butter oven onion spoon pudding gravy bread cheese pepper saucer",
    "war": "soldier cannon sword siege regiment trumpet musket fortress enemy battle banner sergeant",
    "school": "pupil lesson grammar teacher desk ink essay scholar pencil lecture tutor library",
    "garden": "tulip hedge gardener blossom lawn spade ivy daisy fountain shrub gravel nettle",
}
TOPICS = {topic: words.split() for topic, words in TOPICS.items()}
FRAMES = [
    "The {} and the {} were near the {} with a {}.",
    "We saw the {}, the {}, the {} and the {}.",
    "He spoke of the {} and the {}, and of the {} by the {}.",
]
SETTINGS = """\
workers = 1
[bins]
start = 1700
end = 1899
width = 50
[corpora.tales]
path = "texts.jsonl"
[cleaning]
drop_duplicates = false
drop_foreign = false
[discovery]
"""


def special_words(year, genre):
    """Each with its topic and its uses in a text."""
    is_late = year >= 1800
    yield "engine", "sea", 4  # gains a sense
    yield "engine", "kitchen" if is_late else "sea", 4
    yield "fellow", "school", 4  # loses one
    yield "fellow", "school" if year >= 1750 else "war", 4
    yield "basket", "farm", 14 if is_late else 2  # only grows commoner
    yield "court", "law" if genre == "report" else "garden", 8  # differs by genre, and reports grow commoner
    yield "lantern", "church", 0 if 1750 <= year < 1800 else 6  # is absent from one bin
    yield "telegraph", "war", 10 * (year >= 1850)  # is new
    yield "stile", "garden" if is_late else "school", 6  # once a spelling of style
    yield "style", "school", 6


def tale(year, genre, rng):
    sentences = [
        rng.choice(FRAMES).format(*rng.sample(words, 4))
        for words in TOPICS.values()
        for _ in range(rng.randint(8, 16))
    ]
    for word, topic, uses in special_words(year, genre):
        sentences += [
            rng.choice(FRAMES).format(*rng.sample([word, *rng.sample(TOPICS[topic], 3)], 4))
            for _ in range(uses)
        ]
    place = rng.choice(TOPICS["war" if year >= 1800 else "sea"])
    sentences += [f"Then Mr. Darcy came to the {place}."] * 3
    rng.shuffle(sentences)
    return "\n\n".join(sentences)


def write_planted_project(root, settings="", authors=24, are_dates_shuffled=False):
    rng, texts = random.Random(1), []
    for year in range(1710, 1900, 50):
        for number in range(authors):
            genre = "report" if number < authors * (0.875 if year >= 1800 else 0.125) else "tale"
            name = f"{year}-{number}"
            texts.append(
                {
                    "id": name,
                    "year": year,
                    "author": f"Author {name}",
                    "genre": genre,
                    "text": tale(year, genre, rng),
                }
            )
    if are_dates_shuffled:
        years = rng.sample([text["year"] for text in texts], len(texts))
        texts = [text | {"year": year} for text, year in zip(texts, years, strict=True)]
    root.mkdir(parents=True, exist_ok=True)
    (root / "texts.jsonl").write_text("\n".join(map(json.dumps, texts)), encoding="utf-8")
    (root / "semchange.toml").write_text(SETTINGS + settings, encoding="utf-8")
    return root
