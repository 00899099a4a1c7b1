"""A greedy left-to-right averaged perceptron over hashed features."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from semchange_assets.tagging.features import CONTEXT_TEMPLATES, LABEL, TYPE_TEMPLATES, Template

REACH = 3  # no template looks further than this from its token
MIXER = 0x9E3779B97F4A7C15
_MARGIN = 12  # training goes on until the right label leads by this much
_DROPPED_FEATURES = 0.12  # so that no one feature, such as the word itself, is relied on


def _as_array(templates: Sequence[Template], first_number: int) -> np.ndarray:
    """A row is a template's number, then three (offset, column) pairs; a short one repeats its last part."""
    padded = [[*template, template[-1], template[-1]][:3] for template in templates]
    return np.array([[first_number + n, *np.ravel(parts)] for n, parts in enumerate(padded)], dtype=np.int64)


_OF_TYPE = _as_array(TYPE_TEMPLATES, 1)
_OF_CONTEXT = _as_array(CONTEXT_TEMPLATES, 101)


def predict(weights: np.ndarray, types: np.ndarray, type_id: np.ndarray, opens: np.ndarray) -> np.ndarray:
    """Each token's label. `types` has a row for each type, and `opens` marks each sentence's first token."""
    bounds = np.append(np.flatnonzero(opens), len(opens))
    return _predict(weights, types, type_id, bounds, _OF_TYPE, _OF_CONTEXT)


def fit(
    types: np.ndarray,
    type_id: np.ndarray,
    opens: np.ndarray,
    labels: np.ndarray,
    label_count: int,
    rows: int,
    epochs: int,
    seed: int,
) -> np.ndarray:
    """Weights as bytes, of shape (rows, labels). A token labelled -1 is context only."""
    bounds = np.append(np.flatnonzero(opens), len(opens))
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(bounds) - 1) for _ in range(epochs)])
    templates = np.vstack([_OF_TYPE, _OF_CONTEXT])
    averaged = _fit(types, type_id, bounds, labels, order, templates, rows, label_count, seed)
    # The few largest weights are clipped, which leaves finer steps for the rest. The smallest say
    # little and would be most of the file.
    sizes = np.abs(averaged[averaged != 0])
    step = max(float(np.quantile(sizes, 0.99995)), 1e-6) / 127 if len(sizes) else 1.0
    averaged[np.abs(averaged) < 0.7] = 0
    return np.clip(np.rint(averaged / step), -127, 127).astype(np.int8)


@njit(cache=True, inline="always")
def _feature(templates: np.ndarray, template: int, window: np.ndarray, at: int, rows: int) -> int:
    hashed = np.uint64(templates[template, 0]) * np.uint64(MIXER)
    for part in range(1, 7, 2):
        value = window[at + templates[template, part], templates[template, part + 1]]
        hashed = (hashed ^ value) * np.uint64(MIXER)
        hashed ^= hashed >> np.uint64(29)
    return np.int64(hashed >> np.uint64(20)) & (rows - 1)


@njit(cache=True, inline="always")
def _lay_out(window: np.ndarray, types: np.ndarray, type_id: np.ndarray, first: int, length: int) -> None:
    """Copy a sentence's rows into the window, between blank rows that stand for its edges."""
    for at in range(length):
        for column in range(LABEL):
            window[REACH + at, column] = types[type_id[first + at], column]
    window[REACH + length : 2 * REACH + length] = 0


@njit(cache=True)
def _window_for(bounds: np.ndarray) -> np.ndarray:
    longest = np.diff(bounds).max() if len(bounds) > 1 else 0
    return np.zeros((longest + 2 * REACH, LABEL + 1), np.uint64)


@njit(cache=True)
def _predict(
    weights: np.ndarray,
    types: np.ndarray,
    type_id: np.ndarray,
    bounds: np.ndarray,
    of_type: np.ndarray,
    of_context: np.ndarray,
) -> np.ndarray:
    rows, width = weights.shape
    type_scores = np.zeros((len(types), width), np.int16)
    for row in range(len(types)):
        for template in range(len(of_type)):
            feature = _feature(of_type, template, types, row, rows)
            for label in range(width):
                type_scores[row, label] += weights[feature, label]

    labels = np.zeros(len(type_id), np.int64)
    window = _window_for(bounds)
    scores, features = np.zeros(width, np.int16), np.zeros(len(of_context), np.int64)
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        _lay_out(window, types, type_id, first, length)
        for at in range(length):
            row = type_id[first + at]
            for label in range(width):
                scores[label] = type_scores[row, label]
            # Finding all the features first lets their rows be fetched from memory together.
            for template in range(len(of_context)):
                features[template] = _feature(of_context, template, window, REACH + at, rows)
            for feature in features:
                for label in range(width):
                    scores[label] += weights[feature, label]
            labels[first + at] = scores.argmax()
            window[REACH + at, LABEL] = labels[first + at] + 1
    return labels


@njit(cache=True)
def _fit(
    types: np.ndarray,
    type_id: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    templates: np.ndarray,
    rows: int,
    width: int,
    seed: int,
) -> np.ndarray:
    np.random.seed(seed)
    weights = np.zeros((rows, width), np.int16)
    timed_changes = np.zeros((rows, width), np.float32)  # gives the average without summing at every step
    window = _window_for(bounds)
    scores, features = np.zeros(width, np.int32), np.zeros(len(templates), np.int64)
    for step, sentence in enumerate(order):
        elapsed = step / len(order)
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        _lay_out(window, types, type_id, first, length)
        for at in range(length):
            kept = 0
            for template in range(len(templates)):
                features[kept] = _feature(templates, template, window, REACH + at, rows)
                kept += np.random.random() >= _DROPPED_FEATURES
            scores[:] = 0
            for feature in features[:kept]:
                for label in range(width):
                    scores[label] += weights[feature, label]
            # The history is the model's own guess, as it will be when tagging.
            window[REACH + at, LABEL] = scores.argmax() + 1
            right = labels[first + at]
            if right < 0:
                continue
            scores[right] -= _MARGIN
            rival = scores.argmax()
            if rival != right:
                for feature in features[:kept]:
                    weights[feature, right] += 1
                    weights[feature, rival] -= 1
                    timed_changes[feature, right] += elapsed
                    timed_changes[feature, rival] -= elapsed
    return weights - timed_changes
