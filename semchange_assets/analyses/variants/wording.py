"""A study of variants in words."""

from collections.abc import Iterator, Mapping
from math import hypot
from typing import Any

import polars as pl

from semchange_assets.analyses.variants.tables import (
    VariantAuthors,
    VariantCurves,
    VariantHits,
    VariantShapes,
    VariantSummaries,
)
from semchange_assets.engine.scan import Scan
from semchange_assets.inference.verdicts import NO_EVIDENCE, TOO_LITTLE_DATA
from semchange_assets.report.parts import Headline, Listing, listing

AUTHORS_NAMED, WIDE_SPREAD = 4, 1.0  # the latter in log-odds
MANY_RANGES = 0.1  # of the hits
LABELS = {"s_curve": "S-curve", "uneven": "uneven", "reversal": "reversal"}

Row = Mapping[str, Any]


def shown_variants(scan: Scan, study: str) -> list[dict[str, Any]]:
    """Of two, one tells all: the one that gains. Rows of `variant_shapes`."""
    shapes = scan(VariantShapes).filter(study=study).collect()
    shapes = shapes.sort(pl.col("direction").ne_missing("up"), maintain_order=True)
    return shapes.head(1 if len(shapes) == 2 else len(shapes)).to_dicts()


def confounding(predictors: str) -> str:
    remedy = "Set allow_for_genre = false" if predictors == "genre" else "Shorten `predictors`"
    return (
        f"The effect of {predictors} cannot well be told from that of the year, so the curve may miss or "
        f"misdate a change. {remedy} to see the course over time alone."
    )


class Story:
    """Of one variant."""

    def __init__(self, scan: Scan, shape: Row) -> None:
        self.shape, self.name, own = (
            shape,
            f"“{shape['variant']}”",
            {"study": shape["study"], "variant": shape["variant"]},
        )
        self.summaries, self.curves, self.authors = (
            scan(table).filter(**own).collect() for table in (VariantSummaries, VariantCurves, VariantAuthors)
        )
        self.parameters = {row["parameter"]: row for row in self.summaries.to_dicts()}
        hits = scan(VariantHits).filter(study=shape["study"])
        self.has_ranges = (
            hits.select((pl.col("last_year") > pl.col("year")).mean() > MANY_RANGES).collect().item()
        )
        others = (
            scan(VariantShapes).filter(pl.col("variant") != shape["variant"], study=shape["study"]).collect()
        )
        self.others = " and ".join(f"“{each}”" for each in others["variant"])

    def headline(self) -> Headline:
        shape: str = self.shape["shape"]
        caveat = "" if shape == TOO_LITTLE_DATA else " ".join(self._caveats())
        return Headline(
            self._sentence(), LABELS.get(shape, shape), "changed" if shape in LABELS else "", caveat=caveat
        )

    def _sentence(self) -> str:
        shape, curve = self.shape["shape"], self.curves.filter("is_chosen")
        if shape == TOO_LITTLE_DATA:
            return f"No curve can be fitted for {self.name}, since {self.shape['reason']}."
        if shape == NO_EVIDENCE and self.shape["confounded"]:
            beside = self.shape["confounded"]
            return f"Whether {self.name} gains on {self.others} cannot be told while allowing for {beside}."
        if shape == NO_EVIDENCE:
            return f"Against {self.others}, {self.name} shows no rise or fall beyond what authors differ by."
        first, last = curve.row(0, named=True), curve.row(-1, named=True)
        if shape == "reversal":
            off_course = (pl.col("share") - (first["share"] + last["share"]) / 2).abs()
            turn = curve.sort(off_course).row(-1, named=True)
            return (
                f"{self.name} both gains and loses against {self.others}: a typical author uses it "
                f"{_at(first)}, {_at(turn)} and {_at(last)}."
            )
        moves = "gains on" if self.shape["direction"] == "up" else "gives way to"
        sentence = (
            f"{self.name} {moves} {self.others}: a typical author uses it {_at(first)} and {_at(last)}."
        )
        if not (middle := self._midpoint_within(first["year"], last["year"])):
            return sentence
        sentence += (
            f" The balance tips about {middle['mean']:.0f} ({middle['lower']:.0f} to {middle['upper']:.0f})"
        )
        if not (span := self.parameters.get("duration")):
            return f"{sentence}."
        return (
            f"{sentence}, and the way between one in ten and nine in ten takes {span['mean']:.0f} years "
            f"({span['lower']:.0f} to {span['upper']:.0f})."
        )

    def _midpoint_within(self, first: float, last: float) -> Row | None:
        middle = self.parameters.get("midpoint")
        return middle if middle and first <= middle["mean"] <= last else None

    def _caveats(self) -> Iterator[str]:
        shape, curve = self.shape["shape"], self.curves.filter("is_chosen")
        if shape in ("uneven", "reversal"):
            yield "A free curve fits clearly better than an S, so these figures are its own."
        spread = hypot(*(self.parameters[name]["mean"] for name in ("author_sd", "year_sd")))
        if shape in ("s_curve", "uneven") and "duration" in self.parameters and spread > WIDE_SPREAD:
            yield "Authors differ widely, so the change takes longer in all of them together."
        if self.shape["confounded"]:
            yield confounding(self.shape["confounded"])
        elif shape == NO_EVIDENCE:
            yield f"With {self.shape['authors']:,} authors, a slow change would be missed."
        if shape != NO_EVIDENCE and self.has_ranges:
            yield "A text dated to a range may be of any year in it, and the intervals allow for that."
        if shape == "s_curve" and not self._midpoint_within(curve["year"][0], curve["year"][-1]):
            yield "The texts do not reach the midpoint, so do not cite it or the duration."
        elif shape == "s_curve" and not (
            curve["share"].to_numpy().min() <= 0.1 and curve["share"].to_numpy().max() >= 0.9
        ):
            yield "The texts cover only part of the curve, so the duration assumes that it goes on as an S."

    def outliers(self) -> Iterator[str]:
        """Those who surely differ from their time."""
        named = self.authors.filter(~pl.col("author").str.starts_with("anonymous, "))
        more, less = (
            ", ".join(
                f"{author} ({year:.0f})"
                for author, year in own.select("author", "year").head(AUTHORS_NAMED).rows()
            )
            for own in (
                named.filter(pl.col("lower") > 0).sort(-pl.col("lower")),
                named.filter(pl.col("upper") < 0).sort("upper"),
            )
        )
        words = {"up": ("Leading the change", "Lagging"), "down": ("Lagging", "Leading the change")}
        for word, authors in zip(
            words.get(self.shape["direction"], ("Above their time", "Below it")), (more, less), strict=True
        ):
            if authors:
                yield (
                    f"{word}, with {'more' if authors is more else 'less'} {self.name} than others of "
                    f"their time: {authors}."
                )

    def listing(self) -> Listing:
        return listing(
            f"The curve of {self.name}",
            self.summaries.select(
                "parameter", estimate=_written("mean"), lower=_written("lower"), upper=_written("upper")
            ),
            "With 95% intervals. The midpoint and the duration are in years, the slope in log-odds a year, "
            "and the rest in log-odds.",
        )


def _at(point: Row) -> str:
    share = (
        "under 1%"
        if point["share"] < 0.01
        else "over 99%"
        if point["share"] > 0.99
        else f"{point['share']:.0%}"
    )
    return f"{share} of the time in {point['year']:.0f}"


def _written(name: str) -> pl.Expr:
    in_years = pl.col(name).round().cast(pl.Int64, strict=False).cast(pl.String)
    return (
        pl.when(pl.col("parameter").is_in(["midpoint", "duration"]))
        .then(in_years)
        .otherwise(pl.col(name).round_sig_figs(3).cast(pl.String))
    )
