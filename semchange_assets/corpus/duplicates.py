"""Finding duplicates and reprints by MinHash, on a skeleton of the text that respelling leaves alone."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from datasketch import MinHash, MinHashLSH

PERMUTATIONS = 128
SHINGLES_KEPT = 1024  # those with the lowest hashes: a sample that two copies of a text draw alike
SHORT_SHINGLE, LONG_SHINGLE = 12, 48  # consonants: about five words, and about twenty
# Short shingles survive bad OCR. Long ones tell a copy from another text made of the same formulas.
SHORT_SIMILARITY, LONG_SIMILARITY = 0.5, 0.1

_BLOCK = 1 << 21  # consonants hashed at a time
_SCHEME = "affine32"
_KEPT = b"bcdfghklmnpqrstxz0123456789"
_DROPPED = bytes(byte for byte in range(128) if byte not in _KEPT)
_ALIKE = bytes.maketrans(b"kz", b"cs")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def skeleton(passages: Sequence[str]) -> np.ndarray:
    """The consonants, with doubles made single: *loue*, *love* and *looue* differ no more."""
    spelled = b"".join(
        _lowered(each).encode("ascii", "ignore").translate(_ALIKE, _DROPPED) for each in passages
    )
    if 6 * len(spelled) < sum(map(len, passages)):  # another alphabet, whose letters are all kept
        spread = (unicodedata.normalize("NFKD", _lowered(each)) for each in passages)
        spelled = b"".join("".join(filter(str.isalnum, each)).encode() for each in spread)
    letters = np.frombuffer(spelled, dtype=np.uint8)
    return letters[np.diff(letters, prepend=np.uint8(0)) != 0]


def _lowered(text: str) -> str:
    return text.replace("ſ", "s").lower()


def signature(passages: Sequence[str]) -> bytes | None:
    """Two MinHashes end to end. A text of under some twenty words has none: it may well be said twice."""
    letters = skeleton(passages)
    if len(letters) < LONG_SHINGLE:
        return None
    short, long = [], []
    for start in range(0, len(letters) - LONG_SHINGLE + 1, _BLOCK):
        block = letters[start : start + _BLOCK + LONG_SHINGLE - 1].astype(np.uint64)
        hashes = _widen(_widen(block, 1, SHORT_SHINGLE // 3), SHORT_SHINGLE // 3, 3)
        short.append(_lowest(hashes))
        long.append(_lowest(_widen(hashes, SHORT_SHINGLE, LONG_SHINGLE // SHORT_SHINGLE)))
    sketches = _blank().copy(), _blank().copy()
    for sketch, lowest in zip(sketches, (short, long), strict=True):
        sketch.update_batch((_lowest(np.concatenate(lowest)) & np.uint64(0xFFFFFFFF)).tolist())
    return b"".join(sketch.hashvalues.astype("<u4").tobytes() for sketch in sketches)


def _widen(hashes: np.ndarray, width: int, parts: int) -> np.ndarray:
    """From the hashes of all shingles of one width, those of shingles `parts` times as wide."""
    wider = np.zeros(len(hashes) - width * (parts - 1), dtype=np.uint64)
    for part in range(parts):
        wider += hashes[part * width : part * width + len(wider)]
        wider *= _MULTIPLIER
        wider ^= wider >> np.uint64(29)
    return wider


def _lowest(hashes: np.ndarray) -> np.ndarray:
    spare = 8 * SHINGLES_KEPT  # some of the lowest are repeats
    return np.unique(np.partition(hashes, spare)[:spare] if len(hashes) > spare else hashes)[:SHINGLES_KEPT]


@cache
def _blank() -> MinHash:
    return MinHash(PERMUTATIONS, hashfunc=int, scheme=_SCHEME)


def find_reprints(texts: Iterable[tuple[str, np.ndarray]]) -> Iterator[tuple[str, str]]:
    """(copy, original) pairs, from (id, signature) pairs given with the earliest text first."""
    index = MinHashLSH(threshold=0.35, num_perm=PERMUTATIONS)  # below the limit, so that it misses few
    originals: dict[str, tuple[int, np.ndarray]] = {}
    for name, values in texts:
        sketch = MinHash(hashvalues=values[:PERMUTATIONS], permutations=_blank().permutations, scheme=_SCHEME)
        for candidate in sorted(index.query(sketch), key=lambda found: originals[found][0]):
            short, long = (values == originals[candidate][1]).reshape(2, PERMUTATIONS).mean(axis=1)
            if short >= SHORT_SIMILARITY and long >= LONG_SIMILARITY:
                yield name, candidate
                break
        else:
            index.insert(name, sketch)
            originals[name] = len(originals), values
