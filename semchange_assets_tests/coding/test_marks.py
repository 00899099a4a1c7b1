"""A mark survives every kind of review file, and can be changed in any."""

import pytest

from semchange_assets.coding.coders import print_agreement
from semchange_assets.coding.marking import list_hits, save_mark
from semchange_assets.coding.review import write_review
from semchange_assets.coding.review_sheet import read_review, review_files
from semchange_assets.explorer.workspace import Workspace
from semchange_assets.project.errors import SettingsError
from semchange_assets.registry import load_project
from semchange_assets_tests.coding.test_coding import run, save, sheet_of
from semchange_assets_tests.small_project import build, rows

VALUES = ["n/a", "lit.", "lit", "NA", "none", "-", "?", "1", "01", "TRUE", "=x", "#N/A", "...", "nan", "x²"]
LOWER = [value.lower() for value in VALUES]


@pytest.fixture
def root(tmp_path):
    (tmp_path / "vectors.txt").write_text("stab 1 0\n")
    (tmp_path / "semchange.toml").write_text(
        'workers = 1\n[bins]\nedges = [1700, 1800]\n[vectors]\nfile = "vectors.txt"\n[constructions.s]\n'
        f'hits = "hits.csv"\ncollocate = "VERB"\ncodes = {{ reading = {VALUES}, kind = {VALUES} }}\n',
        encoding="utf-8",
    )
    lines = (f"{1700 + at},Clerk {at} was stabbed,to death,there,stab\n" for at in range(len(VALUES)))
    (tmp_path / "hits.csv").write_text("year,left,match,right,collocate\n" + "".join(lines))
    build(tmp_path, "attestations")
    return tmp_path


def listed(root):
    return list_hits(Workspace(load_project(root)).lineage(), {"study": "s"})["hits"]


def mark(root, hit, column, value):
    asked = {"study": "s", "id": hit["id"], "column": column, "value": value}
    return save_mark(Workspace(load_project(root)).lineage(), asked)


def workbook(root):
    write_review(load_project(root), "s", run)
    return sheet_of(root / "s.review.xlsx")


def test_any_allowed_value_survives_the_explorer_the_workbook_and_csv(root):
    expected = [{"reading": value, "kind": value} for value in LOWER]
    for hit, value in zip(listed(root), VALUES, strict=True):
        mark(root, hit, "reading", value)
        mark(root, hit, "kind", value)
    assert [hit["marks"] for hit in listed(root)] == expected
    sheet = workbook(root)
    assert [hit["marks"] for hit in listed(root)] == expected
    (root / "s.review.xlsx").unlink()
    save(root / "s.review.csv", [row | {"kind": value} for row, value in zip(sheet, VALUES, strict=True)])
    build(root, "code_shares")
    assert set(rows(root, "select code, value, hits from code_shares")) == {
        (code, value, 1) for code in ("reading", "kind") for value in LOWER
    }


@pytest.mark.parametrize(
    ("cells", "allowed", "value"),
    [
        (",,1", ["01", "02"], "01"),
        (",,WAHR", ["true", "false"], "true"),
        (",,Lit", ["lit.", "fig."], "lit."),
        (",,NA", ["literal"], None),
        ("NA,NA,NA", ["na"], None),
        ("NA,NA,na", ["na"], "na"),
    ],
)
def test_a_value_is_known_as_a_spreadsheet_or_r_saves_it(tmp_path, cells, allowed, value):
    (path := tmp_path / "s.review.csv").write_text(
        f"attestation_id,corrected_collocate,exclude,reading\nh1,{cells}"
    )
    assert read_review([path], {"reading": allowed}).get("h1", {}).get("reading") == value


def test_a_value_that_cannot_be_saved_erases_nothing(root):
    hit = listed(root)[0]
    mark(root, hit, "kind", "lit")
    mark(root, hit, "corrected_collocate", "vex")
    for column, value in (("kind", "NULL"), ("corrected_collocate", "N/A"), ("corrected_collocate", "Nan")):
        with pytest.raises(SettingsError):
            mark(root, hit, column, value)
    assert listed(root)[0]["marks"] == {"kind": "lit", "corrected_collocate": "vex"}


def test_the_latest_mark_holds_wherever_it_was_made(root):
    sheet, hit = workbook(root), listed(root)[0]
    (root / "s.review.xlsx").unlink()

    def type_in(**marks):
        sheet[0] |= marks
        save(root / "s.review.csv", sheet)

    type_in(reading="lit", kind="lit", exclude="x", collocate="vex")
    for column, value in (
        ("reading", "?"),
        ("exclude", ""),
        ("corrected_collocate", "tire"),
        ("note", "first"),
    ):
        mark(root, hit, column, value)
    assert listed(root)[0]["marks"] == {
        "reading": "?",
        "kind": "lit",
        "corrected_collocate": "tire",
        "note": "first",
    }
    type_in(reading="none", note="second")
    latest = {"reading": "none", "kind": "lit", "corrected_collocate": "tire", "note": "second"}
    assert listed(root)[0]["marks"] == latest
    assert list(workbook(root)[0]) == list(sheet[0])
    assert listed(root)[0]["marks"] == latest
    assert rows(root, "select reading, collocate, status from attestations where corrected") == [
        ("none", "tire", "kept")
    ]


def test_a_concordances_own_codes_show_and_can_be_changed(root):
    (root / "hits.csv").write_text(
        "year,left,match,right,collocate,Kind,reading\n1701,He was,to death,,stab,Lit,?\n"
    )
    build(root, "attestations")
    (hit,) = listed(root)
    assert hit["marks"] == {"kind": "lit", "reading": "?"}
    assert mark(root, hit, "kind", "none") == {"kind": "none", "reading": "?"}


def test_a_note_too_long_for_a_cell_is_kept_whole(root):
    note = "A word 😀. " * 20_000 + "x" * 40_000
    mark(root, listed(root)[0], "note", note + "\ud83d")
    workbook(root)
    workbook(root)
    assert [row["note"] for row in read_review(review_files(root, "s")).values()] == [note + "?"]


def test_coders_are_compared_on_exclusions_and_collocates(root, capsys):
    sheet, files = [row | {"reading": "lit"} for row in workbook(root)[:6]], [root / "a.csv", root / "b.csv"]
    save(files[0], [*sheet[:5], sheet[5] | {"reading": ""}])
    changes = [
        {"exclude": "x", "reading": ""},
        {"collocate": "vex"},
        {"corrected_collocate": "stab"},
        {},
        {},
        {"exclude": "x"},
    ]
    save(files[1], [row | change for row, change in zip(sheet, changes, strict=True)])
    print_agreement(load_project(root), "s", files)
    said = capsys.readouterr().out.split("3 disagreement(s)")[1]
    assert [row["attestation_id"] in said for row in sheet] == [True, True, False, False, False, True]
