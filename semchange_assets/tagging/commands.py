"""`semchange tagger`: train, score and rebuild taggers. The work is imported only when a command runs."""

from pathlib import Path

import click

from semchange_assets.project.errors import SettingsError
from semchange_assets.tagging.annotate import TaggerChoice

_PATH = click.Path(path_type=Path)
_gold_argument = click.argument("gold", nargs=-1, required=True, type=_PATH)
_language_option = click.option("--language", default="en", show_default=True, help="The gold's language.")
_seed_option = click.option("--seed", default=1, show_default=True, type=click.IntRange(0, 2**31))


def _report(message: str) -> None:
    click.echo(message, err=True)


@click.group()
def tagger() -> None:
    """Train and score part-of-speech taggers."""


@tagger.command()
@_gold_argument
@click.option("--out", required=True, type=_PATH, help="The model file to write.")
@_language_option
@click.option("--epochs", default=10, show_default=True, type=click.IntRange(1, 100))
@_seed_option
def train(gold: tuple[Path, ...], out: Path, language: str, epochs: int, seed: int) -> None:
    """Train a tagger on GOLD: files or folders of CoNLL-U, or of Penn-style parsed or tagged text."""
    from semchange_assets.tagging.lexicon import load_lexicon
    from semchange_assets.tagging.model import SHIPPED_FOLDER
    from semchange_assets.tagging.training.fitting import fit_model
    from semchange_assets.tagging.training.gold import read_gold

    if out.is_dir() or not out.parent.is_dir():
        raise SettingsError(f"--out must name a file in a folder that exists; got {out}.")
    if any(out.resolve() == path.resolve() for path in gold):
        raise SettingsError(f"--out would overwrite the gold file {out}.")
    sentences = read_gold(gold, language)
    _report(f"Training on {sum(map(len, sentences)):,} tokens in {len(sentences):,} sentences")
    model = fit_model(
        sentences, language, load_lexicon(SHIPPED_FOLDER) if language == "en" else None, epochs, seed
    )
    try:
        model.save(out)
    except OSError as error:
        raise SettingsError(f"Cannot write {out}: {error.strerror}.") from error
    _report(f"Wrote {out}")


@tagger.command()
@_gold_argument
@click.option("--model", type=_PATH, help="A model of your own, in the place of the shipped one.")
@click.option("--spacy", help="A spaCy pipeline, in the place of the shipped model.")
@_language_option
@click.option("--retokenise", is_flag=True, help="Start from running text, not from the gold's tokens.")
def score(
    gold: tuple[Path, ...], model: Path | None, spacy: str | None, language: str, retokenise: bool
) -> None:
    """Score a tagger on GOLD that it was not trained on."""
    from semchange_assets.tagging.training import scoring
    from semchange_assets.tagging.training.gold import read_gold

    result = scoring.score(read_gold(gold, language), TaggerChoice(model, spacy, language), retokenise)
    click.echo(f"Five classes: {result.classes:.2%} of {result.words:,} words")
    if result.classes_across_schemes != result.classes:
        click.echo(
            f"Five classes, allowing for the tagsets' differences: {result.classes_across_schemes:.2%}"
        )
    if result.verb_lemmas is not None:
        click.echo(f"Verb lemmas: {result.verb_lemmas:.2%} of {result.verbs:,} verbs")


@tagger.command()
@click.argument("reference", type=_PATH)
@click.option("--out", required=True, type=_PATH, help="The folder for the weights, word list and rewrites.")
@click.option(
    "--scowl", default="/usr/share/dict/scowl", show_default=True, type=_PATH, help="SCOWL's lists."
)
@click.option("--spacy", default="en_core_web_lg", show_default=True, help="The teaching pipeline.")
@click.option(
    "--words", default=3_000_000, show_default=True, type=click.IntRange(1000), help="Words to label."
)
@_seed_option
def rebuild(reference: Path, out: Path, scowl: Path, spacy: str, words: int, seed: int) -> None:
    """Rebuild the shipped English tagger from the REFERENCE data."""
    from semchange_assets.tagging.training import rebuild as recipe

    recipe.rebuild(reference, scowl, spacy, out, words, seed, _report)
