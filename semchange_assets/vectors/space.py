"""Vectors as gensim's KeyedVectors, from a table or a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from smart_open import open as open_compressed

from semchange_assets.project.errors import SettingsError
from semchange_assets.project.frames import as_polars
from semchange_assets.vectors.text import NUMBER, prepare_word


def keyed_vectors(words: Sequence[str], matrix: np.ndarray) -> KeyedVectors:
    vectors = KeyedVectors(matrix.shape[1])
    if len(words):
        vectors.add_vectors(list(words), matrix)
    return vectors


def from_table(rows: Any) -> KeyedVectors:
    """The rows of the `embeddings` table, ready for `most_similar` and the rest of gensim."""
    embeddings = as_polars(rows, "The table", "word", "vector")
    width = len(embeddings["vector"][0]) if len(embeddings) else 1
    matrix = embeddings["vector"].list.to_array(width).to_numpy().reshape(-1, width)
    return keyed_vectors(embeddings["word"].to_list(), matrix)


def load_vectors(path: Path) -> KeyedVectors:
    """A word2vec or GloVe file, keyed as trained vectors are. Rows of zeros count as missing."""
    try:
        with open_compressed(str(path), "rb") as file:
            header, body = file.readline(1 << 20).split(), file.read(4096)
        has_header = len(header) == 2 and all(field.isdigit() for field in header)
        is_binary = has_header and any(byte < 9 for byte in body)
        loaded = KeyedVectors.load_word2vec_format(
            str(path), binary=is_binary, no_header=not has_header, unicode_errors="replace"
        )
    except (ValueError, EOFError, OSError, TypeError, IndexError) as error:
        raise SettingsError(
            f"{path} cannot be read as word2vec or GloVe vectors ({str(error)[:200]}). A gensim model must "
            "first be saved with `model.wv.save_word2vec_format`."
        ) from None
    usable = np.isfinite(loaded.vectors).all(axis=1) & loaded.vectors.any(axis=1)
    rows: dict[str, int] = {}
    for word, row in loaded.key_to_index.items():
        if word and "\ufffd" in word:
            if "\ufffd" in word[:-1] and len(word) < 40:
                raise SettingsError(
                    f"{path} is not UTF-8, as {word} shows. Save it again with that encoding."
                )
            continue  # word2vec cuts a long word off, even in the middle of a letter
        key = word if word == NUMBER else prepare_word(word or "")
        # "bush" serves for the lemma if it is there; "Bush" only if it is not.
        if key and usable[row] and (key not in rows or key == word):
            rows[key] = row
    if not rows:
        raise SettingsError(f"{path} holds no usable vectors. Check the file, or remove the setting.")
    return keyed_vectors(list(rows), loaded.vectors[list(rows.values())])
