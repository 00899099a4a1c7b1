"""The commands. Each imports what it needs when it runs, so that `--help` and `sql` start at once."""

import atexit
import gc
import io
import re
import sys
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.project.setting_types import word_and_class
from semchange_assets.project.word_classes import UNIVERSAL_POS
from semchange_assets.tagging.commands import tagger

if TYPE_CHECKING:
    from semchange_assets.analysis import Project


class _WithAnalyses(click.Group):
    """Adds the analyses' own commands, when they are asked for."""

    def _theirs(self) -> dict[str, click.Command]:
        from semchange_assets.registry import built_in

        group = "" if self is semchange else self.name
        named = (
            (path.rpartition(" "), each) for kind in built_in() for path, each in kind.commands().items()
        )
        return {name: command for (parent, _, name), command in named if parent == group}

    def list_commands(self, context: click.Context) -> list[str]:
        return sorted([*self.commands, *self._theirs()])

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return self.commands.get(name) or self._theirs().get(name)


class _Session:
    def project(self) -> "Project":
        from semchange_assets.registry import load_project

        return load_project()

    def run(self, project: "Project", tables: Sequence[str]) -> None:
        from semchange_assets.cli.running import run_project

        run_project(project, tables)


@click.group(cls=_WithAnalyses, context_settings={"help_option_names": ["-h", "--help"], "obj": _Session()})
@click.version_option(package_name="semchange-assets")
def semchange() -> None:
    """Study how words and constructions change meaning.

    Commands act on the project in the current folder, or on the one at SEMCHANGE_PROJECT.
    """


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_bins_option = click.option(
    "--bin", "bins", multiple=True, metavar="1700-1749", help="Only this bin. May be repeated."
)
_format_option = click.option(
    "--format", "style", type=click.Choice(["table", "csv", "json"], case_sensitive=False), default="table"
)


def _template(name: str) -> str:
    return (files("semchange_assets.project") / name).read_text(encoding="utf-8")


@semchange.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a project: write a commented semchange.toml in DIR."""
    from semchange_assets.project.folder import SETTINGS_FILE

    path = folder / SETTINGS_FILE
    if path.exists():
        raise SettingsError(
            f"{path} is already there, and was left as it is. Edit it, or name another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(_template("starter.toml"), encoding="utf-8")
    click.echo(
        f"Wrote {path}. Say there where your texts are, then use `semchange run` in that folder.", err=True
    )


@semchange.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
def demo(folder: Path | None) -> None:
    """Run the demo, on the State of the Union addresses, and print its findings."""
    from semchange_assets.cli.findings import print_leads
    from semchange_assets.cli.running import run_project
    from semchange_assets.engine.store import Store
    from semchange_assets.project.folder import DATA_FOLDER, SETTINGS_FILE, current_folder
    from semchange_assets.registry import load_project

    folder = folder or current_folder()
    if not (folder / SETTINGS_FILE).exists():
        Store(folder / DATA_FOLDER)  # which may refuse the folder
        (folder / SETTINGS_FILE).write_text(_template("demo.toml"), encoding="utf-8")
    project = load_project(folder)
    if not any(corpus.builtin for corpus in project.settings.corpora.values()):
        raise SettingsError(f"{project.root} holds another project. Name a new folder: semchange demo DIR")
    run_project(project, tells_notes=False)
    print_leads(project)


@semchange.command()
@click.argument("tables", metavar="[TABLE]...", nargs=-1)
@_bins_option
def run(tables: tuple[str, ...], bins: tuple[str, ...]) -> None:
    """Build tables (default: all), and whatever they need that is missing or stale.

    A TABLE may be limited to one study, as in to_death/attestations. The name of a study or an analysis
    stands for all its tables and figures.
    """
    from semchange_assets.cli.running import run_project
    from semchange_assets.registry import load_project

    run_project(load_project(), tables, bins)


@semchange.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def findings(names: tuple[str, ...]) -> None:
    """Print the main results of these studies or analyses (default: all)."""
    from semchange_assets.cli.findings import print_findings
    from semchange_assets.registry import load_project

    print_findings(load_project(), names)


@semchange.command()
def status() -> None:
    """Show what is fresh, stale or failed, by bin, and why."""
    from semchange_assets.cli.status import print_status
    from semchange_assets.registry import load_project

    print_status(load_project())


@semchange.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
def ui(port: int) -> None:
    """Serve the Dagster UI and its daemon for this project, to this machine only."""
    from semchange_assets.cli.ui import serve
    from semchange_assets.registry import load_project

    serve(load_project(), port)


@semchange.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=3010, show_default=True, help="0 takes any free one."
)
@click.option("--browser/--no-browser", default=True, help="Whether to open it.")
def explore(port: int, browser: bool) -> None:
    """Search the texts, look up words and code hits in a browser. It serves this machine only."""
    from semchange_assets.explorer.server import serve

    serve(_Session().project(), port, browser)


def _years(context: click.Context, option: click.Parameter, written: str | None) -> tuple[int, int] | None:
    if written is None:
        return None
    found = re.fullmatch(r"\s*(\d{3,4})\s*(?:[-–]\s*(\d{3,4})\s*)?", written)
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise click.BadParameter("write a year, or the first and the last, as in 1700-1750")
    return int(found[1]), int(found[2] or found[1])


def _searching(command: Callable[..., None]) -> Callable[..., None]:
    """The query, and the options that limit the texts."""
    for add in (
        click.option("--corpus", "corpora", multiple=True, help="Only this corpus. May be repeated."),
        click.option("--author", "authors", multiple=True, help="Only authors with this in their names."),
        click.option("--genre", "genres", multiple=True, help="Only this genre. May be repeated."),
        click.option("--years", metavar="1700-1725", callback=_years, help="Only these years."),
        _bins_option,
        click.argument("words", metavar="PHRASE_OR_QUERY", nargs=-1, required=True),
    ):
        command = add(command)
    return _format_option(command)


@semchange.command()
@_searching
@click.option(
    "--sort", type=click.Choice(["year", "author", "left", "right"], case_sensitive=False), default="year"
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    help="Lines to print, evenly spread. Default: 40 in a table, otherwise all.",
)
@click.option("--sample", type=click.IntRange(1), help="Draw so many lines at random.")
@click.option("--seed", type=click.IntRange(0), help="For --sample. Default: the project's.")
@click.option(
    "--context", type=click.IntRange(1, 100_000), help="Characters on each side, within the paragraph."
)
def kwic(
    words: tuple[str, ...],
    style: str,
    sort: str,
    limit: int | None,
    sample: int | None,
    seed: int | None,
    context: int | None,
    **scope: Any,
) -> None:
    """Print a concordance of a phrase, or of a CQL query such as '@[pos="VERB"] "to" "death"'."""
    from semchange_assets.cli.kwic import find, print_concordance
    from semchange_assets.foundation.questions import Scope

    project = _Session().project()
    found = find(project, " ".join(words), Scope(**scope))
    print_concordance(
        found, style, sort, limit, sample, context, project.settings.seed if seed is None else seed
    )


@semchange.command()
@_searching
@click.option(
    "--by",
    type=click.Choice(["bin", "genre", "author", "corpus", "year"], case_sensitive=False),
    multiple=True,
    default=["bin"],
    help="May be repeated.",
)
@click.option(
    "--collocate",
    "classes",
    type=click.Choice(UNIVERSAL_POS, case_sensitive=False),
    metavar="VERB",
    multiple=True,
    help="List collocates of this class, where the query has no @.",
)
def count(
    words: tuple[str, ...], style: str, by: tuple[str, ...], classes: tuple[str, ...], **scope: Any
) -> None:
    """Print a phrase's or a query's hits and rates, by bin, genre or author."""
    from semchange_assets.cli.kwic import find, print_counts
    from semchange_assets.foundation.questions import Scope

    print_counts(
        find(_Session().project(), " ".join(words), Scope(**scope)), list(dict.fromkeys(by)), classes, style
    )


@semchange.command()
@click.argument("words", metavar="WORD", nargs=-1, required=True)
@click.option("--all", "everything", is_flag=True, help="Every sense, not only the commonest.")
def word(words: tuple[str, ...], everything: bool) -> None:
    """Print a word's senses over time, its frequency, its typical company and its rank by change.

    WORD is a lemma, or a lemma and a class: train/NOUN.
    """
    from semchange_assets.cli.word import print_word
    from semchange_assets.registry import load_project

    print_word(load_project(), " ".join(words), everything)


@semchange.command()
@click.argument("table")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it is there.")
def export(table: str, file: Path, force: bool) -> None:
    """Write a table as .csv, .xlsx or .parquet; `embeddings` also as word2vec .txt or .bin.

    A TABLE may be limited to one study, as in to_death/attestations.
    """
    from semchange_assets.cli.export import export_table
    from semchange_assets.registry import load_project

    export_table(load_project(), table, file, force)


@semchange.group(cls=_WithAnalyses)
def evaluate() -> None:
    """Score the project's results against what you know to be true."""


@evaluate.command()
@click.argument("file", type=_FILE)
def senses(file: Path) -> None:
    """Look for the events in FILE, a table of term, kind, year and, optionally, words."""
    from semchange_assets.cli.evaluation import print_sense_evaluation

    print_sense_evaluation(_Session().project(), file)


@semchange.command()
@click.argument("file", type=_FILE)
@click.option("--year", type=click.IntRange(1, 9999), required=True, help="When the text was written.")
@click.option(
    "--word", "asked", multiple=True, type=word_and_class, help="Read this word's uses too. May be repeated."
)
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="Default: in data/gloss/.")
def gloss(file: Path, year: int, asked: tuple[str, ...], output: Path | None) -> None:
    """Write a text as a page that marks the words whose senses then differed from the latest ones."""
    from semchange_assets.cli.gloss import write_gloss

    write_gloss(_Session().project(), file, year, output, list(dict.fromkeys(asked)))


@semchange.command()
@click.argument("query")
@_format_option
def sql(query: str, style: str) -> None:
    """Run a read-only SQL query. `show tables` lists what there is."""
    from semchange_assets import open_project
    from semchange_assets.cli.results import print_result

    tables = open_project()
    try:
        with tables.execute(query) as result:
            print_result(result, style)
        sys.stdout.flush()
    finally:  # a damaged table may be why the query failed
        if warning := tables.stale_warning(query):
            click.echo(f"Warning: {warning}", err=True)


semchange.add_command(tagger)


def main() -> None:
    atexit.register(gc.freeze)  # or a last collection over Dagster's objects takes a second
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that has no long s
    try:
        semchange()
    except SemchangeError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_status)
    except (OSError, MemoryError) as error:
        click.echo(
            f"Error: {str(error) or 'memory ran out'}. Mend that and try again; finished work is kept.",
            err=True,
        )
        sys.exit(1)
