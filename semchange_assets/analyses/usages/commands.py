"""The usages' own commands. Each imports its work when it runs."""

from functools import partial
from pathlib import Path

import click

from semchange_assets.analysis import Lineage, Session
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import SETTINGS_FILE, current_folder
from semchange_assets.project.setting_types import word_and_class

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
    from semchange_assets.analyses.usages.giving_names import give_name

    if not name.strip() or name.strip().isdigit():
        raise SettingsError("Give the name last, as in: semchange name-sense train 2 3 railway")
    click.echo(give_name(Lineage(session.project()), word, numbers, name.strip(), warn), err=True)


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
