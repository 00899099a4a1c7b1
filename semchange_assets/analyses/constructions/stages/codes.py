"""What is counted from the researcher's own categories."""

import polars as pl

from semchange_assets.analyses.constructions.method.corrections import PASSAGE
from semchange_assets.analyses.constructions.settings import StudySettings
from semchange_assets.analyses.constructions.stages.review import followed_hits
from semchange_assets.analyses.constructions.tables.codes import (
    CodeShares,
    CodeTests,
    ImportedCodes,
    ReadingShares,
    WorkbookCodes,
)
from semchange_assets.analyses.constructions.tables.hits import (
    Attestations,
    Corrections,
    UnmatchedCorrections,
)
from semchange_assets.corpus.codes import slips
from semchange_assets.engine.build import Build
from semchange_assets.engine.stage import Stage
from semchange_assets.foundation.tables.codes import HitCodes
from semchange_assets.inference.blocks import VOICE
from semchange_assets.inference.significance import ALPHA, holm

MOST_NAMED, MOST_VALUES = 10, 12


def stage(study: StudySettings, seed: int) -> Stage:
    return Stage(
        makes=(ReadingShares, UnmatchedCorrections, HitCodes, CodeShares, CodeTests),
        reads=(Attestations, Corrections, WorkbookCodes, *[ImportedCodes] * bool(study.hits)),
        build=_count,
        version="4",
        settings={"seed": seed, **study.model_dump(include={"codes", "permutations"})},
        follows_its_inputs=True,  # a run that applies corrections also says which it could not
        cautions={
            "corrections_match": "Every correction in the review workbook matches a hit.",
            "codes_are_allowed": "Every code is among the allowed values, and none looks misspelt.",
            "codes_are_a_sample": "Every coded hit belongs to the random sample.",
        },
    )


def _count(build: Build) -> None:
    hits = (
        build.scan(Attestations)
        .select("attestation_id", "bin", "status", "reason", "collocate", "reading", "genre", *PASSAGE, VOICE)
        .collect()
    )
    followed = followed_hits(build, hits)
    _tell_of_unmatched(build, build.read(Corrections).filter(~pl.col("attestation_id").is_in(list(followed))))
    typed = build.read(WorkbookCodes).with_columns(
        pl.col("attestation_id").replace_strict(followed, default=None, return_dtype=pl.String)
    )
    imported = build.read(ImportedCodes) if ImportedCodes in build.inputs else ImportedCodes.frame()
    declared = {name.casefold(): name for name in build.settings.codes}
    named = pl.col("code").str.to_lowercase().replace_strict(declared, default=None, return_dtype=pl.String)
    imported = imported.with_columns(
        code=pl.coalesce(named, "code"),
        value=pl.when(named.is_null()).then("value").otherwise(pl.col("value").str.to_lowercase()),
    )
    readings = hits.select("attestation_id", code=pl.lit("reading"), value="reading").drop_nulls()
    codes = (
        pl.concat(each.select(readings.columns) for each in (typed, readings, imported))
        .unique(["attestation_id", "code"], keep="first", maintain_order=True)
        .join(hits, on="attestation_id", how="semi", maintain_order="left")
    )
    build.write(HitCodes, codes)
    _share_out(build, hits, codes)


def _tell_of_unmatched(build: Build, unmatched: pl.DataFrame) -> None:
    if len(unmatched):
        named = ", ".join(unmatched["attestation_id"][:MOST_NAMED])
        build.caution(
            "corrections_match",
            f"{len(unmatched):,} correction(s) no longer match a hit, and are not applied: {named}"
            f"{' and more' if len(unmatched) > MOST_NAMED else ''}. `semchange review {build.stage.study}` "
            "lists them first.",
        )
    build.write(UnmatchedCorrections, unmatched)


def _share_out(build: Build, hits: pl.DataFrame, codes: pl.DataFrame) -> None:
    from semchange_assets.analyses.constructions.method.coding import (
        coded_sample,
        in_random_order,
        shares_differ,
    )
    from semchange_assets.inference.shares import shares_with_intervals

    if codes.is_empty():
        return
    study, samples, tests = build.settings, [], []
    ordered = in_random_order(hits, study.seed)
    for name in codes["code"].unique().sort():
        own, allowed = codes.filter(code=name), study.codes.get(name, ())
        is_asked = name == "reading" or name in study.codes
        if not (is_asked or 2 <= own["value"].n_unique() <= MOST_VALUES):
            continue
        for slip in slips(name, own["value"], allowed):
            build.caution("codes_are_allowed", slip + " They count as not coded." * bool(allowed))
        own = own.filter(pl.col("value").is_in(list(allowed))) if allowed else own
        rows = ordered.join(own, on="attestation_id", how="left")
        samples.append(sample := coded_sample(rows))
        if coded := rows["value"].count():
            tests.append(
                {"code": name, "coded": coded, "hits": len(sample)}
                | shares_differ(sample, study.permutations, study.seed)
            )
        if coded > len(sample):
            build.caution(
                "codes_are_a_sample",
                f"{coded - len(sample):,} of the {coded:,} hits with a value in {name} are in no share, "
                "since they are no random sample. In the workbook, code the hits in the order of the column "
                "`sample_order`.",
            )
    tested = [each for each in tests if "p_value" in each]
    for each, p in zip(tested, holm([each["p_value"] for each in tested]), strict=True):
        differs = "genre" if each["within_genre"] == "fails" else "beyond_chance"
        each |= {"p_adjusted": float(p), "verdict": differs if p <= ALPHA else "no_evidence"}
    build.write(CodeTests, CodeTests.frame([{"verdict": "too_little_data"} | each for each in tests]))
    if any(map(len, samples)):
        shares = shares_with_intervals(pl.concat(samples), "value", ["bin"], ["code"])
        build.write(CodeShares, shares)
        build.write(ReadingShares, shares.filter(code="reading").rename({"value": "reading"}))
