"""The report's section on a study of variants."""

from collections.abc import Collection
from dataclasses import replace

import altair as alt
import polars as pl

from semchange_assets.analyses.variants.settings import VariantSettings
from semchange_assets.analyses.variants.tables import VariantGroups, VariantHits, VariantShares
from semchange_assets.analyses.variants.wording import Story, shown_variants
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import quote
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.report.charts import ACCENT, BAND, DASHES, INK, ROWS, share_panels
from semchange_assets.report.lines import spread_over_time, withhold
from semchange_assets.report.parts import Figure, Headline, Section, listing, percent

LINES_IN_A_BIN, LINES_OF_AN_AUTHOR, MOST_AUTHORS = 12, 3, 60


def curve_figure(variant: str, curves: pl.DataFrame, authors: pl.DataFrame) -> Figure:
    rows = pl.concat(
        [
            curves.select(
                "year",
                "share",
                "lower",
                "upper",
                mark=pl.when("is_chosen").then(pl.lit("curve")).otherwise(pl.lit("other curve")),
            ),
            authors.sort("hits", descending=True).select(
                "year", "share", "author", "hits", mark=pl.lit("author")
            ),
        ],
        how="diagonal",
    ).with_columns(pl.col("year").round(1), pl.col("share", "lower", "upper").round(4))
    base = alt.Chart(ROWS, width=520, height=260).encode(
        x=alt.X(
            "year:Q",
            title=None,
            scale=alt.Scale(zero=False, nice=False, padding=10),
            axis=alt.Axis(format="d", tickCount=6),
        )
    )
    share = alt.Y(
        "share:Q", title=f"share of {variant}", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(format=".0%")
    )

    def of(mark: str) -> alt.Chart:
        return base.transform_filter(alt.datum.mark == mark)

    is_crowded = len(authors) > MOST_AUTHORS
    chart = alt.layer(
        of("curve").mark_area(color=BAND).encode(y="lower:Q", y2="upper:Q"),
        of("author")
        .transform_calculate(key="datum.author")
        .mark_circle(color=ACCENT, opacity=0.3 if is_crowded else 0.6, cursor="pointer")
        .encode(
            y=share,
            size=alt.Size(
                "hits:Q", legend=None, scale=alt.Scale(type="sqrt", range=[6, 120 if is_crowded else 300])
            ),
            tooltip=["author:N", "hits:Q", alt.Tooltip("share:Q", format=".0%")],
        ),
        of("other curve")
        .mark_line(color=INK, strokeWidth=1, strokeDash=DASHES[1], opacity=0.6)
        .encode(y=share),
        of("curve").mark_line(color=INK).encode(y=share),
    )
    kinds = ["an S-curve", "a free curve"][:: -1 if "free" in curves.filter("is_chosen")["curve"] else 1]
    other = f"; the dashes are {kinds[1]}" if "other curve" in rows["mark"] else ""
    caption = (
        f"Each point is an author, sized by their hits. The line is {kinds[0]}, with its 95% band{other}."
    )
    return Figure("curve", f"Authors on the curve of {variant}", caption, chart, rows)


def share_figure(shares: pl.DataFrame) -> Figure:
    rows = shares.sort("variant", "bin").select(
        "bin", "hits", "authors", "share", "lower", "upper", label="variant", key="variant"
    )
    return Figure(
        "shares",
        "Shares by period",
        "Of all hits, with a 95% interval that counts authors.",
        share_panels(),
        rows,
    )


def variant_section(scan: Scan, name: str, study: VariantSettings, unquoted: Collection[str]) -> Section:
    hits = scan(VariantHits).filter(study=name).collect()
    section = Section(
        f"study-{name}",
        f"{name}: {study.summary()}",
        hint="Click an author or a bar to read the sentences." if len(hits) else "No hit was found.",
        summary=study.summary(),
        remark=f"{len(hits):,} hits",
        menu=name,
    )
    stories = [Story(scan, shape) for shape in shown_variants(scan, name)]
    for number, story in enumerate(stories, start=1):
        figure = replace(
            curve_figure(story.shape["variant"], story.curves, story.authors), name=f"{name}-curve-{number}"
        )
        section.headlines.append(story.headline()._replace(figure=figure if len(figure.rows) else None))
        section.statistics += map(Headline, story.outliers())
    groups = scan(VariantGroups).filter(
        pl.col("variant").is_in([each.shape["variant"] for each in stories]), study=name
    )
    section.add(
        [
            replace(share_figure(scan(VariantShares).filter(study=name).collect()), name=f"{name}-shares"),
            *(story.listing() for story in stories),
            listing(
                "Shares by genre and by your own columns",
                groups.select(
                    "variant",
                    "value",
                    "hits",
                    "authors",
                    column="code",
                    share=percent("share"),
                    lower=percent("lower"),
                    upper=percent("upper"),
                )
                .select("column", "value", pl.exclude("column", "value"))
                .collect(),
            ),
        ]
    )
    _add_lines(section, scan, hits, unquoted if study.quote else hits["corpus"].unique().to_list())
    return section


def _add_lines(section: Section, scan: Scan, hits: pl.DataFrame, unquoted: Collection[str]) -> None:
    hits = hits.with_columns(  # a zero variant, or a table without text
        match=pl.when(pl.col("match") == "").then(pl.format("[{}]", "variant")).otherwise("match")
    )
    by_variant, by_author = hits.with_columns(key="variant"), hits.with_columns(key=AUTHOR_ID)
    lines = pl.concat(
        [
            spread_over_time(by_variant, ["key", "bin"], LINES_IN_A_BIN),
            spread_over_time(by_author, ["key", "variant"], LINES_OF_AN_AUTHOR),
        ]
    )
    if lines["passage"].count():
        lines = quote(scan, lines.select("key", "doc_id", "year", "bin", "passage", "char_start", "char_end"))
    section.add_lines(withhold(lines, unquoted), "key", pl.concat([by_variant, by_author]))
