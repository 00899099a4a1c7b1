"""The main results, in a form to read."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from semchange_assets.cli.terminal import console, grid
from semchange_assets.pipeline.lineage import Lineage
from semchange_assets.project.errors import SemchangeError
from semchange_assets.project.folder import Project
from semchange_assets.warehouse.query import ProjectTables

MOST_WORDS, MOST_UNITS, MOST_TERMS = 8, 4, 8

_BY_BIN = """
with commonest as (
    select bin, list(collocate order by hits desc, collocate)[:4] as collocates
    from (select bin, collocate, count(*) as hits from attestations
          where study = $1 and status = 'kept' group by all)
    group by bin
),
clusters as (
    select bin, round(avg(optimal_k), 1) as mean from bootstrap_cluster_stats where study = $1 group by bin
)
select bin, hits, round(hits_per_million, 1), types, clusters.mean, array_to_string(collocates, ', ')
from construction_frequencies left join commonest using (bin) left join clusters using (bin)
where study = $1 order by bin
"""
# Always the paper's model, so that the choice of model does not depend on the result.
_TRENDS = """
select outcome, model, mean, r_hat from posterior_summaries
where study = $1 and parameter = 'total_effect' and model like 'mono%'
qualify model = max(model) over (partition by outcome) order by outcome
"""
_WORDS = "select word from sense_units group by word order by sum(n_clusters) desc, word limit $1"
_UNITS = """
select first_year || '-' || last_year, n_clusters, list_filter(representative, lambda term: term <> word)
from sense_units where word = $1 order by n_clusters desc, len(representative) desc, unit_id
"""
_OUTCOMES = {
    "optimal_k": "the best number of clusters by {:+.1f}",
    "sentiment": "the sentiment of new collocates by {:+.2f} standard deviations",
}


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
        yield Text(
            f'\nFindings for {name}: "{study.phrase}" + {" or ".join(study.collocate)}\n', style="bold"
        )
        headings = ["bin", "hits", "per million", "types", "clusters", "commonest collocates"]
        yield grid(headings, _rows(project, _BY_BIN, name))
        yield from _trends(project, name)
    if senses := project.settings.senses:
        for word in senses.words or [word for (word,) in _rows(project, _WORDS, MOST_WORDS)]:
            yield from _senses(project, word)
    yield (
        f"\nThe tables are in {project.data / 'semchange.duckdb'}.\n"
        "In the project's folder, `semchange sql` queries them and `semchange ui` shows their lineage."
    )


def _trends(project: Project, study: str) -> Iterator[RenderableType]:
    from semchange_assets.inference.caveats import MAX_R_HAT

    if not (trends := _rows(project, _TRENDS, study)):
        yield "\nNo trend could be fitted; `semchange status` says why."
        return
    yield "\nFrom the first bin with a sample to the last, the monotonic model moves"
    for outcome, model, effect, r_hat in trends:
        if r_hat > MAX_R_HAT:
            yield f"  {outcome} in no settled direction: its chains disagree"
        else:
            control = ", at an equal number of types" if model.endswith("+s") else ""
            yield f"  {_OUTCOMES[outcome].format(effect)}{control}"
    yield "This describes these samples. It is not evidence of change: chance alone gives such trends too."


def _senses(project: Project, word: str) -> Iterator[RenderableType]:
    units = _rows(project, _UNITS, word)
    if not units:
        yield f"\nNo senses for {word}: it is in no cluster of nouns listed together."
        return
    shown = f", the {MOST_UNITS} best attested of {len(units)}" if len(units) > MOST_UNITS else ""
    yield Text(f"\nSenses of {word}{shown}\n", style="bold")
    rows = [(years, count, ", ".join(terms[:MOST_TERMS])) for years, count, terms in units[:MOST_UNITS]]
    yield grid(["clustered in", "slices", "listed with"], sorted(rows))
