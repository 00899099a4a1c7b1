"""False alarms and power of the change tests, on simulated corpora."""

from collections import Counter
from functools import partial

from joblib import cpu_count

from semchange_assets.constructions.blocks import make_blocks
from semchange_assets.constructions.change import ALPHA, Procedure, holm, lacking, permutation_test
from semchange_assets.constructions.measures import MEASURES
from semchange_assets.pipeline.workers import LocalWorkers
from semchange_assets_tests.constructions.simulation import simulate

DESIGNS = [
    ("no change; 15, 50, 25 and 35 blocks", 200, {"blocks": (15, 50, 25, 35), "uneven": True}),
    ("a fifth planted; 4 bins of 30 blocks, 102 hits", 200, {"planted": 0.2}),
    ("a fifth planted; 2 bins of 30 blocks, 102 hits", 100, {"planted": 0.2, "blocks": (30,) * 2}),
    ("a fifth planted; 4 bins of 15 blocks, 51 hits", 100, {"planted": 0.2, "blocks": (15,) * 4}),
    ("a fifth planted; 4 bins of 8 blocks, 27 hits", 100, {"planted": 0.2, "blocks": (8,) * 4}),
    ("a tenth planted; 4 bins of 30 blocks, 102 hits", 100, {"planted": 0.1}),
]


def changed_measures(seed, **design):
    """The verdicts of `change_tests`, without its intervals and the shuffles that could not alter them."""
    blocks = make_blocks(*simulate(seed, **design))
    tested = [name for name in MEASURES if not lacking(name, blocks)]
    p_values = [permutation_test(name, blocks, Procedure(seed), stop_early=True).p_value for name in tested]
    return [name for name, adjusted in zip(tested, holm(p_values), strict=True) if adjusted <= ALPHA]


def run():
    with LocalWorkers(cpu_count()) as workers:
        for title, corpora, design in DESIGNS:
            found = list(
                workers.map(
                    [partial(changed_measures, seed, **design) for seed in range(1000, 1000 + corpora)]
                )
            )
            each = Counter(name for names in found for name in names)
            shares = ", ".join(f"{name} {each[name] / corpora:.1%}" for name in MEASURES)
            print(f"{title}: any {sum(map(bool, found)) / corpora:.1%} of {corpora} ({shares})", flush=True)
