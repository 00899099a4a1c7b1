"""The main results, in a form to read."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from rich.console import RenderableType

from semchange_assets.cli.terminal import console, grid, heading, plain
from semchange_assets.cli.word_change import top_of_ranking, usages_of
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.pipeline.lookup import look_up_senses
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import Project
from semchange_assets.report.senses import CAVEAT, confirmed_events, state_event, summarise_paths
from semchange_assets.report.verdicts import DRIVERS_NAMED, state_verdicts
from semchange_assets.warehouse.query import ProjectTables

MOST_WORDS, MOST_SENSES, MOST_EVENTS = 8, 4, 3

_BY_BIN = """
with commonest as (
    select bin, list(collocate order by hits desc, collocate)[:4] as collocates
    from (select bin, collocate, count(*) as hits from attestations
          where study = $1 and status = 'kept' group by all)
    group by bin
),
classes as (
    select bin, array_to_string(list_sort(list(format('{} {:.0f}%', collocate_pos, 100 * share))), ', ')
        as shares
    from collocate_classes where study = $1 group by bin
),
clusters as (
    select bin, round(avg(optimal_k), 1) as mean from bootstrap_cluster_stats where study = $1 group by bin
)
select bin, hits, round(hits_per_million, 1), types, clusters.mean,
    classes.shares, array_to_string(collocates, ', ')
from construction_frequencies left join commonest using (bin) left join clusters using (bin)
left join classes using (bin)
where study = $1 order by bin
"""
_DRIVERS = "select shift_drivers from shift_drivers where study = $1 order by contribution desc limit $2"
_WARNINGS = """
select concat(stage || ' ' || bin || ': ', message) from notes
where kind = 'warning' and stage similar to ('documents|corpus_quality|embedding_benchmarks'
    || '|(.*/(collocate_samples|imported_hits|corrections|reading_shares))')
order by stage, bin
"""
_WORDS = """
select word from sense_events where confirmed group by word order by min(p_adjusted), word limit $1
"""


def print_findings(project: Project) -> None:
    if any(verdict.state != "fresh" for verdict in Lineage(project).plan().values()):
        raise SemchangeError("The tables are not all up to date. Use `semchange run` first.")
    out = console()
    for part in _findings(project):
        out.print(part)


def _rows(project: Project, query: str, *parameters: object) -> list[tuple[Any, ...]]:
    with ProjectTables(project.root).execute(query, parameters) as result:
        return result.fetchall()


def _findings(project: Project) -> Iterator[RenderableType]:
    for name, study in project.settings.constructions.items():
        yield heading(f"Findings for {name}: {study.summary()}")
        headings = ["bin", "hits", "per million", "types", "clusters", "classes", "commonest collocates"]
        shown = [at for at, title in enumerate(headings) if title != "classes" or len(study.collocate) > 1]
        rows = [[row[at] for at in shown] for row in _rows(project, _BY_BIN, name)]
        yield grid([headings[at] for at in shown], rows)
        yield from _verdicts(project, name)
    if project.settings.constructions and (warnings := _rows(project, _WARNINGS)):
        yield heading("Bear in mind")
        yield from (message for (message,) in warnings)
    if senses := project.settings.senses:
        yield from _senses(project, senses.words)
    if project.settings.discovery:
        yield from top_of_ranking(Lineage(project))
    if project.settings.usages:
        yield from usages_of(Lineage(project))
    yield (
        "\nIn the project's folder, `semchange sql` queries the tables and `semchange ui` shows their "
        "lineage.\n"
        f"The report is {project.data / 'report' / 'index.html'}"
    )


def _verdicts(project: Project, study: str) -> Iterator[RenderableType]:
    tests, controls = (
        [row for (row,) in _rows(project, f"select {table} from {table} where study = $1", study)]
        for table in ("change_tests", "robustness")
    )
    yield ""
    drivers = [row for (row,) in _rows(project, _DRIVERS, study, DRIVERS_NAMED)]
    yield from map(plain, state_verdicts(tests, controls, drivers))


def _senses(project: Project, words: list[str] | None) -> Iterator[RenderableType]:
    if not words:
        changed, tracked = _rows(
            project, "select count(distinct word) filter (confirmed), count(distinct word) from sense_events"
        )[0]
        yield heading(f"{changed:,} of the {tracked:,} words with senses have a confirmed event")
        words = [word for (word,) in _rows(project, _WORDS, MOST_WORDS)]
    scan = look_up_senses(Lineage(project), words)
    paths, events = summarise_paths(scan), confirmed_events(scan)
    for word in words:
        if (own := paths.filter(word=word)).is_empty():
            yield f"\nNo senses for {word}: it is in no cluster of nouns listed together."
            continue
        shown = f", the {MOST_SENSES} most used of {len(own)}" if len(own) > MOST_SENSES else ""
        yield heading(f"Senses of {word}{shown}")
        rows = own.head(MOST_SENSES).select(
            "first_year", "last_year", "uses", pl.col("terms").list.join(", ")
        )
        yield grid(["first clustered", "last", "lists", "listed with"], sorted(rows.rows()))
        stated = [
            plain(state_event(event)) for event in events.filter(word=word).sort("p_adjusted").to_dicts()
        ]
        yield from stated[:MOST_EVENTS] or ["No change of sense is confirmed."]
        if len(stated) > MOST_EVENTS:
            yield plain(f"`semchange word {word}` shows {len(stated) - MOST_EVENTS} more.")
    yield f"\n{CAVEAT}"
