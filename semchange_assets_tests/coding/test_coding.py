"""Coded hits: the sample, the workbook's columns, a concordance's own, and two coders."""

import csv
import zipfile

import numpy as np
import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics import cohen_kappa_score

from semchange_assets import open_project
from semchange_assets.analyses.constructions import agreement, coded_hits
from semchange_assets.coding.coders import print_agreement
from semchange_assets.coding.method.shares import shares_differ
from semchange_assets.coding.review import write_coders_sheet, write_review
from semchange_assets.registry import load_project
from semchange_assets_tests.small_project import build, edit_settings, rows

CODES = 'codes = { reading = ["literal", "intensifier"], Victim = ["human", "none"] }\ncode_sample = 12\n'


def test_the_test_of_shares_counts_authors():
    rng = np.random.default_rng(1)

    def p_value(rise):
        bins = np.arange(40) // 10
        has = rng.random((40, 20)) < rng.beta(1 + rise * bins, 2)[:, None]
        sample = pl.DataFrame(
            {
                "bin": bins.repeat(20).astype(str),
                "author_id": np.arange(40).repeat(20),
                "genre": "tale",
                "value": has.ravel(),
            }
        )
        return shares_differ(sample, 199, 1)["p_value"]

    assert sum(p_value(0) <= 0.05 for _ in range(40)) <= 4
    assert p_value(2) <= 0.01


@pytest.mark.parametrize(
    ("follows", "mixed", "expected"),
    [("genre", 5, "fails"), ("time", 5, "holds"), ("time", 10**6, "untestable")],
)
def test_shares_that_follow_genre_are_told_from_those_that_follow_time(follows, mixed, expected):
    authors = np.arange(1, 81)
    is_late = authors > 40
    is_tale = is_late ^ (authors % mixed == 0)
    has = is_tale if follows == "genre" else is_late
    sample = pl.DataFrame(
        {
            "bin": is_late.astype(int).astype(str),
            "author_id": authors,
            "genre": np.where(is_tale, "tale", "sermon"),
            "value": has,
        }
    )
    found = shares_differ(sample, 199, 1)
    assert (found["p_value"], found["within_genre"]) == (0.005, expected)


def test_kappa_equals_scikit_learns():
    rng = np.random.default_rng(2)
    one = rng.integers(3, size=200)
    other = np.where(rng.random(200) < 0.7, one, rng.integers(4, size=200))
    found = agreement([*one, None], [*other, 1])
    assert (found.hits, found.agreed) == (200, (one == other).mean())
    assert found.kappa == pytest.approx(cohen_kappa_score(one, other))
    resampled = [cohen_kappa_score(one[drawn], other[drawn]) for drawn in rng.integers(200, size=(300, 200))]
    assert (found.lower, found.upper) == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.03)
    assert agreement("aab", "aab").lower < 0.5


def sheet_of(path):
    header, *cells = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    return [dict(zip(header, row, strict=True)) for row in cells]


def save(path, sheet):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(sheet[0]))
        writer.writeheader()
        writer.writerows(sheet)


def run(project, tables):
    build(project.root, *tables)


def test_the_workbook_offers_a_sample_and_warns_of_slips(built_copy):
    root, path = built_copy, built_copy / "to_death.review.xlsx"
    edit_settings(root, "replicates = 30", f"{CODES}replicates = 30")
    write_review(load_project(root), "to_death", run)
    assert zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").count(b'<dataValidation type="list"') == 2
    sheet = sheet_of(path)
    assert [row["sample_order"] for row in sheet[:37]] == [*range(1, 37), ""]
    for row in sheet[:36]:
        row |= {"reading": "Intensifier" if row["year"] > 1750 else "literal", "Victim": "None"}
    sheet[35]["reading"], sheet[-1]["reading"] = "intensifer", "literal"
    save(root / "to_death.review.csv", sheet)
    build(root, "code_shares")
    assert rows(root, "select hits, share, lower < 0.6 from reading_shares where reading = 'intensifier' order by bin") == [
        (0, 0, True), (12, 1, True), (11, 1, True)
    ]  # fmt: skip
    assert rows(root, "select code, coded, hits, verdict from code_tests order by 1") == [
        ("Victim", 36, 36, "too_little_data"), ("reading", 36, 35, "beyond_chance")
    ]  # fmt: skip
    said = " ".join(message for (message,) in rows(root, "select message from notes"))
    assert "“intensifer”, which is not among literal, intensifier. Did you mean “intensifier”?" in said
    assert "1 of the 36 hits with a value in reading are in no share" in said
    assert coded_hits(open_project(root), "to_death")["Victim"].value_counts().to_dict() == {"none": 36}
    write_review(load_project(root), "to_death", run)
    assert [row["Victim"] for row in sheet_of(path)[:36]] == ["none"] * 36
    build(root, "to_death/figures")
    assert rows(root, "from figures where file = 'figures/to_death-readings.svg'")


def test_two_coders_are_compared(built_copy, capsys):
    edit_settings(built_copy, "replicates = 30", f"{CODES}replicates = 30")
    project, files = load_project(built_copy), []
    for coder, literal in (("one", 18), ("other", 20)):
        write_coders_sheet(project, "to_death", coder, run)
        sheet = sheet_of(built_copy / f"to_death.{coder}.review.xlsx")
        files.append(built_copy / f"{coder}.csv")
        save(
            files[-1],
            [row | {"reading": "literal" if at < literal else "intensifier"} for at, row in enumerate(sheet)],
        )
    capsys.readouterr()
    print_agreement(project, "to_death", files)
    said = capsys.readouterr().out
    assert said.splitlines()[2].split()[:5] == ["reading", "36", "0", "94%", "0.89"]
    assert [row["attestation_id"] in said for row in sheet[17:21]] == [False, True, True, False]
    build(built_copy, "corrections")
    assert rows(built_copy, "from notes where stage like '%corrections'") == []


@pytest.mark.parametrize(
    ("collocate", "found"), [("match", ["death"] * 4), ("VERB", ["stab", "stab", "find", None])]
)
def test_coded_rows_of_a_concordance_are_never_set_aside(tmp_path, collocate, found):
    (tmp_path / "vectors.txt").write_text("stab 1 0\n")
    (tmp_path / "semchange.toml").write_text(
        'workers = 1\n[bins]\nedges = [1700, 1800]\n[vectors]\nfile = "vectors.txt"\n[constructions.own]\n'
        f'hits = "hits.csv"\ncollocate = "{collocate}"\ncolumns = {{ left = "Vorher", match = "Treffer" }}\n'
    )
    twice = "In the morning of that long and bitter day he was stabbed;to death;by the men of the town"
    (tmp_path / "hits.csv").write_text(
        f"Jahr;year;Vorher;Treffer;rhs;status\n1;1701;{twice};gentry\n2;1702;{twice};clergy\n3;1703;He found the way;to death;;gentry\n4;1704;A cry;to death;;clergy\n"
    )
    build(tmp_path, "code_shares", "collexemes", "construction_frequencies", "collocate_samples")
    assert rows(tmp_path, "select hits, types from construction_frequencies") == [
        (4, len(set(filter(None, found))))
    ]
    assert rows(tmp_path, "select collocate, status from attestations order by year") == [
        (each, "kept") for each in found
    ]
    assert rows(tmp_path, "select value, hits from code_shares where code = 'status' order by 1") == [
        ("clergy", 2),
        ("gentry", 2),
    ]
    assert len(rows(tmp_path, "from notes where message like '%1 coded rows are kept with a doubtful%'")) == (
        collocate == "VERB"
    )
