"""Which files are a corpus's texts."""

from pathlib import Path

from semchange_assets.analysis import Project
from semchange_assets.corpus.sources import find_files
from semchange_assets.engine.own_code import DEFINITIONS
from semchange_assets.project.errors import SettingsError
from semchange_assets.project.folder import REVIEW_BACKUPS, SETTINGS_FILE
from semchange_assets.project.own_files import note_own_file, own_files


def corpus_files(project: Project, name: str) -> dict[str, Path]:
    corpora = project.settings.corpora
    written = corpora[name].path
    if written is None:
        from semchange_assets.corpus.sotu import address_files

        return address_files()
    location = project.locate(written)
    tagger = project.settings.tagger
    not_texts = [
        project.settings.vectors.file,
        *project.settings.vectors.benchmarks.values(),
        *project.settings.vectors.compare.values(),
        tagger.model,
        tagger.spellings,
        *(corpus.metadata for corpus in corpora.values()),
        *(file for analysis in project.analyses for file in analysis.own_files()),
    ]
    skipping = {
        project.data,
        project.root / SETTINGS_FILE,
        project.root / REVIEW_BACKUPS,
        *project.root.glob("*.[rR][eE][vV][iI][eE][wW]*"),
        *(project.locate(each) for each in not_texts if each),
        *own_files(project),
        *project.own_code(),
        project.root / DEFINITIONS,
        project.root / "__pycache__",
    }
    if files := find_files(location, skipping - {location}):
        return files
    raise SettingsError(
        f"The corpus {name} has no files at {location}. Put the texts there, reconnect their drive, or "
        f"correct `path` under [corpora.{name}]."
    )


def keep_out_of_corpora(project: Project, written: Path) -> None:
    """For a file that semchange has just written, which may lie where a corpus's texts do."""
    for name in project.settings.corpora:
        for path in corpus_files(project, name).values():
            if path.name == written.name and path.samefile(written):
                inside = path.is_relative_to(project.root)
                note_own_file(project, (path.relative_to(project.root) if inside else path).as_posix())
