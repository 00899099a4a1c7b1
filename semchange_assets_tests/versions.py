"""What each stage gives on the small project: `python -m semchange_assets_tests.versions` records it anew.

A stage that gives something else from the same inputs needs a new `version`, or users' old tables would
pass for fresh.
"""

import json
import tempfile
from pathlib import Path

import polars as pl
import polars.selectors as cs

from semchange_assets.analysis import Lineage
from semchange_assets.project.hashing import hash_value
from semchange_assets.registry import load_project
from semchange_assets.whole_report import WholeReport
from semchange_assets_tests.small_project import build, write_project

RECORDED = Path(__file__).with_suffix(".json")
# Another processor rounds differently, and a sampler, a trainer or the encoder makes much of that.
TOLERANCE = 1e-3
CHAOTIC = {
    "posterior_summaries": 0.5,
    "embeddings": 0.1,
    "use_vectors": 0.5,
    "hit_vectors": 0.02,
    "change_tests": 0.2,
}


def summary(rows):
    """A hash of all but the floats, and the size of those. The encoder's bytes and verdicts are left out."""
    rows = rows.drop(cs.binary())
    if "measure" in rows:
        rows = rows.filter(~pl.col("measure").is_in(["meaning", "overall"]))
    floats = rows.select(cs.float() | cs.list(cs.float()))
    exact = sorted(map(repr, rows.drop(floats.columns).rows()))
    sizes = [(each.explode() if each.dtype == pl.List else each).abs().mean() or 0 for each in floats]
    return [hash_value(exact), [float(f"{size:.6g}") for size in sizes]]


def outputs(root):
    lineage, found = Lineage(load_project(root)), {}
    for key, stage in lineage.graph.stages.items():
        if stage.makes[0] not in WholeReport.tables:
            scan = lineage.published(*stage.makes, study=stage.study)
            fingerprint = lineage.store.record(lineage.graph.steps_of(stage)[0]).fingerprint
            declared = {name: fingerprint.inputs[name] for name in stage.sources}
            found[key] = {
                "version": hash_value(stage.version, stage.schemas, fingerprint.settings, declared),
                "reads": sorted({maker.key for _, maker in lineage.graph.upstream(stage)}),
                "gives": [summary(scan(table).collect()) for table in stage.makes],
            }
    return found


def gives_the_same(key, old, new):
    tolerance = CHAOTIC.get(key.rpartition("/")[2], TOLERANCE)
    return len(old["gives"]) == len(new["gives"]) and all(
        exact == exact_now
        and all(abs(a - b) <= tolerance * max(a, b, 1e-3) for a, b in zip(sizes, now, strict=True))
        for (exact, sizes), (exact_now, now) in zip(old["gives"], new["gives"], strict=True)
    )


def unversioned_changes(old, new):
    changed = {key for key in new if key not in old or not gives_the_same(key, old[key], new[key])}
    return [
        key
        for key in sorted(changed & old.keys())
        if (old[key]["version"], old[key]["reads"]) == (new[key]["version"], new[key]["reads"])
        and not changed.intersection(new[key]["reads"])
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        build(project := write_project(Path(folder)))
        now = outputs(project)
    if RECORDED.exists() and (keys := unversioned_changes(json.loads(RECORDED.read_text()), now)):
        raise SystemExit(f"First raise the version of {', '.join(keys)}.")
    RECORDED.write_text(
        "{\n" + ",\n".join(f"{json.dumps(key)}: {json.dumps(now[key])}" for key in now) + "\n}\n"
    )
