"""`report`, which reads nearly everything."""

from importlib.metadata import version

from semchange_assets.pipeline.build import Build
from semchange_assets.pipeline.stage import Stage
from semchange_assets.project.bins import name_bins
from semchange_assets.project.folder import Project
from semchange_assets.warehouse.tables import CATALOG_TABLES
from semchange_assets.warehouse.tables.report import Report, ReportContents


def stage(project: Project) -> Stage:
    settings = project.settings.model_dump(
        exclude={
            "workers": True,
            "automation": True,
            "cluster": True,
            "corpora": {"__all__": {"path", "metadata"}},
        }
    )
    return Stage(
        makes=(Report,),
        reads=tuple(table for table in CATALOG_TABLES if table is not Report),
        build=_build,
        version=f"2-{version('semchange-assets')}",
        group="report",
        settings=settings,
        shows_warnings=True,
    )


def _build(build: Build) -> None:
    from semchange_assets.report.assembly import write_report

    build.services.workers.release()
    alike: dict[tuple[str, str], list[str | None]] = {}
    for record in {record.step: record for records in build.inputs.values() for record in records}.values():
        for message in record.cautions.values():
            alike.setdefault((record.stage, message), []).append(record.bin)
    warnings = [
        (stage, name_bins(bins, build.project.bin_labels), message)
        for (stage, message), bins in alike.items()
    ]
    files = list(write_report(build.scan, build.project.settings, warnings))
    build.write(Report, Report.frame([file._asdict() | {"bytes": len(file.content)} for file in files]))
    build.write(ReportContents, ReportContents.frame([file._asdict() for file in files]))
