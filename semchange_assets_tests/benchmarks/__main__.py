"""Speed, memory and error rates: python -m semchange_assets_tests.benchmarks --help"""

import tempfile
from pathlib import Path

import click

from semchange_assets_tests.benchmarks import (
    bootstrap,
    calibration,
    collocates,
    discovery,
    drill,
    explorer,
    histories,
    paper_events,
    queries,
    scale,
    senses,
    sentiment,
    shifts,
    study,
    tagging,
    usages,
    variants,
    vectors,
)

reference = click.argument("reference", type=click.Path(exists=True, resolve_path=True, path_type=Path))
seed = click.option("--seed", default=2, show_default=True, help="Defaults were chosen on seed 1.")
spacy = click.option("--spacy", default="en_core_web_sm", show_default=True, help="Its name or folder.")


@click.group()
@click.option(
    "--keep", type=click.Path(resolve_path=True, path_type=Path), help="A folder to work in and keep."
)
@click.pass_context
def benchmarks(context, keep):
    """REFERENCE is a folder with english/<source>/<bin>.jsonl.zst and gold/wordsim/."""
    context.obj = keep or Path(context.with_resource(tempfile.TemporaryDirectory()))


benchmarks.command("tagging", help=tagging.__doc__)(reference(spacy(click.pass_obj(tagging.run))))
benchmarks.command("vectors", help=vectors.__doc__)(reference(click.pass_obj(vectors.run)))
benchmarks.command("bootstrap", help=bootstrap.__doc__)(bootstrap.run)
benchmarks.command("study", help=study.__doc__)(reference(spacy(click.pass_obj(study.run))))
benchmarks.command("collocates", help=collocates.__doc__)(reference(click.pass_obj(collocates.run)))
benchmarks.command("senses", help=senses.__doc__)(reference(spacy(seed(click.pass_obj(senses.run)))))
benchmarks.command("discovery", help=discovery.__doc__)(reference(seed(click.pass_obj(discovery.run))))
benchmarks.command("shifts", help=shifts.__doc__)(reference(click.pass_obj(shifts.run)))
benchmarks.command("scale", help=scale.run.__doc__)(reference(click.pass_obj(scale.run)))
benchmarks.command("shapes", help=scale.run_shapes.__doc__)(click.pass_obj(scale.run_shapes))
benchmarks.command("one-text", help=scale.run_one_text.__doc__)(reference(click.pass_obj(scale.run_one_text)))
python = click.option("--python", required=True, help="An interpreter that has polars-corpus 0.2.0.")
benchmarks.command("queries", help=queries.__doc__)(reference(python(click.pass_obj(queries.run))))
in_a_run = click.option("--in-a-run", default=5, show_default=True, help="Kills before a run may finish.")
benchmarks.command("drill", help=drill.__doc__)(in_a_run(click.pass_obj(drill.run)))
benchmarks.command("calibration", help=calibration.__doc__)(click.pass_obj(calibration.run))
benchmarks.command("histories", help=histories.__doc__)(reference(click.pass_obj(histories.run)))
norms = click.argument("norms", type=click.Path(exists=True, dir_okay=False, path_type=Path))
benchmarks.command("sentiment", help=sentiment.__doc__)(reference(norms(click.pass_obj(sentiment.run))))
benchmarks.command("usages", help=usages.__doc__)(reference(seed(click.pass_obj(usages.run))))
benchmarks.command("variants", help=variants.__doc__)(reference(click.pass_obj(variants.run)))
benchmarks.command("explorer", help=explorer.__doc__)(reference(click.pass_obj(explorer.run)))
benchmarks.command("paper-events", help=paper_events.__doc__)(reference(click.pass_obj(paper_events.run)))

if __name__ == "__main__":
    benchmarks()
