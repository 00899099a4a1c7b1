"""A logistic model in which each author, and each of an author's years, has an effect of its own.

The effects are integrated out by adaptive Gauss-Hermite quadrature. That leaves a dozen parameters where a
sampler would have thousands, and unlike Laplace's approximation it copes with authors who never vary.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit

NODES, _WEIGHTS = hermegauss(7)
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum()) + NODES**2 / 2
LONGEST_STEP, SETTLED, MOST_STEPS = 1.5, 1e-3, 100  # in log-odds


class Cells(NamedTuple):
    """Hits that are alike in all predictors, sorted by text. A text is all of one author's year."""

    chosen: np.ndarray  # the hits with the variant
    hits: np.ndarray
    text: np.ndarray  # by cell, from 0
    author: np.ndarray  # by text, from 0


class Integral(NamedTuple):
    log_likelihood: float
    author_nodes: np.ndarray  # author x node, in standard deviations
    author_weights: np.ndarray  # their posterior chances
    text_nodes: np.ndarray  # text x author's node x node
    text_weights: np.ndarray  # their chances, given the author's node
    log_odds: np.ndarray  # cell x author's node x node


class Likelihood:
    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self._first_cells, self._first_texts = (
            np.flatnonzero(np.diff(each, prepend=-1)) for each in (cells.text, cells.author)
        )
        self._modes = np.zeros(len(self._first_texts)), np.zeros(len(self._first_cells))

    def _by_text(self, values: np.ndarray) -> np.ndarray:
        return values if len(values) == len(self._first_cells) else np.add.reduceat(values, self._first_cells)

    def _by_author(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self._first_texts)

    def _nodes(self, fixed: np.ndarray, author_sd: float, text_sd: np.ndarray) -> tuple[np.ndarray, ...]:
        """Around the effects' joint mode, which Newton's method finds from the last one."""
        chosen, hits, text, author = self.cells
        of_author, of_text = self._modes
        for _ in range(MOST_STEPS):
            share = expit(fixed + (author_sd * of_author[author] + text_sd * of_text)[text])
            residual, weight = self._by_text(chosen - hits * share), self._by_text(hits * share * (1 - share))
            text_precision = 1 + text_sd**2 * weight
            author_precision = 1 + author_sd**2 * self._by_author(weight / text_precision)
            pull, text_score = author_sd * text_sd * weight / text_precision, text_sd * residual - of_text
            step = (self._by_author(author_sd * residual - pull * text_score) - of_author) / author_precision
            text_step = text_score / text_precision - pull * step[author]
            longest = np.maximum.reduceat(
                np.abs(author_sd * step[author] + text_sd * text_step), self._first_texts
            )
            damping = 1 / np.maximum(1, longest / LONGEST_STEP)
            of_author, of_text = of_author + damping * step, of_text + damping[author] * text_step
            if longest.max() < SETTLED:
                break
        self._modes = of_author, of_text
        author_scale, text_scale = author_precision**-0.5, text_precision**-0.5
        away = author_scale[:, None] * NODES
        centres = of_text[:, None] - pull[:, None] * away[author]
        text_nodes = centres[..., None] + text_scale[:, None, None] * NODES
        return of_author[:, None] + away, author_scale, text_nodes, text_scale

    def integrate(self, fixed: np.ndarray, author_sd: float, text_sd: np.ndarray) -> Integral:
        """`fixed` is each cell's log-odds without the effects, and `text_sd` is by text.

        Binomial coefficients are left out.
        """
        chosen, hits, text, author = self.cells
        author_nodes, author_scale, text_nodes, text_scale = self._nodes(fixed, author_sd, text_sd)
        effects = author_sd * author_nodes[author, :, None] + text_sd[:, None, None] * text_nodes
        log_odds = fixed[:, None, None] + effects[text]
        log_both = log_odds.clip(0) + np.log(1 + _quick_exp(-np.abs(log_odds)))
        fits = self._by_text(chosen[:, None, None] * log_odds - hits[:, None, None] * log_both)
        by_text, text_weights = _summed(fits - text_nodes**2 / 2)
        by_author, author_weights = _summed(self._by_author(by_text) - author_nodes**2 / 2)
        total = by_author.sum() + np.log(author_scale).sum() + np.log(text_scale).sum()
        return Integral(float(total), author_nodes, author_weights, text_nodes, text_weights, log_odds)

    def scores(self, integral: Integral) -> tuple[np.ndarray, float, np.ndarray]:
        """The derivatives by each cell's `fixed`, by `author_sd` and by each `text_sd`."""
        chosen, hits, text, author = self.cells
        weights = integral.author_weights[author, :, None] * integral.text_weights
        residuals = weights[text] * (chosen[:, None, None] - hits[:, None, None] * expit(integral.log_odds))
        by_text = self._by_text(residuals)
        return (
            residuals.sum(axis=(1, 2)),
            (by_text * integral.author_nodes[author, :, None]).sum(),
            (by_text * integral.text_nodes).sum(axis=(1, 2)),
        )


def _quick_exp(values: np.ndarray) -> np.ndarray:
    """Of values up to 0. NumPy uses the processor's vector units only in single precision."""
    return np.exp(values.clip(-80).astype(np.float32))


def _summed(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of the integral over the last axis, and each node's part in it."""
    logs = logs + _LOG_WEIGHTS
    highest = reduce(np.maximum, np.moveaxis(logs, -1, 0))  # far quicker than `max` on so short an axis
    parts = _quick_exp(logs - highest[..., None])
    totals = parts @ np.ones(len(NODES))
    return highest + np.log(totals), parts / totals[..., None]
