"""Complete-linkage clustering, cut where the silhouette is best: Fonteyn & Manjavacas (2021, section 4.1).

The result equals SciPy's tree scored by scikit-learn's `silhouette_score` at every cut, and is about 500
times as fast: 0.4 ms for 120 types, by the `bootstrap` benchmark. Each point's summed distance to each
cluster is kept while merging, which gives all the cuts for about the price of one.
"""

import numpy as np
from numba import njit

from semchange_assets.vectors.geometry import unit

TIE = 1e-12  # silhouettes this close are equal, and the fewer clusters win
SOFTMAX_TEMPERATURE = 0.02  # a cut whose silhouette is this far below the best has 1/e of its weight


def cosine_distances(vectors: np.ndarray) -> np.ndarray:
    units = unit(vectors.astype(np.float64))
    # Rounded, so that equal vectors are exactly zero apart whatever the order of summation.
    upper = np.triu(np.clip(1 - units @ units.T, 0, 2).round(12), k=1)
    return upper + upper.T


@njit(cache=True, nogil=True)
def complete_linkage(distances: np.ndarray) -> np.ndarray:
    """The merges, lowest first, as rows of (absorbed, surviving) points. Ties fall as they do in SciPy."""
    n = len(distances)
    apart = distances.copy()
    for point in range(n):
        apart[point, point] = np.inf
    absent = np.zeros(n)  # infinite for an absorbed cluster, so that the search needs no branch
    merges = np.empty((n - 1, 2), dtype=np.int64)
    heights = np.empty(n - 1)
    chain = np.empty(n, dtype=np.int64)
    length = 0
    for merge in range(n - 1):
        if length == 0:
            chain[0] = np.argmin(absent)
            length = 1
        while True:  # the nearest-neighbour chain: follow neighbours until two are each other's
            tip = chain[length - 1]
            previous = chain[length - 2] if length > 1 else tip
            nearest, least = previous, apart[tip, previous]
            for other in range(n):
                if apart[tip, other] + absent[other] < least:
                    nearest, least = other, apart[tip, other]
            if nearest == previous:
                break
            chain[length] = nearest
            length += 1
        length -= 2
        absorbed, surviving = min(tip, nearest), max(tip, nearest)
        merges[merge, 0], merges[merge, 1], heights[merge] = absorbed, surviving, least
        absent[absorbed] = np.inf
        for other in range(n):
            apart[surviving, other] = max(apart[surviving, other], apart[absorbed, other])
        for other in range(n):
            apart[other, surviving] = apart[surviving, other]
    return merges[np.argsort(heights, kind="mergesort")]


@njit(cache=True, nogil=True, error_model="numpy")
def silhouettes(distances: np.ndarray, merges: np.ndarray) -> np.ndarray:
    """The mean silhouette with k clusters at index k, for k from 2 to n - 1; NaN elsewhere."""
    n = len(distances)
    sums = distances.copy()  # sums[cluster, point]
    size = np.ones(n)
    cluster = np.arange(n)
    alive = np.arange(n)
    rival = np.full(n, -1)  # the other cluster that is nearest on average; unknown while a point is alone
    to_rival = np.zeros(n)
    scores = np.full(n + 1, np.nan)
    for merge in range(n - 2):
        absorbed, surviving = cluster[merges[merge, 0]], cluster[merges[merge, 1]]
        k = n - 1 - merge
        for slot in range(k):
            if alive[slot] == absorbed:
                alive[slot] = alive[k]
        size[surviving] += size[absorbed]
        for point in range(n):
            sums[surviving, point] += sums[absorbed, point]
            cluster[point] = surviving if cluster[point] == absorbed else cluster[point]
        total = 0.0
        for point in range(n):
            own = cluster[point]
            if size[own] == 1:
                continue
            # A merged cluster's mean lies between its parts', so other points keep their rival.
            if rival[point] in (-1, absorbed, surviving):
                to_rival[point] = np.inf
                for slot in range(k):
                    mean = sums[alive[slot], point] / size[alive[slot]]
                    if mean < to_rival[point] and alive[slot] != own:
                        rival[point], to_rival[point] = alive[slot], mean
            within = sums[own, point] / (size[own] - 1)
            larger = max(within, to_rival[point])
            if larger > 0:
                total += (to_rival[point] - within) / larger  # the silhouette: (b - a) / max(a, b)
        scores[k] = total / n
    return scores


@njit(cache=True, nogil=True)
def best_cut(distances: np.ndarray) -> tuple[int, float]:
    """The best number of clusters and its silhouette. Fewer than three points have no cut: (1, NaN)."""
    n = len(distances)
    if n < 3:
        return 1, np.nan
    scores = silhouettes(distances, complete_linkage(distances))
    highest = scores[2:n].max()
    k = 2
    while scores[k] < highest - TIE:
        k += 1
    return k, scores[k]


@njit(cache=True, nogil=True)
def best_cuts(distances: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`best_cut` for each row of `present`, which marks the points that take part."""
    best = np.empty(len(present), dtype=np.int32)
    scores = np.empty(len(present))
    for row in range(len(present)):
        points = np.flatnonzero(present[row])
        among = np.empty((len(points), len(points)))
        for first in range(len(points)):
            for second in range(len(points)):
                among[first, second] = distances[points[first], points[second]]
        best[row], scores[row] = best_cut(among)
    return best, scores


@njit(cache=True, nogil=True, fastmath=True)
def _distances_among(units: np.ndarray, points: np.ndarray) -> np.ndarray:
    among = np.zeros((len(points), len(points)))
    for first in range(len(points)):
        for second in range(first):
            one, other, cosine = units[points[first]], units[points[second]], np.float32(0)
            for axis in range(len(one)):
                cosine += one[axis] * other[axis]
            among[first, second] = among[second, first] = max(0.0, 1 - float(cosine))
    return among


@njit(cache=True, nogil=True)
def mean_cut(distances: np.ndarray) -> float:
    """The mean number of clusters, weighted by the softmax of the silhouettes: steadier than `best_cut`."""
    if len(distances) < 3:
        return 1.0
    scores = silhouettes(distances, complete_linkage(distances))[2 : len(distances)]
    total, weighted, highest = 0.0, 0.0, scores.max()
    for k, score in enumerate(scores):
        weight = np.exp((score - highest) / SOFTMAX_TEMPERATURE)
        total, weighted = total + weight, weighted + weight * (k + 2)
    return weighted / total


@njit(cache=True, nogil=True)
def cuts_of_halves(
    units: np.ndarray,
    shares: tuple[np.ndarray, np.ndarray, np.ndarray],
    members: np.ndarray,
    count: int,
    most: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """`count` times: which half of the members is drawn, and the `mean_cut` of `most` of their types.

    `shares` are the arrays of a sparse matrix of blocks by types. Types are drawn by their shares.
    """
    bounds, types, amounts = shares
    is_drawn, cuts = np.zeros((count, len(members)), np.bool_), np.empty(count)
    weights, used = np.zeros(len(units)), np.empty(len(units), np.int64)
    for replicate in range(count):
        # Selection sampling: each member is taken with probability (still wanted) / (still to come).
        wanted, distinct = (len(members) + 1) // 2, 0
        for place, block in enumerate(members):
            if rng.random() * (len(members) - place) < wanted:
                is_drawn[replicate, place], wanted = True, wanted - 1
                for at in range(bounds[block], bounds[block + 1]):
                    if not weights[types[at]]:
                        used[distinct], distinct = types[at], distinct + 1
                    weights[types[at]] += amounts[at]
        # Weighted sampling without replacement: the smallest keys, each Exponential(1) / weight.
        keys = np.empty(distinct)
        for at in range(distinct):
            keys[at], weights[used[at]] = rng.standard_exponential() / weights[used[at]], 0
        cuts[replicate] = mean_cut(_distances_among(units, used[np.argsort(keys, kind="mergesort")[:most]]))
    return is_drawn, cuts


def compile_kernels() -> None:
    points, rng = np.arange(3), np.random.default_rng(0)
    best_cuts(cosine_distances(np.eye(3)), np.ones((1, 3), bool))
    cuts_of_halves(np.eye(3, dtype=np.float32), (np.arange(4), points, np.ones(3)), points, 1, 3, rng)
