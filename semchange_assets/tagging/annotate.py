"""Passages in, tagged tokens out: the door to this package. Heavy libraries load only when text is tagged."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from semchange_assets.project.errors import SettingsError
from semchange_assets.project.hashing import hash_file, hash_value

if TYPE_CHECKING:
    import polars as pl

    from semchange_assets.tagging.batches import Tagger


@dataclass(frozen=True)
class TaggerChoice:
    model: Path | None = None  # weights trained by the user; None is the shipped English model
    spacy: str | None = None  # an installed spaCy pipeline's name or path, instead
    language: str = "en"
    spellings: tuple[tuple[str, str], ...] = ()  # printed spelling, modern spelling; these win over ours


DEFAULT_CHOICE = TaggerChoice()
_TAGS = (
    "VB",
    "NN",
    "NNS",
    "JJ",
    "RB",
    "IN",
    "PRP",
    "VBD",
    "UH",
)  # enough to bring out every reading of a form


def tagger_identity(choice: TaggerChoice) -> str:
    """A hash of the data that decides the tags. Raises SettingsError when the choice cannot be used."""
    from semchange_assets.tagging.model import SHIPPED_FOLDER, SHIPPED_MODEL

    for entry in choice.spellings:
        if any(len(side.split()) != 1 or side != side.strip() for side in entry):
            raise SettingsError(
                f"The spelling table has {entry[0]!r} = {entry[1]!r}; give one word on each side."
            )
    if choice.model is not None and choice.spacy is not None:
        raise SettingsError("Both a tagger model and a spaCy pipeline are named; keep one of them.")
    if choice.spacy is not None:
        name = f"spaCy pipeline {choice.spacy!r}"
        language, version = _describe_pipeline(choice.spacy)
    else:
        path = Path(choice.model or SHIPPED_MODEL)
        name = f"tagger model {path}" if choice.model else "shipped tagger"
        language, version = _model_language(path, _stamp(path)), _digest(path, _stamp(path))
    if language != choice.language:
        raise SettingsError(
            f"The {name} is for the language {language!r}, but the corpus language is {choice.language!r}. "
            "Name a spaCy pipeline for that language, or train a model with `semchange tagger train`."
        )
    word_lists = (
        [SHIPPED_FOLDER / name for name in ("words.parquet", "rewrites.tsv", "printed.parquet")]
        if language == "en"
        else []
    )
    parts = [version, sorted(dict(choice.spellings).items()), [_digest(p, _stamp(p)) for p in word_lists]]
    return hash_value(parts)


def tag_passages(passages: pl.DataFrame, choice: TaggerChoice = DEFAULT_CHOICE) -> Iterator[pl.DataFrame]:
    """Tag passages (doc_id, passage, text, and perhaps tokens) in document order, batch by batch."""
    from semchange_assets.tagging.batches import tag_in_batches

    return tag_in_batches(passages, _load_tagger(choice, tagger_identity(choice)))


def normalise_phrase(text: str, choice: TaggerChoice = DEFAULT_CHOICE) -> list[str]:
    """A typed phrase as the norms that it would have in tagged text."""
    import polars as pl

    passage = pl.DataFrame({"doc_id": ["phrase"], "passage": [0], "text": [" ".join(text.split())]})
    return [norm for batch in tag_passages(passage, choice) for norm in batch["norm"]]


class ModernSpelling(NamedTuple):
    usual: str  # among other old spellings
    may_stand: bool  # whether a token can have the form itself as its norm


def modern_spellings(word: str, choice: TaggerChoice = DEFAULT_CHOICE) -> ModernSpelling:
    from semchange_assets.tagging.lexicon import Standing, load_lexicon
    from semchange_assets.tagging.model import SHIPPED_FOLDER
    from semchange_assets.tagging.spelling import Speller

    lexicon, form = load_lexicon(SHIPPED_FOLDER) if choice.language == "en" else None, word.lower()
    speller = Speller(lexicon, dict(choice.spellings))
    (spelling,) = speller.spell([form])
    modern, old = ([speller.choose(form, spelling, is_old, tag) for tag in _TAGS] for is_old in (False, True))
    is_name = lexicon and lexicon.standing[lexicon.place.get(form, -1)] == Standing.NAME
    is_listed = lexicon is not None and form in lexicon.place
    stands = form in modern or bool(is_name and spelling.as_name == form)
    return ModernSpelling(form if form in old or (stands and is_listed) else old[0], stands)


@lru_cache(maxsize=2)
def _load_tagger(choice: TaggerChoice, identity: str) -> Tagger:
    """The identity is part of the cache's key, so that a retrained model is read afresh."""
    from semchange_assets.tagging.lexicon import load_lexicon
    from semchange_assets.tagging.model import SHIPPED_FOLDER, SHIPPED_MODEL, load_model
    from semchange_assets.tagging.spacy_tagger import SpacyTagger
    from semchange_assets.tagging.tagger import PerceptronTagger

    lexicon = load_lexicon(SHIPPED_FOLDER) if choice.language == "en" else None
    if choice.spacy is not None:
        return SpacyTagger(choice.spacy, lexicon, dict(choice.spellings))
    return PerceptronTagger(load_model(Path(choice.model or SHIPPED_MODEL)), lexicon, dict(choice.spellings))


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None


@lru_cache(maxsize=16)
def _digest(path: Path, stamp: tuple[int, int] | None) -> str:
    return hash_file(path)


@lru_cache(maxsize=16)
def _model_language(path: Path, stamp: tuple[int, int] | None) -> str:
    from semchange_assets.tagging.model import load_model

    return load_model(path).language


def _describe_pipeline(name: str) -> tuple[str, str]:
    """A pipeline's language and version, from its meta.json, since importing spaCy takes seconds."""
    if importlib.util.find_spec("spacy") is None:
        raise SettingsError(f"The pipeline {name!r} needs spaCy. Install `semchange-assets[spacy]`.")
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    folder = Path(package.origin).parent if package and package.origin else Path(name)
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        return meta["lang"], json.dumps([meta, importlib.metadata.version("spacy")], sort_keys=True)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SettingsError(
            f"{name!r} is neither an installed spaCy pipeline nor the folder of one. "
            "Install it, or mend the name."
        ) from error
