"""False alarms and power of the change tests, on simulated corpora."""

from contextlib import ExitStack
from functools import partial

from joblib import cpu_count

from semchange_assets.analyses.constructions.method.blocks import make_blocks
from semchange_assets.analyses.constructions.method.change import Procedure, lacking, permutation_test
from semchange_assets.analyses.constructions.method.measures import MEASURES
from semchange_assets.engine.workers import LocalWorkers
from semchange_assets.inference.significance import ALPHA
from semchange_assets_tests.constructions.simulation import simulate

CORPORA = (200, 200, 100, 100, 100, 100, 100)
DESIGNS = {
    "no change; 15, 50, 25 and 35 blocks": {"blocks": (15, 50, 25, 35), "uneven": True},
    "a fifth planted; 8 bins of 30 blocks, 102 hits": {"planted": 0.2, "blocks": (30,) * 8},
    "a fifth planted; 4 bins of 30 blocks, 102 hits": {"planted": 0.2, "blocks": (30,) * 4},
    "a fifth planted; 2 bins of 30 blocks, 102 hits": {"planted": 0.2, "blocks": (30,) * 2},
    "a fifth planted; 8 bins of 15 blocks, 51 hits": {"planted": 0.2, "blocks": (15,) * 8},
    "a fifth planted; 8 bins of 8 blocks, 27 hits": {"planted": 0.2, "blocks": (8,) * 8},
    "a tenth planted; 8 bins of 30 blocks, 102 hits": {"planted": 0.1, "blocks": (30,) * 8},
}


def any_changed(seed, **design):
    """Whether `change_tests` would give any `changed`: Holm's first step, and no needless shuffles."""
    blocks = make_blocks(*simulate(seed, **design))
    tested = [name for name in reversed(MEASURES) if not lacking(name, blocks)]
    p_values = (
        permutation_test(name, blocks, Procedure(seed), give_up_above=ALPHA / len(tested)).p_value
        for name in tested
    )
    return any(p_value * len(tested) <= ALPHA for p_value in p_values)


def run():
    with ExitStack() as stack:
        workers = LocalWorkers(cpu_count())
        stack.callback(workers.release)
        for (title, design), corpora in zip(DESIGNS.items(), CORPORA, strict=True):
            found = workers.map(
                [partial(any_changed, seed, **design) for seed in range(1000, 1000 + corpora)]
            )
            print(f"{title}: {sum(found) / corpora:.1%} of {corpora} corpora get a `changed`", flush=True)
