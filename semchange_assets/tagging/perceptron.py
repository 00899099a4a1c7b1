"""A greedy left-to-right averaged perceptron over hashed features."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from semchange_assets.tagging.features import (
    COLUMNS,
    COMPARISON,
    COMPARISON_REACH,
    CONTEXT_TEMPLATES,
    LABEL,
    LAST_VERB,
    TYPE_TEMPLATES,
    Template,
)
from semchange_assets.tagging.model import MOST_LABELS

REACH = 3  # no template looks further than this from its token
MIXERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)
_STRIDE = COMPARISON + 1  # a token's share of the window: its type's row, then what tagging adds
_VERB, _COMPARATIVE = 1, 2
_MARGIN = 12  # training goes on until the right label leads by this much
_DROPPED_FEATURES = 0.12  # so that no one feature, such as the word itself, is relied on
_SMALLEST_WEIGHT = 1.0  # smaller ones say little, and would be most of the file


def _as_array(templates: Sequence[Template], first_number: int, reach: int) -> np.ndarray:
    """A row is a template's number, then three places in the window; a short one repeats its last part."""
    places = [[(reach + offset) * _STRIDE + column for offset, column in parts] for parts in templates]
    rows = [[first_number + number, *parts, parts[-1], parts[-1]][:4] for number, parts in enumerate(places)]
    return np.array(rows, dtype=np.uint64)


_OF_TYPE = _as_array(TYPE_TEMPLATES, 1, 0)
_OF_CONTEXT = _as_array(CONTEXT_TEMPLATES, 101, REACH)
_ALL = np.vstack([_as_array(TYPE_TEMPLATES, 1, REACH), _OF_CONTEXT])


def _kinds_of(labels: Sequence[tuple[str, str]]) -> np.ndarray:
    return np.array(
        [_VERB if pos in ("VERB", "AUX") else _COMPARATIVE * (tag in ("JJR", "RBR")) for tag, pos in labels]
    )


class Perceptron:
    def __init__(self, weights: np.ndarray, labels: Sequence[tuple[str, str]]) -> None:
        # Tagging waits on memory, so each feature's weights are laid in exactly one cache line.
        space = np.zeros((len(weights) + 1) * MOST_LABELS, np.int8)
        first = -space.ctypes.data % MOST_LABELS
        self._weights = space[first : first + len(weights) * MOST_LABELS].reshape(-1, MOST_LABELS)
        self._weights[:, : len(labels)] = weights
        self._kinds = _kinds_of(labels)

    def predict(self, types: np.ndarray, type_id: np.ndarray, opens: np.ndarray) -> np.ndarray:
        """Each token's label. `types` has a row for each type; `opens` marks where sentences begin."""
        bounds = np.append(np.flatnonzero(opens), len(opens))
        return _predict(self._weights, self._kinds, types, type_id, bounds, _OF_TYPE, _OF_CONTEXT)


def fit(
    types: np.ndarray,
    type_id: np.ndarray,
    opens: np.ndarray,
    right: np.ndarray,
    labels: Sequence[tuple[str, str]],
    rows: int,
    order: np.ndarray,
    seed: int,
) -> np.ndarray:
    """Weights as bytes, of shape (rows, labels), from the sentences in that order.

    A token whose right label is -1 is context only.
    """
    bounds = np.append(np.flatnonzero(opens), len(opens))
    averaged = _fit(_kinds_of(labels), types, type_id, bounds, right, order, _ALL, rows, seed)
    averaged = averaged[:, : len(labels)]
    sizes = np.abs(averaged[averaged != 0])
    if not len(sizes):
        return averaged.astype(np.int8)
    if rows < len(type_id):
        averaged[np.abs(averaged) < _SMALLEST_WEIGHT] = 0
    step = np.quantile(sizes, 0.99995) / 127  # clipping the very largest leaves finer steps for the rest
    return np.clip(np.rint(averaged / step), -127, 127).astype(np.int8)


@njit(cache=True, inline="always")
def _find_features(templates: np.ndarray, window: np.ndarray, at: int, rows: int, found: np.ndarray) -> None:
    origin = np.uint64(at)
    for template in range(len(templates)):
        hashed = (
            (window[origin + templates[template, 1]] + (templates[template, 0] << np.uint64(56)))
            * np.uint64(MIXERS[0])
            + window[origin + templates[template, 2]] * np.uint64(MIXERS[1])
            + window[origin + templates[template, 3]] * np.uint64(MIXERS[2])
        )
        hashed = (hashed ^ (hashed >> np.uint64(32))) * np.uint64(MIXERS[0])
        found[template] = (hashed >> np.uint64(40)) & np.uint64(rows - 1)


@njit(cache=True, inline="always")
def _add_weights(scores: np.ndarray, weights: np.ndarray, features: np.ndarray, count: int) -> None:
    for feature in range(count):
        row = features[feature]
        for label in range(MOST_LABELS):
            scores[label] += weights[row, label]


@njit(cache=True, inline="always")
def _best(scores: np.ndarray, count: int) -> int:
    """The first highest score, found without branches by packing each label under its score."""
    best = np.int32(-(2**31))
    for label in range(count):
        best = max(best, np.int32(scores[label] * MOST_LABELS + (MOST_LABELS - 1 - label)))
    return int(MOST_LABELS - 1 - (best & (MOST_LABELS - 1)))


@njit(cache=True, inline="always")
def _lay_out(window: np.ndarray, types: np.ndarray, type_id: np.ndarray, first: int, length: int) -> None:
    """Copy a sentence's rows into the window, between blank rows that stand for its edges."""
    for at in range(length):
        row, origin = np.uint64(type_id[first + at]), np.uint64((REACH + at) * _STRIDE)
        for column in range(COLUMNS):
            window[origin + np.uint64(column)] = types[row, column]
    for place in range((REACH + length) * _STRIDE, (2 * REACH + length) * _STRIDE):
        window[place] = 0


@njit(cache=True, inline="always")
def _record(window: np.ndarray, at: int, label: int, kinds: np.ndarray) -> None:
    origin = (REACH + at) * _STRIDE
    window[origin + LABEL] = label + 1
    window[origin + LAST_VERB] = (
        np.uint64(label + 1) if kinds[label] == _VERB else window[origin - _STRIDE + LAST_VERB]
    )
    nearness = max(np.int64(window[origin - _STRIDE + COMPARISON]) - 1, 0)
    window[origin + COMPARISON] = COMPARISON_REACH if kinds[label] == _COMPARATIVE else nearness


@njit(cache=True)
def _window_for(bounds: np.ndarray) -> np.ndarray:
    longest = np.diff(bounds).max() if len(bounds) > 1 else 0
    return np.zeros((longest + 2 * REACH) * _STRIDE, np.uint64)


@njit(cache=True)
def _predict(
    weights: np.ndarray,
    kinds: np.ndarray,
    types: np.ndarray,
    type_id: np.ndarray,
    bounds: np.ndarray,
    of_type: np.ndarray,
    of_context: np.ndarray,
) -> np.ndarray:
    scores = np.zeros(MOST_LABELS, np.int16)
    features = np.zeros(max(len(of_type), len(of_context)), np.uint64)
    type_scores = np.zeros((len(types), MOST_LABELS), np.int16)
    cells = types.ravel()
    for row in range(len(types)):
        _find_features(of_type, cells, row * COLUMNS, len(weights), features)
        scores[:] = 0
        _add_weights(scores, weights, features, len(of_type))
        for label in range(MOST_LABELS):
            type_scores[row, label] = scores[label]

    labels = np.zeros(len(type_id), np.int64)
    window = _window_for(bounds)
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        _lay_out(window, types, type_id, first, length)
        for at in range(length):
            row = type_id[first + at]
            for label in range(MOST_LABELS):
                scores[label] = type_scores[row, label]
            _find_features(of_context, window, at * _STRIDE, len(weights), features)
            _add_weights(scores, weights, features, len(of_context))
            labels[first + at] = _best(scores, len(kinds))
            _record(window, at, labels[first + at], kinds)
    return labels


@njit(cache=True)
def _fit(
    kinds: np.ndarray,
    types: np.ndarray,
    type_id: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    templates: np.ndarray,
    rows: int,
    seed: int,
) -> np.ndarray:
    np.random.seed(seed)
    weights = np.zeros((rows, MOST_LABELS), np.int16)
    timed_changes = np.zeros((rows, MOST_LABELS), np.float32)  # give the average without a sum at each step
    window = _window_for(bounds)
    scores, features = np.zeros(MOST_LABELS, np.int32), np.zeros(len(templates), np.uint64)
    masks = np.random.random((4096, len(templates))) >= _DROPPED_FEATURES
    for step, sentence in enumerate(order):
        elapsed = step / len(order)
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        _lay_out(window, types, type_id, first, length)
        for at in range(length):
            _find_features(templates, window, at * _STRIDE, rows, features)
            kept, mask = 0, np.random.randint(len(masks))
            for template in range(len(templates)):
                features[kept] = features[template]
                kept += masks[mask, template]
            scores[:] = 0
            _add_weights(scores, weights, features, kept)
            # The history is the model's own guess, as it will be when tagging.
            _record(window, at, _best(scores, len(kinds)), kinds)
            right = labels[first + at]
            if right < 0:
                continue
            scores[right] -= _MARGIN
            rival = _best(scores, len(kinds))
            if rival != right:
                for feature in features[:kept]:
                    weights[feature, right] += 1
                    weights[feature, rival] -= 1
                    timed_changes[feature, right] += elapsed
                    timed_changes[feature, rival] -= elapsed
    return weights - timed_changes
