"""The stages. Each loads its inputs, calls a method, and reports. Heavy libraries load only on building."""

from collections.abc import Iterator

from semchange_assets.pipeline.stage import Stage
from semchange_assets.pipeline.stages import (
    benchmarks,
    change,
    cleaning,
    concordance,
    discovery,
    documents,
    marts,
    measures,
    quality,
    report,
    review,
    samples,
    sense_histories,
    senses,
    studies,
    tokens,
    usages,
    vectors,
)
from semchange_assets.project.folder import Project


def project_stages(project: Project) -> Iterator[Stage]:
    """Every stage that the settings call for, each after those that it reads."""
    settings = project.settings
    if settings.corpora:
        yield documents.stage(project)
        yield cleaning.stage(project)
        yield tokens.stage(project)
        yield from quality.stages(project)
        yield marts.corpus_stage()
    yield from vectors.stages(project)
    yield benchmarks.stage(project)
    for study in settings.constructions:
        yield review.corrections_stage(project, study)
        if settings.constructions[study].hits:
            yield concordance.stage(project, study)
        yield studies.stage(project, study)
        yield review.readings_stage(study)
        yield from samples.stages(project, study)
        yield from measures.stages(project, study)
        yield from change.stages(project, study)
    if settings.constructions:
        yield marts.construction_stage()
    if settings.senses:
        yield from senses.stages(project, settings.senses)
        yield from sense_histories.stages(settings.senses)
    if settings.discovery:
        yield from discovery.stages(settings.discovery, settings.seed)
    if settings.usages:
        yield from usages.stages(project, settings.usages)
    yield report.stage(project)
