"""The usages' own commands. Each imports its work when it runs."""

from functools import partial
from pathlib import Path

import click
import polars as pl

from semchange_assets.analyses.usages.settings import NAMES_FILE, UsageSettings
from semchange_assets.analyses.usages.tables import UsageSamples, UsageSenses, UsageSenseUses
from semchange_assets.engine.analysis import Session
from semchange_assets.engine.lineage import Lineage
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import SETTINGS_FILE, current_folder
from semchange_assets.project.setting_types import word_and_class

EXAMPLES = 5
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.command()
@click.argument("word", type=word_and_class)
@click.argument("numbers", metavar="SENSE...", nargs=-1, required=True, type=click.IntRange(1))
@click.argument("name")
@click.pass_obj
def name_sense(session: Session, word: str, numbers: tuple[int, ...], name: str) -> None:
    """Name a sense, by its number in `semchange word`. Senses of one name are merged.

    For example: semchange name-sense train 2 railway
    """
    from semchange_assets.analyses.usages import wording
    from semchange_assets.analyses.usages.lookup import look_up_lemma
    from semchange_assets.analyses.usages.method.naming import Name, as_example
    from semchange_assets.analyses.usages.names_file import add_names

    if not (name := name.strip()) or name.isdigit():
        raise SettingsError("Give the name last, as in: semchange name-sense train 2 3 railway")
    project = session.project()
    settings = getattr(project.settings, "usages", None) or UsageSettings.model_validate({})
    scan, (entry, *others) = look_up_lemma(Lineage(project), settings, word, warn)
    if others or entry != word:  # a sense's number holds for one entry only
        raise SettingsError(f"Give the word with its class: {' or '.join([entry, *others])}.")
    uses = (
        scan(UsageSenseUses)
        .filter(word=entry)
        .join(scan(UsageSamples), on=["word", "doc_id", "position"])
        .collect()
    )
    if absent := set(numbers) - set(uses["sense"]):
        raise SettingsError(f"{entry} has no sense {min(absent)}. `semchange word {entry}` lists its senses.")
    # By group, so that a sense that was merged is named in all its parts.
    typical = uses.filter(pl.col("sense").is_in(numbers)).sort(-pl.col("typicality"), "doc_id", "position")
    examples = (
        own.head(EXAMPLES).select("before", "target", "after").rows() for own in typical.partition_by("group")
    )
    add_names(
        project.root / NAMES_FILE,
        [Name(entry, name, [as_example(*row) for row in rows]) for rows in examples],
    )
    named = scan(UsageSenses).filter(pl.col("sense").is_in(numbers), word=entry).collect().to_dicts()
    click.echo(
        f"Sense {' and '.join(map(wording.name_sense, named))} of {entry} is now “{name}”, in {NAMES_FILE}. "
        "Merging changes the numbers. `semchange run` brings it into the tables and the report.",
        err=True,
    )


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option("--model", help="A name on Hugging Face, or a folder. Default: as under [usages].")
@click.option("--layer", type=click.IntRange(0))
@click.option("--pooling", type=click.Choice(["word", "marked"], case_sensitive=False))
@click.pass_obj
def evaluate(
    session: Session, folder: Path, model: str | None, layer: int | None, pooling: str | None
) -> None:
    """Score a contextual model against a DWUG folder of judged usages. Needs no project."""
    from semchange_assets.analyses.usages.evaluation import print_usage_evaluation

    has_project = not model and (current_folder() / SETTINGS_FILE).exists()
    print_usage_evaluation(session.project() if has_project else None, folder, model, layer, pooling)


@click.command(hidden=True)
@click.argument("semcor", type=_FOLDER)
@click.option("--wordnet", default="/usr/share/wordnet", show_default=True, type=_FOLDER)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder for the model."
)
@click.pass_obj
def rebuild_encoder(session: Session, semcor: Path, wordnet: Path, out: Path) -> None:
    """Rebuild the shipped English encoder from SEMCOR, WordNet and this project's built corpus."""
    from importlib.util import find_spec

    from semchange_assets.foundation.stored_index import open_indexes
    from semchange_assets.foundation.tables.index import TokenIndex

    if not all(map(find_spec, ("torch", "transformers", "onnx"))):
        raise SettingsError('In semchange\'s clone, first run: pip install ".[contextual,rebuild]"')
    from semchange_assets.analyses.usages.training.rebuild import export, train

    indexes = list(open_indexes(Lineage(session.project()).published(TokenIndex)).values())
    export(*train(semcor, wordnet, indexes, partial(click.echo, err=True)), out)
