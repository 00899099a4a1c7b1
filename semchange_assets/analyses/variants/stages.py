"""A study of variants: its hits, their shares, and the curves."""

from collections.abc import Iterator

import polars as pl

from semchange_assets.analyses.variants.settings import VariantSettings
from semchange_assets.analyses.variants.tables import (
    VariantAuthors,
    VariantCurves,
    VariantGroups,
    VariantHits,
    VariantShapes,
    VariantShares,
    VariantSummaries,
)
from semchange_assets.analysis import Project
from semchange_assets.corpus.codes import slips
from semchange_assets.corpus.numbers import read_numbers
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage, file_source
from semchange_assets.foundation.concordances import CAUTIONS, SOURCE, codes_of, import_concordance
from semchange_assets.foundation.stored_index import open_indexes
from semchange_assets.foundation.study_settings import SCOPE, in_scope
from semchange_assets.foundation.tables.codes import HitCodes
from semchange_assets.foundation.tables.corpus import Documents
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tagger_choice import TAGGER, tagger_source
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.project.errors import SettingsError
from semchange_assets.search.meaning import understand
from semchange_assets.search.query import is_query

MOST_VARIANTS, MOST_GROUPS = 12, 30


def stages(project: Project, name: str, study: VariantSettings) -> Iterator[Stage]:
    place = f"[variants.{name}]"
    study.check_search(
        project, place, [each for own in study.queries.values() for each in own if is_query(each)]
    )
    if study.hits:
        yield Stage(
            makes=(VariantHits, HitCodes),
            build=_import,
            version="2",
            settings={
                "bins": project.bin_labels,
                **study.model_dump(include={*SCOPE, "columns", "year_in_name", "variant", "predictors"}),
            },
            sources={SOURCE: file_source(project.locate(study.hits), f"Correct `hits` under {place}.")},
            cautions={**CAUTIONS, "all_rows_coded": "Every row has a variant, and none looks misspelt."},
        )
    else:
        yield Stage(
            makes=(VariantHits,),
            reads=(Documents, TokenIndex),
            build=_search,
            version="2",
            settings={"queries": [*study.queries.items()], **study.model_dump(include=SCOPE)},
            sources=tagger_source(project),
            cautions={"all_variants_found": "Every variant has hits."},
        )
    reads = (VariantHits, HitCodes) if study.hits else (VariantHits,)
    named = {"variant": study.variant, "variants": [*study.queries]}
    yield Stage(makes=(VariantShares, VariantGroups), reads=reads, build=_count, settings=named)
    yield Stage(
        makes=(VariantSummaries, VariantShapes, VariantCurves, VariantAuthors),
        reads=reads,
        build=_fit,
        version="2",
        settings={
            "seed": project.settings.seed,
            **named,
            **study.model_dump(include={"predictors", "allow_for_genre"}),
        },
        cautions={
            "chains_settled": "R-hat is at most 1.01, and every effective sample size at least 400.",
            "predictors_differ_from_year": "No predictor all but repeats the year.",
        },
    )


def _search(build: Build) -> None:
    from semchange_assets.search.matching import find_matches

    named = [(name, written) for name, own in build.settings.queries for written in own]
    sought = [understand(build.sources[TAGGER], written) for _, written in named]
    for remark in dict.fromkeys(remark for each in sought for remark in each.remarks):
        build.note(remark)
    texts = build.scan(Documents).filter(in_scope(build.settings), status="kept", studied=True).collect()
    described, found = (
        texts.select("doc_id", "bin", "year", "last_year", "author", "title", "genre", "corpus"),
        [],
    )
    for index in open_indexes(build.scan).values():
        places = []
        for name, _ in build.settings.queries:
            matches = find_matches(
                index, [each.pattern for (own, _), each in zip(named, sought, strict=True) if own == name]
            )
            place, core = index.locate(matches.start, matches.end - 1), index.locate(matches.core)
            places.append(place.with_columns(variant=pl.lit(name), core_start=core["char_start"]))
        found.append(pl.concat(places).join(described, on="doc_id"))
    hits = pl.concat([VariantHits.frame(), *found], how="diagonal_relaxed").sort(
        "year", "doc_id", "position", "variant"
    )
    _refuse_overlaps(hits, str(build.stage.study))
    for name, written in build.settings.queries:
        if name not in hits["variant"]:
            build.caution(
                "all_variants_found",
                f"The variant {name} has no hit. Try {written[0]} with `semchange kwic`.",
            )
    build.write(VariantHits, hits)


def _refuse_overlaps(hits: pl.DataFrame, study: str) -> None:
    """Two variants that begin, or end, at one word are one use counted twice."""
    for edge in ("core_start", "char_end") if len(hits) else ():
        if len(twice := hits.filter(pl.len().over("doc_id", "passage", edge) > 1)):
            raise SettingsError(
                f"[variants.{study}] The queries of {' and '.join(twice['variant'][:2])} find the same "
                f"words, {len(twice) // 2:,} time(s), first in {twice['doc_id'][0]}. Narrow them until "
                "none does: "
                '[form="hath"%c] finds that printed form alone, and [word!="not"] any other word.'
            )


def _import(build: Build) -> None:
    study = build.settings
    rows = import_concordance(build, [study.variant, *study.predictors]).hits
    hits = VariantHits.frame(
        [row | {"variant": row["codes"].get(study.variant)} for row in rows if row["status"] != "set_aside"]
    ).filter(in_scope(study))
    if (count := hits["variant"].drop_nulls().n_unique()) > MOST_VARIANTS or count < 2:
        raise SettingsError(
            f"[variants.{build.stage.study}] The column {study.variant} has {count} different value(s), and "
            f"variants need 2 to {MOST_VARIANTS}. Correct `variant`, or the column."
        )
    if uncoded := hits["variant"].null_count():
        build.caution(
            "all_rows_coded",
            f"{uncoded:,} of {len(hits):,} rows have nothing in {study.variant}, or a mark such as NA or ?, "
            "and are left out. The result holds only if the coded rows are a random sample.",
        )
    codes = codes_of(rows)
    for name in (study.variant, *study.predictors):
        _tell_of_slips(build, name, codes.filter(code=name)["value"])
    build.write(VariantHits, hits.drop_nulls("variant"))
    build.write(HitCodes, codes)


def _tell_of_slips(build: Build, name: str, cells: pl.Series) -> None:
    numbers, ambiguous = read_numbers(cells)
    if ambiguous:
        build.note(f"In {name}, “{ambiguous}” is read as {numbers[ambiguous]:.10g}, and the others likewise.")
    if not numbers:
        for slip in slips(name, cells):
            build.caution("all_rows_coded", slip)
    elif others := [f"“{cell}”" for cell in cells if cell not in numbers]:
        build.caution(
            "all_rows_coded",
            f"In {name}, {len(others):,} cell(s) hold no number, and count as empty: "
            f"{', '.join(sorted(set(others))[:10])}.",
        )


def _hits(build: Build) -> pl.DataFrame:
    return (
        build.scan(VariantHits)
        .select("attestation_id", "variant", "bin", "year", "last_year", "genre", AUTHOR_ID)
        .collect()
    )


def _codes(build: Build) -> pl.DataFrame:
    return build.read(HitCodes) if HitCodes in build.inputs else HitCodes.frame()


def _count(build: Build) -> None:
    from semchange_assets.inference.shares import shares_with_intervals

    hits, codes = (
        _hits(build),
        _codes(build).filter(~pl.col("code").is_in([build.settings.variant or "", "genre"])),
    )
    by_genre = hits.select("variant", "author_id", code=pl.lit("genre"), value="genre").drop_nulls()
    groups = pl.concat([by_genre, hits.join(codes, on="attestation_id").select(by_genre.columns)])
    groups = groups.filter(pl.col("value").n_unique().over("code").is_between(2, MOST_GROUPS))
    build.write(VariantShares, shares_with_intervals(hits, "variant", ["bin"]))
    build.write(VariantGroups, shares_with_intervals(groups, "variant", ["code", "value"]))


def _fit(build: Build) -> None:
    from semchange_assets.analyses.variants.method.curves import follow_variants, is_unsettled
    from semchange_assets.analyses.variants.wording import confounding

    study, hits, codes = build.settings, _hits(build), _codes(build)
    names = list(study.predictors)
    for number, name in enumerate(names):
        own = codes.filter(code=name).select("attestation_id", pl.col("value").alias(f"by {number}"))
        hits = hits.join(own, on="attestation_id", how="left")
    if study.allow_for_genre and "genre" not in map(str.casefold, names):
        hits, names = hits.rename({"genre": f"by {len(names)}"}), [*names, "genre"]
    courses = follow_variants(
        hits, study.variants or hits["variant"].unique().sort().to_list(), names, study.seed
    )
    build.write(
        VariantShapes, VariantShapes.frame([own.verdict | {"variant": name} for name, own in courses.items()])
    )
    for table, part in (
        (VariantSummaries, "summaries"),
        (VariantCurves, "curves"),
        (VariantAuthors, "authors"),
    ):
        parts = ((name, getattr(course, part)) for name, course in courses.items())
        if found := [rows.with_columns(variant=pl.lit(name)) for name, rows in parts if rows is not None]:
            build.write(table, pl.concat(found))
    for confounded in {course.verdict.get("confounded") for course in courses.values()} - {None}:
        build.caution("predictors_differ_from_year", confounding(str(confounded)))
    for name, course in courses.items():
        if course.summaries is not None and len(course.summaries.filter(is_unsettled())):
            build.caution(
                "chains_settled",
                f"The chains for {name} did not settle, so its intervals are rough."
                + " Use fewer predictors." * bool(study.predictors),
            )
