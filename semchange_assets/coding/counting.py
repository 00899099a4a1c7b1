"""What is counted from the researcher's own categories."""

import polars as pl

from semchange_assets.analysis import Project
from semchange_assets.coding.correcting import decisions, followed_hits
from semchange_assets.coding.hit_tables import Attestations, Corrections, EarlierHits, UnmatchedCorrections
from semchange_assets.coding.method import code_sample
from semchange_assets.coding.method.corrections import BY_HAND, PASSAGE
from semchange_assets.coding.review_sheet import allowed_value, is_coded
from semchange_assets.coding.sample_file import (
    read_sample,
    recover_sample,
    sample_path,
    write_sample,
)
from semchange_assets.coding.settings import CodedSettings
from semchange_assets.coding.tables import (
    CodeShares,
    CodeTests,
    ImportedCodes,
    ReadingShares,
    WorkbookCodes,
)
from semchange_assets.corpus.codes import slips
from semchange_assets.engine.build import Build
from semchange_assets.engine.file_hashes import FileHashes
from semchange_assets.engine.stage import Source, Stage
from semchange_assets.foundation.tables.codes import HitCodes
from semchange_assets.inference.authors import AUTHOR_ID
from semchange_assets.inference.significance import ALPHA, holm
from semchange_assets.inference.verdicts import judge
from semchange_assets.project.hashing import hash_value

MOST_NAMED, MOST_VALUES = 10, 12
SAMPLE = "the sample to code"


def stage(project: Project, name: str, study: CodedSettings) -> Stage:
    def observe(hashes: FileHashes) -> Source:
        """A sample matters once it has a code. Draw 0 is what this stage itself recorded."""
        sheet = decisions(project.root, name, study.codes, hashes)
        is_begun = any(is_coded(row, study.codes) for row in sheet.values())
        drawn = read_sample(sample_path(project.root, name)) if is_begun else code_sample.NONE_DRAWN
        own = drawn.filter(pl.col("draw") > 0).drop(PASSAGE).write_csv()
        return Source(hash_value(own), project)

    return Stage(
        makes=(ReadingShares, UnmatchedCorrections, HitCodes, CodeShares, CodeTests),
        reads=(Attestations, Corrections, WorkbookCodes, *[ImportedCodes] * bool(study.hits)),
        build=_count,
        version="5",
        settings={
            "seed": project.settings.seed,
            **study.model_dump(include={"codes", "code_sample", "permutations"}),
        },
        sources={SAMPLE: observe},
        follows_its_inputs=True,  # a run that applies corrections also says which it could not
        cautions={
            "corrections_match": "Every correction in the review workbook matches a hit.",
            "codes_are_allowed": "Every code is among the allowed values, and none looks misspelt.",
            "codes_are_a_sample": "Every coded hit belongs to the random sample.",
            "sample_is_up_to_date": "The coded sample stands for all hits, those of new texts too.",
        },
    )


def _count(build: Build) -> None:
    hits = (
        build.scan(Attestations)
        .select(
            "attestation_id", "bin", "status", "reason", "collocate", "reading", "genre", *PASSAGE, AUTHOR_ID
        )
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
    for name, allowed in build.settings.codes.items():
        meant = {
            each: allowed_value(each, allowed) or each for each in codes.filter(code=name)["value"].unique()
        }
        codes = codes.with_columns(
            value=pl.when(code=name).then(pl.col("value").replace(meant)).otherwise("value")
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


def _drawn(build: Build, hits: pl.DataFrame, is_begun: bool) -> pl.DataFrame:
    """The sample's record. Codes that have none get it now, before an edit can part them from their hits."""
    project, study, own = build.sources[SAMPLE], str(build.stage.study), build.settings
    if len(drawn := read_sample(path := sample_path(project.root, study))):
        return drawn
    earlier = build.scan_kept(EarlierHits, Corrections).collect()
    drawn = recover_sample(project, study, earlier if len(earlier) else hits, own.seed, own.code_sample)
    drawn = drawn.with_columns(draw=pl.lit(0, pl.Int32))
    if is_begun:
        write_sample(path, drawn)
    return drawn


def _tell_of_the_sample(build: Build, name: str, rows: pl.DataFrame) -> None:
    left_out, is_offered = rows.drop_nulls("value").filter(~pl.col("counts")), pl.col("offered").is_not_null()
    review = f"`semchange review {build.stage.study}` or the explorer's Review"
    for which, why in (
        (
            pl.col("in_order"),
            f"as yet. They are coded in order, and count from {code_sample.FEWEST_CODED} in a bin: go on",
        ),
        (
            ~pl.col("in_order") & is_offered,
            "since too many before them in the sample have no allowed value. Code those, in the order of "
            "`sample_order`; give a hard case a value such as unclear",
        ),
        (
            ~pl.col("in_order") & ~is_offered,
            f"since they lie outside the random sample, which {review} offers first",
        ),
    ):
        if count := len(left_out.filter(which)):
            coded = f"the {rows['value'].count():,} hits with a value in {name}"
            build.caution("codes_are_a_sample", f"{count:,} of {coded} are in no share, {why}.")
    if waiting := rows["waits"].sum():
        build.caution(
            "sample_is_up_to_date",
            f"The shares of {name} leave out {waiting:,} hit(s) that came after its sample was drawn. "
            f"Code their part of the sample, which {review} adds at its end.",
        )


def _share_out(build: Build, hits: pl.DataFrame, codes: pl.DataFrame) -> None:
    from semchange_assets.coding.method.shares import shares_differ
    from semchange_assets.inference.shares import shares_with_intervals

    if codes.is_empty():
        return
    study, samples, tests = build.settings, [], []
    asked = codes.filter(pl.col("code").is_in(["reading", *study.codes]))
    drawn = _drawn(build, hits, is_begun=not asked.is_empty())
    by_rule = hits.filter(pl.col("reason") != BY_HAND, status="set_aside")
    if lost := len(by_rule.join(asked, on="attestation_id", how="semi")):
        build.note(
            f"{lost:,} coded hit(s) are in no share, since a rule sets them aside. Giving one a "
            "corrected collocate brings it back."
        )
    ordered = code_sample.with_lots(hits, code_sample.renamed(drawn, hits), study.seed)
    for name in codes["code"].unique().sort():
        own, allowed = codes.filter(code=name), study.codes.get(name, ())
        is_asked = name == "reading" or name in study.codes
        if not (is_asked or 2 <= own["value"].n_unique() <= MOST_VALUES):
            continue
        for slip in slips(name, own["value"], allowed):
            build.caution("codes_are_allowed", slip + " They count as not coded." * bool(allowed))
        own = own.filter(pl.col("value").is_in(list(allowed))) if allowed else own
        rows = ordered.join(own, on="attestation_id", how="left")
        rows = code_sample.weighted(code_sample.coded_sample(rows))
        samples.append(sample := rows.filter("counts"))
        if coded := rows["value"].count():
            tests.append(
                {"code": name, "coded": coded, "hits": len(sample), "waiting": rows["waits"].sum()}
                | shares_differ(sample, study.permutations, study.seed)
            )
        _tell_of_the_sample(build, name, rows)
    tested = [each for each in tests if "p_value" in each]
    for each, p in zip(tested, holm([each["p_value"] for each in tested]), strict=True):
        verdict = judge(p <= ALPHA, fails_within_genre=each["within_genre"] == "fails")
        each |= {"p_adjusted": float(p), "verdict": verdict}
    build.write(CodeTests, CodeTests.frame([{"verdict": judge(None)} | each for each in tests]))
    if any(map(len, samples)):
        shares = shares_with_intervals(pl.concat(samples), "value", ["bin"], ["code"])
        build.write(CodeShares, shares)
        build.write(ReadingShares, shares.filter(code="reading").rename({"value": "reading"}))
