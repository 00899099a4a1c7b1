"""The report's section on senses: what the page needs to draw any word, and files for the main ones."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from semchange_assets.analyses.senses.method.events import RISES
from semchange_assets.analyses.senses.settings import SenseSettings
from semchange_assets.analyses.senses.tables import (
    SenseClusters,
    SenseEvents,
    SenseEvidence,
    SensePaths,
    SenseUnitClusters,
    SenseUnits,
    SenseUses,
)
from semchange_assets.analyses.senses.wording import (
    CAVEAT,
    commonest_companions,
    company_changes,
    lead_event,
    state_event,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.foundation.quoting import quote_tokens
from semchange_assets.foundation.stored_index import count_words
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.inference.verdicts import (
    ADJUSTED_P,
    CHANGED,
    NO_EVIDENCE,
    TOO_LITTLE_DATA,
)
from semchange_assets.project.settings import Settings
from semchange_assets.report.charts import ACCENT, INK, ROWS, over_time
from semchange_assets.report.lines import spread_over_time, withhold
from semchange_assets.report.pages import render
from semchange_assets.report.parts import Figure, Headline, Listing, Section, chart_spec, listing

# These keep a report on a large corpus small enough to send.
MOST_UNITS_OF_A_WORD, MOST_UNITS, MOST_LINES = 16, 30_000, 70_000
LINES_OF_AN_EVENT, MOST_LINES_OF_A_BAR = 6, 6
HEADLINE_WORDS = 8
CAPTION = (
    "A row is a unit: one sense, as the lists show it through time. Its label gives its path (a family of "
    "related units), its number, and the terms that the word is most listed with. Bars are the years in "
    "which those formed a cluster. Triangles are changes of sense or of company: up for a gain, down for a "
    "loss."
)
TERMS = {
    "listed": "Named in a list of nouns, as rock is in “rock, sand and gravel”.",
    "clustered": "Listed with terms that are also listed with each other.",
    "company": "The terms that a word is listed with. They can change while its sense does not.",
    "confirmed": "The word's uses outside lists move the same way.",
    "adjusted p": ADJUSTED_P,
}


def timeline() -> Any:
    rows = alt.Chart(ROWS, width=520).encode(
        y=alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=260)),
        x=alt.X(
            "start:Q",
            title="year",
            scale=alt.Scale(zero=False, nice=False, padding=8),
            axis=alt.Axis(format="d", tickCount=6),
        ),
    )

    def of(mark: str) -> alt.Chart:
        return rows.transform_filter(alt.datum.mark == mark)

    shapes = alt.Shape(
        "direction:N",
        legend=None,
        scale=alt.Scale(domain=["gain", "loss"], range=["triangle-up", "triangle-down"]),
    )
    return alt.layer(
        of("unit")
        .mark_bar(color="#e3e8ec", height=14, cursor="pointer")
        .encode(x2="end:Q", tooltip=["label:N"]),
        of("cluster")
        .mark_bar(color=ACCENT, height=14, stroke="white", strokeWidth=0.5, cursor="pointer")
        .encode(x2="end:Q", tooltip=["label:N"]),
        of("event")
        .mark_point(fill="#f2c14e", stroke=INK, strokeWidth=1, size=150, opacity=1, cursor="pointer")
        .encode(shape=shapes, tooltip=["kind:N"]),
    ).properties(height=alt.Step(22))


def event_counts(events: pl.DataFrame) -> Figure:
    rows = events.filter("confirmed").group_by(bin="year").len("events").sort("bin")
    chart = over_time().mark_bar(color=ACCENT).encode(y=alt.Y("events:Q", title="confirmed events"))
    return Figure("sense-events", "Confirmed events", "", chart, rows)


class SenseReport:
    def __init__(self, scan: Scan, settings: Settings, own: SenseSettings) -> None:
        self.scan, self.settings = scan, settings
        self.events = company_changes(scan)
        ranked = (
            self.events.filter("confirmed")
            .sort("p_adjusted", "word")["word"]
            .unique(maintain_order=True)
            .to_list()
        )
        self.changed_words, self.all_words = (
            len(ranked),
            scan(SenseUnits).select(pl.col("word").n_unique()).collect().item(),
        )
        self.headline_words = own.words or ranked[:HEADLINE_WORDS]
        self.units = self._choose_units()
        self.words = self._describe_words()

    def section(self) -> Section:
        said, figures = (
            list(map(self._headline, self.headline_words)),
            {each.title: each for each in self.figures()},
        )
        leads = [
            self._lead(each)._replace(figure=figures.pop(each.word))
            for each in said
            if each.verdict == "confirmed"
        ]
        section = Section(
            "senses",
            "Senses from lists",
            headlines=leads,
            statistics=said,
            terms=TERMS,
            remark=f"{self.changed_words:,} of {self.all_words:,} words have a confirmed change of sense",
            caveat=CAVEAT,
            html=render("analyses/senses/templates/section.html", timeline_caption=CAPTION),
            script=(Path(__file__).with_name("templates") / "section.js").read_text(encoding="utf-8"),
            figure_files=list(figures.values()),
        )
        self._add_evidence(section)
        return section.add([self._listing()])

    def _lead(self, said: Headline) -> Headline:
        event = self.events.filter(event_id=(said.opens or {})["event"]).row(0, named=True)
        return said._replace(sentence=lead_event(event), caveat="")

    def _listing(self) -> Listing:
        rows = (
            self.events.sort(~pl.col("confirmed"), "p_adjusted", "event_id")
            .group_by("word", maintain_order=True)
            .agg(
                change=pl.when(pl.first("confirmed"))
                .then(pl.lit("of sense"))
                .otherwise(pl.lit("of company")),
                year=pl.first("year").cast(pl.String),
                kind=pl.first("kind").str.replace("_", " "),
                terms=pl.first("terms").list.head(4).list.join(", "),
                events=pl.len(),
            )
        )
        opens = [{"word": word} for word in rows["word"]]
        return listing(f"All {len(rows):,} words with events", rows, "Each with its strongest event.", opens)

    def _headline(self, word: str) -> Headline:
        headline = partial(Headline, word=word, word_opens={"word": word})
        if word not in self.words:
            return headline("It is in no cluster of nouns listed together.", "no senses", TOO_LITTLE_DATA)
        if not (
            events := sorted(
                self.words[word]["events"], key=lambda event: (not event["confirmed"], event["p"])
            )
        ):
            return headline("No change of sense is confirmed.", NO_EVIDENCE)
        more = f"It has {len(events) - 1} more event(s)." if len(events) > 1 else ""
        verdict = ("confirmed", CHANGED) if events[0]["confirmed"] else ("company", "qualified")
        return headline(events[0]["text"], *verdict, caveat=more, opens={"event": events[0]["id"]})

    def _choose_units(self) -> pl.DataFrame:
        """Those with confirmed events first, then the most used; words in the same order."""
        units = (
            self.scan(SenseUnits)
            .select("word", "unit_id", "first_year", "last_year")
            .join(self.scan(SensePaths).drop("word"), on="unit_id")
            .join(
                self.scan(SenseUses).group_by("unit_id").agg(pl.col("clustered").any(), uses=pl.len()),
                on="unit_id",
                how="left",
            )
            .with_columns(
                pl.col("uses").fill_null(0),
                has_event=pl.col("unit_id").is_in(self.events["unit_id"].implode()),
            )
            .with_columns(
                covered=pl.sum("uses").over("word"),
                units=pl.len().over("word"),
                is_changed=pl.col("has_event").any().over("word"),
                is_headline=pl.col("word").is_in(self.headline_words),
            )
            .sort(
                "is_headline",
                "is_changed",
                "covered",
                "word",
                "has_event",
                "uses",
                "unit_id",
                descending=True,
            )
            .filter(
                pl.col("has_event") | pl.col("clustered")
            )  # the others have no sentence from the years drawn
            .filter(pl.col("has_event") | (pl.int_range(pl.len()).over("word") < MOST_UNITS_OF_A_WORD))
            .collect()
        )
        return units.filter(pl.col("word").is_in(units["word"].head(MOST_UNITS).implode()))

    def _of_units(self, table: Any) -> pl.LazyFrame:
        return self.scan(table).filter(pl.col("unit_id").is_in(self.units["unit_id"].implode()))

    def _clustered_uses(self) -> pl.LazyFrame:
        """With the `slice_start` of the bar that each belongs to."""
        starts = self.scan(SenseClusters).select(pl.col("slice_start").unique().sort())
        uses = self._of_units(SenseUses).filter("clustered").drop("clustered")
        return uses.sort("year").join_asof(starts, left_on="year", right_on="slice_start")

    def _describe_words(self) -> dict[str, dict[str, Any]]:
        slices = self.scan(SenseClusters).select("cluster_id", "slice_start", "slice_end").unique()
        lists = self._clustered_uses().group_by("unit_id", "slice_start").len("lists")
        spans = (
            self._of_units(SenseUnitClusters)
            .join(slices, on="cluster_id")
            .join(lists, on=["unit_id", "slice_start"], how="left")
            .sort("slice_start")
            .group_by("unit_id")
            .agg(spans=pl.concat_list("slice_start", pl.col("slice_end") + 1, pl.col("lists").fill_null(0)))
        )
        units = (
            self.units.lazy()
            .join(spans, on="unit_id")
            .join(commonest_companions(self._of_units(SenseUses), "unit_id"), on="unit_id", how="left")
            .with_columns(path_number=pl.col("path_id").str.extract(r"(\d+)$").cast(pl.Int32))
            .sort("word", "path_number", "first_year", "unit_id")
            .collect()
        )
        studied = (
            self.scan(Documents).filter(status="kept", studied=True).select("doc_id").collect()["doc_id"]
        )
        counts = dict(count_words(self.scan, "lemma", studied).group_by("lemma").agg(pl.sum("uses")).rows())
        words: dict[str, dict[str, Any]] = {}
        for unit in units.iter_rows(named=True):
            word = words.setdefault(
                unit["word"],
                {
                    "uses": counts.get(unit["word"]),
                    "covered": unit["covered"],
                    "all": unit["units"],
                    "units": [],
                    "events": [],
                },
            )
            path, number = (unit[name].rpartition(":")[2] for name in ("path_id", "unit_id"))
            label = f"{path}.{number} {', '.join((unit['terms'] or [])[:4])}"
            word["units"].append(
                {"id": unit["unit_id"], "label": label, "uses": unit["uses"], "spans": unit["spans"]}
            )
        for event in self.events.filter(pl.col("word").is_in(list(words))).iter_rows(named=True):
            words[event["word"]]["events"].append(
                {
                    "id": event["event_id"],
                    "unit": event["unit_id"],
                    "year": event["year"],
                    "kind": event["kind"],
                    "confirmed": event["confirmed"],
                    "p": event["p_adjusted"],
                    "direction": "gain" if event["kind"] in RISES else "loss",
                    "text": state_event(event),
                }
            )
        return words

    def figures(self) -> Iterator[Figure]:
        """For the findings and the files. The page draws the same from `evidence`."""
        for number, word in enumerate(self.headline_words, start=1):
            if entry := self.words.get(word):
                labels = {unit["id"]: unit["label"] for unit in entry["units"]}
                rows = [
                    {"mark": mark, "id": unit["id"], "label": unit["label"]}
                    | {"start": start, "end": end, "lists": lists}
                    for unit in entry["units"]
                    for mark, start, end, lists in [
                        ("unit", unit["spans"][0][0], unit["spans"][-1][1], sum(s[2] for s in unit["spans"])),
                        *(("cluster", *span) for span in unit["spans"]),
                    ]
                ]
                rows += [
                    {
                        "mark": "event",
                        "id": each["id"],
                        "label": labels[each["unit"]],
                        "start": each["year"],
                        "kind": each["kind"],
                        "direction": each["direction"],
                    }
                    for each in entry["events"]
                ]
                name = f"senses-{number}-{re.sub(r'[^a-z0-9]+', '-', word)}"
                yield Figure(name, word, CAPTION, timeline(), pl.DataFrame(rows, infer_schema_length=None))

    def _add_evidence(self, section: Section) -> None:
        shown = self.scan(SenseEvidence).filter(pl.col("word").is_in(list(self.words))).collect()
        of_events = spread_over_time(shown.rename({"event_id": "key"}), ["key"], LINES_OF_AN_EVENT)
        uses, bar = self._clustered_uses().rename({"unit_id": "key"}).collect(), ["key", "slice_start"]
        room = (MOST_LINES - len(of_events)) // max(1, uses.n_unique(bar))
        of_units = spread_over_time(uses, bar, max(1, min(MOST_LINES_OF_A_BAR, room))).drop("slice_start")
        lines = withhold(
            quote_tokens(self.scan, pl.concat([of_events, of_units])), self.settings.unquoted_corpora()
        )
        tracked = self.scan(SenseEvents).select(pl.col("word").unique().sort()).collect()["word"]
        section.lines = section.sources.lines(lines, "key")
        section.data = {
            "words": self.words,
            "first": next((word for word in self.headline_words if word in self.words), None),
            "others": [word for word in tracked if word not in self.words],
            "timeline": chart_spec(timeline()),
        }
