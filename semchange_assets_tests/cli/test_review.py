"""The researcher's corrections, exports, and studies of a concordance alone."""

import csv
import os
import shutil
import subprocess
import zipfile

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from semchange_assets.cli.export import export_table
from semchange_assets.cli.running import run_project
from semchange_assets.coding.review import write_review
from semchange_assets.project.errors import SemchangeError
from semchange_assets.registry import load_project
from semchange_assets.vectors.space import from_table, load_vectors
from semchange_assets_tests.small_project import (
    add_text,
    build,
    edit_settings,
    publications,
    rebuilt,
    rows,
    semchange,
    tale,
)

HITS = "select attestation_id, collocate, status, reading from attestations where study = 'to_death'"
ALONE = """\
workers = 1
[bins]
start = 1700
end = 1899
width = 50
[vectors]
file = "vectors.bin"
[constructions.to_death]
collocate = "VERB"
draws = 25
replicates = 30
posterior_draws = 200
"""


def workbook(root):
    write_review(load_project(root), "to_death", run_project)
    header, *cells = (
        CalamineWorkbook.from_path(root / "to_death.review.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    return [dict(zip(header, row, strict=True)) for row in cells]


def save(path, sheet, separator=","):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(sheet[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(sheet)


def correct(root):
    """Marks four hits, and gives the sheet with what should change."""
    sheet = [{"My column": "", **row} for row in sorted(workbook(root), key=lambda row: row["year"])]
    was = [row["collocate"] for row in sheet]
    sheet[0]["corrected_collocate"] = " Tease"
    sheet[1]["exclude"] = "X"
    sheet[2] |= {"reading": "Literal", "My column": "=mine"}
    sheet[3]["collocate"] = "amuse"
    sheet[4]["exclude"] = "no"
    changes = [
        ("tease", "kept", None),
        (was[1], "set_aside", None),
        (was[2], "kept", "literal"),
        ("amuse", "kept", None),
    ]
    return sheet, {(row["attestation_id"], *change) for row, change in zip(sheet, changes, strict=False)}


@pytest.mark.slow
def test_corrections_change_exactly_their_hits_and_outlast_everything(built_copy):
    root, before, was = built_copy, publications(built_copy), set(rows(built_copy, HITS))
    sheet, changes = correct(root)
    save(root / "to_death.review.csv", sorted(sheet, key=lambda row: row["attestation_id"]), ";")
    build(root, "to_death/bootstrap_cluster_stats", "reading_shares")
    assert set(rows(root, HITS)) - was == changes
    assert {stage.split("/")[0] for stage, _ in rebuilt(root, before)} == {"to_death"}
    assert {bin for stage, bin in rebuilt(root, before) if "bootstrap" in stage} == {"1700-1749"}
    assert rows(root, "from reading_shares") == []  # one hit is no sample

    again = workbook(root)
    assert [row["My column"] for row in again if row["My column"]] == ["=mine"]
    assert len(list(root.glob("earlier reviews/*/to_death.review.*"))) == 2
    add_text(root, "new.txt", 1700, "Author F", tale(1710, "new"))
    (root / "spellings.csv").write_text("form,norm\nknife,blade\n")
    edit_settings(root, "width = 50", 'width = 25\n[tagger]\nspellings = "spellings.csv"')
    build(root, "reading_shares")
    assert changes <= set(rows(root, HITS))

    (root / "texts" / "1710-0.txt").write_text("Nothing of the kind is left in this text.")
    build(root, "reading_shares")
    assert len(rows(root, "from unmatched_corrections")) == 4
    assert rows(root, "from notes where message like '4 correction(s) no longer match%'")
    assert [row["status"] for row in workbook(root)[:5]] == ["no longer a hit"] * 4 + ["kept"]
    (root / "texts" / "1710-0.txt").write_text(tale(1710, "1710Author A"))
    build(root, "reading_shares")
    assert changes <= set(rows(root, HITS))


@pytest.mark.slow
def test_a_workbook_saved_by_libreoffice(built_copy, tmp_path):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("LibreOffice is not on PATH")
    was = set(rows(built_copy, HITS))
    sheet, changes = correct(built_copy)
    pl.DataFrame(sheet).write_excel(tmp_path / "to_death.review.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        built_copy,
        tmp_path / "to_death.review.xlsx",
    ]
    subprocess.run(["soffice", profile, *convert], check=True, capture_output=True)
    build(built_copy, "attestations")
    assert set(rows(built_copy, HITS)) - was == changes


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("h1,,maybe", "exclude is 'maybe'"),
        ("h1,stab,\nh1,burn,", "'stab' in row 2 .* and 'burn' in row 3"),
        (",stab,", "no attestation_id in row 2"),
        ("h1,?,", "is no word"),
    ],
)
def test_an_unclear_correction_is_named_and_its_file_left_alone(project, lines, message):
    path = project / "to_death.review.csv"
    path.write_text(text := f"attestation_id,corrected_collocate,exclude\n{lines}")
    with pytest.raises(SemchangeError, match=message):
        write_review(load_project(project), "to_death", run_project)
    assert path.read_text() == text


@pytest.mark.slow
def test_text_stays_text_in_every_spreadsheet(project, tmp_path):
    add_text(project, "new.txt", 1710, "Author F", "=1+1 they stabbed him to death <b>now</b>.")
    (project / "texts.csv").write_text((project / "texts.csv").read_text().replace("Tale new.txt", "=2+2"))
    assert [row["title"] for row in workbook(project) if row["left_context"].startswith("=1+1")] == ["=2+2"]
    for name in ("hits.xlsx", "hits.csv", "hits.parquet"):
        export_table(load_project(project), "to_death/attestations", tmp_path / name, force=False)
    for path in (tmp_path / "hits.xlsx", project / "to_death.review.xlsx"):
        assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert "'=2+2" in pl.read_csv(tmp_path / "hits.csv")["title"]
    assert "=2+2" in pl.read_parquet(tmp_path / "hits.parquet")["title"]


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_exported_vectors_are_exact(built, tmp_path, name):
    export_table(load_project(built), "embeddings", tmp_path / name, force=False)
    own = from_table(
        pl.DataFrame(rows(built, "select word, vector from embeddings"), ["word", "vector"], orient="row")
    )
    read = load_vectors(tmp_path / name)
    assert read.index_to_key == own.index_to_key
    assert (read.vectors == own.vectors).all()
    with pytest.raises(SemchangeError, match="already there"):
        export_table(load_project(built), "embeddings", tmp_path / name, force=False)


def alone(built, root, settings):
    (root / "semchange.toml").write_text(ALONE + settings)
    export_table(load_project(built), "embeddings", root / "vectors.bin", force=True)


@pytest.mark.slow
def test_exported_hits_give_the_same_verdicts_with_no_corpus(built, tmp_path):
    alone(built, tmp_path, 'hits = "hits.xlsx"\nquote = false')
    semchange(built, "export", "attestations", tmp_path / "hits.xlsx")
    semchange(tmp_path, "run")
    tests = "select measure, verdict, p_value, effect from change_tests where study = 'to_death'"
    for own, original in zip(rows(tmp_path, tests), rows(built, tests), strict=True):
        if own[0] not in ("overall", "meaning", "frequency"):  # which need the texts
            assert own[:2] == original[:2]
            assert own[0] == "sentiment" or own == original  # the anchors are not checked against a corpus
    assert rows(tmp_path, tests)[0][:2] == ("overall", "beyond_chance")
    assert rows(tmp_path, "select distinct hits_per_million from construction_frequencies") == [(None,)]
    page = (tmp_path / "data" / "report" / "index.html").read_text(encoding="utf-8")
    assert "Author A" in page
    assert "They stabbed" not in page


def test_a_bare_concordance_gets_collocates_blocks_and_rates(built, tmp_path):
    alone(built, tmp_path, 'hits = "hits.csv"\nphrase = "to death"\nbin_words = { "1700-1749" = 500000 }')
    lines = [
        "Exported hits", "", "ID;Date;Source;Left context;KWIC;Right context",
        "1;3 May 1701;a;He was stabbed;to death;by them.",
        "2;1702;;She was;bored to deathe;there",
        "3;1702;;It is the way;to death;",
        "4;1990;b;They froze;to death;.",
    ]  # fmt: skip
    (tmp_path / "hits.csv").write_text("\n".join(lines))
    build(tmp_path, "attestations")
    assert rows(tmp_path, "select year, doc_id, collocate, status from attestations order by position") == [
        (1701, "a", "stab", "kept"),
        (1702, "unknown source, 1702", "bore", "kept"),
        (1702, "unknown source, 1702", None, "set_aside"),
    ]
    assert rows(tmp_path, "select words from searched_words order by bin") == [(500_000,), *[(None,)] * 3]
    (tmp_path / "hits.csv").write_text("\n".join([*lines, "5;n.d.;c;Starved;to death;"]))
    with pytest.raises(SemchangeError, match="row 8: its date"):
        build(tmp_path, "attestations")
