"""The tagger that a project's settings choose."""

from semchange_assets.analysis import Project
from semchange_assets.engine.stage import Observe, Source
from semchange_assets.tagging.annotate import TaggerChoice, tagger_identity

TAGGER = "the tagger"


def tagger_choice(project: Project) -> TaggerChoice:
    settings = project.settings.tagger
    spellings: tuple[tuple[str, str], ...] = ()
    if settings.spellings:
        from semchange_assets.corpus.spelling_table import read_spellings

        spellings = read_spellings(project.locate(settings.spellings))
    pipeline = settings.spacy
    if pipeline and (project.root / pipeline).is_dir():
        pipeline = str(project.locate(pipeline))
    model = project.locate(settings.model) if settings.model else None
    return TaggerChoice(model, pipeline, project.settings.language, spellings)


def has_tagger(project: Project) -> bool:
    """A concordance in another language, with its own collocates, needs none."""
    settings = project.settings
    return bool(
        settings.corpora or settings.language == "en" or settings.tagger.model or settings.tagger.spacy
    )


def tagger_source(project: Project) -> dict[str, Observe]:
    def observe(hashes: object) -> Source:
        choice = tagger_choice(project)
        return Source(tagger_identity(choice), choice)

    return {TAGGER: observe} if has_tagger(project) else {}
