"""Drawing a section, and putting the drawn sections together as the page."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import vl_convert
from markupsafe import Markup

from semchange_assets.engine.plan import NOT_BUILT
from semchange_assets.report.pages import STALE_NOTICE, render
from semchange_assets.report.parts import Headline, Section

Drawn = dict[str, Any]  # a section as HTML and data
Warnings = Sequence[Sequence[str]]  # the failed warning checks: stage, bins and message


class ReportFile(NamedTuple):
    file: str
    title: str
    content: bytes


def figure_files(section: Section) -> Iterator[ReportFile]:
    for figure in [*section.all_figures(), *section.figure_files]:
        svg = figure.svg()
        for ending, content in (
            ("svg", svg.encode()),
            ("pdf", vl_convert.svg_to_pdf(svg)),
            ("csv", figure.csv().encode("utf-8-sig")),
        ):
            yield ReportFile(f"figures/{figure.name}.{ending}", figure.title, content)


def draw(
    section: Section, methods: str = "", references: Sequence[str] = (), warnings: Warnings = ()
) -> Drawn:
    return {
        "anchor": section.anchor,
        "menu": section.menu or section.title,
        "summary": render("report/templates/summary.html", section=section),
        "body": render("report/templates/section.html", section=section),
        "script": section.script,
        "charts": {figure.name: figure.spec() for figure in section.all_figures()},
        "leads": [[each.word, each.label, each.sentence] for each in section.headlines],
        "title": section.summary or section.title,
        "evidence": {
            "lines": section.lines,
            "sources": list(section.sources.numbers),
            **{name: getattr(section, name) for name in ("totals", "groups", "data")},
        },
        "methods": methods,
        "references": references,
        "warnings": warnings,
    }


def failed_section(name: str, why: str) -> Drawn:
    # The page may be sent to others.
    why = re.sub(r"""(?<![\w.])(?:[A-Za-z]:)?[/\\](?:[^/\\:\n]+[/\\])+""", "", why)
    said = Headline(f"This analysis could not be built. {why}", "failed")
    if why == NOT_BUILT:
        said = Headline(f"This analysis is not up to date. `semchange run {name}` builds it.", "not built")
    return draw(Section(f"failed-{name}", name, headlines=[said], hint=said.sentence))


@cache
def vega_script() -> str:
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
    return f"(() => {{{bundle}\n}})();"  # or its short names would be global


def write_page(sections: Sequence[Drawn], bins: Sequence[str]) -> Iterator[ReportFile]:
    paragraphs = [section["methods"] for section in sections if section["methods"]]
    references = sorted({work for section in sections for work in section["references"]})
    yield ReportFile("methods.txt", "Methods", ("\n\n".join([*paragraphs, *references]) + "\n").encode())
    page = render(
        "report/templates/report.html",
        stale_notice=Markup(STALE_NOTICE),
        bins=bins,
        first=int(bins[0][:4]),
        last=int(bins[-1][-4:]),
        sections=[*sections[1:], sections[0]],  # the corpus last
        warnings=list(dict.fromkeys(tuple(each) for section in sections for each in section["warnings"])),
        paragraphs=paragraphs,
        references=references,
        charts={name: chart for section in sections for name, chart in section["charts"].items()},
        evidence={section["anchor"]: section["evidence"] for section in sections},
        scripts=list(dict.fromkeys(section["script"] for section in sections if section["script"])),
        vega=Markup(vega_script().replace("</script", "<\\/script")),
    )
    yield ReportFile("index.html", "The report", page.encode())
