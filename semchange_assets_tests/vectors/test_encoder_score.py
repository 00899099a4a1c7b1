"""The shipped encoder against people's judgements, on every fifth use of each word and period of DWUG EN."""

import numpy as np
import polars as pl
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from semchange_assets.corpus.gold_change import read_dwug
from semchange_assets.vectors.encoder import EnglishEncoder

# It scores 0.677 and 0.738. Another CPU's vectors differ down to a cosine of 0.995, and turning every vector
# that far at random lowers neither score by more than 0.003. Raise these with a better encoder.
LEAST_CORRELATION, LEAST_AUC = 0.66, 0.73


def test_the_encoders_scores_on_dwug_do_not_fall(reference_data):
    words, changes, aucs = read_dwug(reference_data / "gold" / "dwug_en"), [], []
    for word in words:
        uses = word.usages.filter(pl.int_range(pl.len()).over("is_later") % 5 == 0)
        vectors, is_later = EnglishEncoder().embed(uses), uses["is_later"].to_numpy()
        distances = 1 - vectors @ vectors.T
        changes.append(distances[is_later][:, ~is_later].mean())  # the average pairwise distance, APD
        senses = uses["sense"].fill_null("").to_numpy()
        judged_pairs = np.triu(np.outer(senses != "", senses != ""), 1)
        differ = (senses[:, None] != senses)[judged_pairs]
        if 0 < differ.mean() < 1:  # how well distance tells pairs of two senses from pairs of one
            aucs.append(roc_auc_score(differ, distances[judged_pairs]))
    correlation, auc = spearmanr(changes, [word.change for word in words]).statistic, np.mean(aucs)
    assert correlation >= LEAST_CORRELATION and auc >= LEAST_AUC, (correlation, auc)
