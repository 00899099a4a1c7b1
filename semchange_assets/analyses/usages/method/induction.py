"""Senses from usages. Families lie far apart; within one, groups with other histories are senses."""

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score

from semchange_assets.vectors.ordinary import centres_of, numbered

AXES, USES_FOR_AN_AXIS = 30, 8
GROUPS, USES_FOR_A_GROUP = 8, 12
FEWEST_USES, LEAST_SHARE = 3, 0.015  # of a sense
HISTORY_WEIGHT, HISTORY_NOISE = 8, 1.0  # of a Kolmogorov distance, and what chance adds to it
YOUNG_SHARE, YOUNG_USES, YOUNG_GROWTH = 0.08, 8, 8  # of the late uses; times its share of the early ones
STEPS, RIDGE = 25, 1e-3
TRUST = 0.8  # in a vector, against its period; at 0.5, a true sense with a tenth of the early uses is erased
FORM_DOUBT = 3  # uses; a form's effect is shrunk by as many
MOST_LINKED = 2000


def without_forms(vectors: np.ndarray, usages: pl.DataFrame) -> np.ndarray:
    """Less what sets each `target` apart within its `pos`, or singular and plural would be two senses."""
    classes, forms = numbered(usages["pos"]), numbered(usages["pos"] + usages["target"].str.to_lowercase())
    sizes = np.bincount(forms)[forms, None]
    effects = centres_of(vectors, forms)[forms] - centres_of(vectors, classes)[classes]
    return vectors - effects * sizes / (sizes + FORM_DOUBT)


def find_families(vectors: np.ndarray, distance: float, most: int) -> np.ndarray:
    """By average linkage up to that cosine distance, without the dates. A stray use joins the nearest."""
    step = -(-len(vectors) // MOST_LINKED)
    if len(linked := vectors[::step]) < 2 * FEWEST_USES:
        return np.zeros(len(vectors), int)
    distances = squareform((1 - linked @ linked.T).clip(0), checks=False)
    clusters = numbered(fcluster(linkage(distances, "average"), distance, "distance"))
    sizes = np.bincount(clusters)
    kept = np.argsort(-sizes, kind="stable")[: np.clip((sizes >= _fewest(len(linked))).sum(), 1, most)]
    families = kept[(vectors @ centres_of(linked, clusters)[kept].T).argmax(axis=1)]
    families[::step] = np.where(np.isin(clusters, kept), clusters, families[::step])
    return numbered(families)


def _fewest(uses: int) -> float:
    return max(FEWEST_USES, LEAST_SHARE * uses)


def on_main_axes(vectors: np.ndarray) -> np.ndarray:
    """The uses' places on their principal axes."""
    if not np.ptp(vectors, axis=0).any():
        return np.zeros((len(vectors), 1))
    count = np.clip(len(vectors) // USES_FOR_AN_AXIS, 1, min(AXES, vectors.shape[1]))
    solver = "covariance_eigh" if len(vectors) > vectors.shape[1] else "full"  # both exact
    return PCA(count, svd_solver=solver).fit_transform(vectors.astype(float))


def find_groups(vectors: np.ndarray) -> np.ndarray:
    points = on_main_axes(vectors)
    if (count := min(GROUPS, len(vectors) // USES_FOR_A_GROUP)) < 2:
        return np.zeros(len(points), int)
    linked = points[:: -(-len(points) // MOST_LINKED)]
    centres = centres_of(linked, numbered(fcluster(linkage(linked, "ward"), count, "maxclust")))
    nearest = (points @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
    return refit(points, numbered(nearest))


def refit(points: np.ndarray, labels: np.ndarray, periods: np.ndarray | None = None) -> np.ndarray:
    """By a Gaussian mixture with one covariance, and weights for each period, if those are given.

    So a doubtful use goes to a sense that its period has, and a modern model finds fewer railways in 1550.
    """
    trust, periods = (1.0, 0 * labels) if periods is None else (TRUST, periods)
    chances, total = np.eye(labels.max() + 1)[labels], points.T @ points
    ridge = (RIDGE * total.diagonal().mean() + 1e-9) * np.eye(len(total))
    for _ in range(STEPS):
        sizes, weights = (
            chances.sum(axis=0) + 1e-9,
            np.full((periods.max() + 1, chances.shape[1]), 1e-6),
        )
        np.add.at(weights, periods, chances)
        centres = points.T @ chances / sizes
        slopes = np.linalg.solve((total + ridge - centres * sizes @ centres.T) / len(points), centres)
        fits = trust * (points @ slopes - (centres * slopes).sum(axis=0) / 2) + np.log(weights[periods])
        chances = np.exp(fits - fits.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
    return numbered(chances.argmax(axis=1))


def join_groups(
    vectors: np.ndarray,
    groups: np.ndarray,
    families: np.ndarray,
    periods: np.ndarray,
    variety: float,
    most: int,
    least: int = 1,
) -> np.ndarray:
    """Each group's sense. Within a family the two most alike are joined, until all differ enough.

    That takes both distance and another history. Either alone parts topics, or the styles of periods.
    Two groups differ enough if (D / variety) · HISTORY_WEIGHT · K > 1. D is half the squared
    distance of their centres, and K the Kolmogorov-Smirnov distance of their periods, each less its noise.
    A young group differs enough from any old one: its few uses cannot make K large.
    """
    senses = np.arange(len(families))
    while senses.max() >= least:
        labels, members = senses[groups], np.eye(senses.max() + 1)[senses[groups]]
        sizes = members.sum(axis=0).clip(1e-9)
        centres, noise = members.T @ vectors / sizes[:, None], 1 / sizes[:, None] + 1 / sizes
        spread = ((vectors - centres[labels]) ** 2).sum(axis=1).mean()
        distances = (((centres[:, None] - centres) ** 2).sum(axis=-1) - spread * noise).clip(0) / 2
        so_far = (members.T @ np.eye(periods.max() + 1)[periods]).cumsum(axis=1) / sizes[:, None]
        histories = (np.abs(so_far[:, None] - so_far).max(axis=-1) - HISTORY_NOISE * np.sqrt(noise)).clip(0)
        unlike = (
            distances / variety * (HISTORY_WEIGHT * histories + 1e-9)
        )  # of two with one history, the nearer
        unlike += _young_beside_old(members, periods)
        family = families[np.unique(senses, return_index=True)[1]]
        unlike[(family[:, None] != family) | np.eye(len(family), dtype=bool)] = np.inf
        is_small = (sizes < _fewest(len(groups))) & np.isfinite(unlike).any(axis=1)
        if not is_small.any() and unlike.min() >= 1 and len(sizes) <= max(most, families.max() + 1):
            break
        one = is_small.argmax() if is_small.any() else unlike.min(axis=1).argmin()
        senses = numbered(np.where(senses == one, unlike[one].argmin(), senses))
    return senses


def _young_beside_old(members: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """By pair of senses. The late uses are the last quarter, and the early ones the first third."""
    is_early, is_late = periods <= np.quantile(periods, 1 / 3), periods >= np.quantile(periods, 3 / 4)
    early, late = members[is_early].mean(axis=0), members[is_late].mean(axis=0)
    is_old = late <= YOUNG_GROWTH * early
    pairs = np.outer(~is_old & (late >= max(YOUNG_SHARE, YOUNG_USES / is_late.sum())), is_old)
    return pairs | pairs.T


def silhouette(vectors: np.ndarray, labels: np.ndarray) -> float | None:
    """By cosine distance. It needs two senses, and one with two uses."""
    is_defined = 1 < len(np.unique(labels)) < len(labels)
    return float(silhouette_score(vectors, labels, metric="cosine")) if is_defined else None
