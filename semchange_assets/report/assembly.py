"""Putting the report's page and files together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import vl_convert
from markupsafe import Markup

from semchange_assets.project.settings import Settings
from semchange_assets.report.corpus import corpus_section
from semchange_assets.report.discovery_section import DiscoveryReport
from semchange_assets.report.lines import Sources
from semchange_assets.report.methods import methods_text
from semchange_assets.report.pages import STALE_NOTICE, render
from semchange_assets.report.sense_section import CAPTION, SenseReport
from semchange_assets.report.senses import CAVEAT
from semchange_assets.report.study import StudyReport
from semchange_assets.warehouse.table import Scan


class ReportFile(NamedTuple):
    file: str
    title: str
    content: bytes


def write_report(
    scan: Scan, settings: Settings, warnings: Sequence[tuple[str, str, str]]
) -> Iterator[ReportFile]:
    """`warnings` are the failed warning checks: stage, bins and message."""
    studies = [StudyReport(scan, settings, name) for name in settings.constructions]
    senses = SenseReport(scan, settings) if settings.senses else None
    discovery = DiscoveryReport(scan, settings)
    sections = [corpus_section(scan), *(study.section() for study in studies), *discovery.sections()]
    on_page = [figure for section in sections for figure in section.figures]
    timelines = list(senses.figures()) if senses else []
    for figure in [*on_page, *timelines]:
        svg = figure.svg()
        for ending, content in (
            ("svg", svg.encode()),
            ("pdf", vl_convert.svg_to_pdf(svg)),
            ("csv", figure.csv().encode("utf-8-sig")),
        ):
            yield ReportFile(f"figures/{figure.name}.{ending}", figure.title, content)

    paragraphs, references = methods_text(scan, settings)
    yield ReportFile("methods.txt", "Methods", ("\n\n".join([*paragraphs, *references]) + "\n").encode())
    sources = Sources()
    evidence = {
        "studies": {study.name: study.evidence(sources) for study in studies},
        "keyed": discovery.evidence(sources),
        "senses": senses
        and senses.evidence(sources) | {"files": {each.title: each.name for each in timelines}},
    }
    page = render(
        "report.html",
        stale_notice=Markup(STALE_NOTICE),
        bins=settings.bins.periods(),
        studies=studies,
        senses=senses,
        summaries=discovery.summaries(),
        sense_caveat=CAVEAT,
        timeline_caption=CAPTION,
        sections=sections,
        warnings=warnings,
        paragraphs=paragraphs,
        references=references,
        charts={figure.name: figure.spec() for figure in on_page},
        evidence=evidence | {"sources": list(sources.numbers)},
        vega=Markup(
            vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").replace("</script", "<\\/script")
        ),
    )
    yield ReportFile("index.html", "The report", page.encode())
