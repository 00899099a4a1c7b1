"""A sample that has been begun outlasts edits, and its shares stay those of a random sample."""

import shutil

import numpy as np
import polars as pl
import pytest

from semchange_assets.analysis import Lineage
from semchange_assets.coding.marking import list_hits, save_mark
from semchange_assets.coding.method import code_sample
from semchange_assets.coding.method.corrections import PASSAGE, follow_hits
from semchange_assets.coding.review import write_review
from semchange_assets.coding.wording import state_code
from semchange_assets.explorer.workspace import Workspace
from semchange_assets.inference.shares import shares_with_intervals
from semchange_assets.registry import load_project
from semchange_assets_tests.coding.test_coding import CODES, run, save, sheet_of
from semchange_assets_tests.small_project import add_text, build, edit_settings, rows, tale, write_project

SHARES = "select value, sum(hits) from code_shares where code = 'reading' group by 1 order by 1"
CODED = [("intensifier", 24), ("literal", 12)]
RECORD = "to_death.review.sample.parquet"


@pytest.fixture(scope="module")
def uncoded(tmp_path_factory):
    root = write_project(tmp_path_factory.mktemp("uncoded"))
    edit_settings(root, "replicates = 30", f"{CODES}replicates = 30")
    edit_settings(root, "workers = 1", "workers = 1\nseed = 5")
    write_review(load_project(root), "to_death", run)
    return root


@pytest.fixture
def root(uncoded, tmp_path):
    return shutil.copytree(uncoded, tmp_path / "copy")


def reading(hit):
    return "literal" if hit["year"] < 1750 else "intensifier"


def code_in_workbook(root, chosen=lambda row: row["sample_order"]):
    sheet = sheet_of(path := root / "to_death.review.xlsx")
    path.unlink()
    whole = [row | {"sample_order": row["sample_order"] and int(row["sample_order"])} for row in sheet]
    save(path.with_suffix(".csv"), [row | {"reading": reading(row) if chosen(row) else ""} for row in whole])


def code_in_explorer(root):
    """Whatever of the sample is not coded yet. Says how many that was."""
    lineage, asked = Workspace(load_project(root)).lineage(), {"study": "to_death"}
    count = 0
    while to_do := [hit for hit in list_hits(lineage, asked)["hits"] if not hit["marks"]]:
        for hit in to_do:
            save_mark(lineage, asked | {"id": hit["id"], "column": "reading", "value": reading(hit)})
        count += len(to_do)
    return count


def shares(root):
    build(root, "to_death/code_shares")
    return rows(root, SHARES)


def warnings(root):
    return " ".join(said for (said,) in rows(root, "select message from notes where stage like '%shares'"))


def move_texts(root):
    (root / "texts").rename(root / "tales")
    (root / "texts").mkdir()
    shutil.move(root / "tales", root / "texts")


def retag(root):
    (root / "spellings.csv").write_text("form,norm\nknife,blade\n")
    edit_settings(root, "[vectors]", '[tagger]\nspellings = "spellings.csv"\n[vectors]')


def setting(old, new):
    return lambda root: edit_settings(root, old, new)


EDITS = {
    "the corpus renamed": setting("corpora.tales", "corpora.stories"),
    "another seed": setting("seed = 5", "seed = 6"),
    "the texts moved": move_texts,
    "a longer match": setting('phrase = "to death"', """query = '@[pos="VERB"] "the" [] "to" "death"'"""),
    "a shorter match": setting("""query = '@[pos="VERB"] "the" [] "to" "death"'""", 'phrase = "death"'),
    "a smaller sample": setting("code_sample = 12", "code_sample = 3"),
    "a larger sample": setting("code_sample = 3", "code_sample = 15"),
    "wider bins": setting("width = 50", "width = 100"),
    "narrower bins": setting(
        "start = 1700\nend = 1899\nwidth = 100", "edges = [1700, 1712, 1762, 1812, 1900]"
    ),
    "retagging": retag,
    "data deleted": lambda root: shutil.rmtree(root / "data"),
    "a new workbook": lambda root: write_review(load_project(root), "to_death", run),
}


@pytest.mark.slow
def test_coded_hits_stay_in_the_shares_through_every_edit(root):
    code_in_workbook(root)
    assert shares(root) == CODED
    for name, edit in EDITS.items():
        edit(root)
        assert (name, shares(root), warnings(root)) == (name, CODED, "")


@pytest.mark.slow
def test_new_texts_add_to_the_sample_and_are_named_until_it_is_coded(root):
    assert code_in_explorer(root) == 36
    for number in range(3):
        add_text(root, f"new-{number}.txt", 1720, f"Author {'FGH'[number]}", tale(1710, number))
    assert shares(root) == CODED
    (test,) = pl.DataFrame(rows(root, "select code_tests from code_tests"), orient="row").to_series()
    assert "This leaves out 18 hit(s) that came later" in state_code(test)
    assert "leave out 18 hit(s)" in warnings(root)

    assert 0 < (added := code_in_explorer(root)) <= 12
    assert (shares(root), warnings(root)) == ([CODED[0], ("literal", 12 + added)], "")
    assert rows(root, "select waiting from code_tests") == [(0,)]


@pytest.mark.slow
@pytest.mark.parametrize("code", [code_in_workbook, code_in_explorer])
def test_marks_without_a_record_keep_their_sample(root, code):
    """As an earlier release left them, and with edits before the next run."""
    code(root)
    shares(root)
    (root / RECORD).unlink()
    for name in ("the corpus renamed", "another seed"):
        EDITS[name](root)
    if code is code_in_workbook:
        shutil.rmtree(root / "data")
    else:
        (root / "former.review.csv").touch()  # which has the marks read again, as a new release does
    assert shares(root) == CODED
    lineage = Lineage(load_project(root))
    assert {
        each.state for step, each in lineage.plan().items() if step.stage == "to_death/reading_shares"
    } == {"fresh"}
    move_texts(root)
    assert shares(root) == CODED


@pytest.mark.parametrize(
    ("places", "counted", "said"),
    [
        (range(1, 16), 15, ""),
        (range(1, 7), 0, "They are coded in order"),
        (range(19, 37), 0, "too many before them in the sample"),
    ],
)
def test_hits_coded_in_order_are_never_called_a_selection(root, places, counted, said):
    code_in_workbook(root, lambda row: row["sample_order"] in places)
    assert sum(hits for _, hits in shares(root)) == counted
    assert said in warnings(root)
    assert "outside the random sample" not in warnings(root)


def hits_of(names, bin="b"):
    hits = pl.DataFrame({"attestation_id": [f"h{name}" for name in names], "bin": bin, "status": "kept"})
    return hits.with_columns(**dict.fromkeys(PASSAGE, pl.lit(None, pl.String)))


def counted(ordered, values):
    value = pl.col("attestation_id").replace_strict(values, default=None, return_dtype=pl.String)
    return code_sample.weighted(code_sample.coded_sample(ordered.with_columns(value=value)))


@pytest.mark.parametrize(
    ("turns", "count"),
    [
        ([1, 17, 30], 0),
        ([*range(1, 13), 33], 12),
        ([1, 2, *range(4, 21)], 19),
        (range(1, 10), 0),
        (range(5, 41), 36),
    ],
)
def test_only_hits_coded_in_their_random_order_count(turns, count):
    ordered = code_sample.first_draw(hits_of(range(40)), {}, 1, 50).with_columns(bin=pl.lit("b"))
    values = {ordered["attestation_id"][turn - 1]: "x" for turn in turns}
    assert counted(ordered.reverse(), values)["counts"].sum() == count


def test_hits_picked_by_eye_stay_out_however_many():
    hits, rng = (
        pl.concat(hits_of(range(at * 100, at * 100 + 100), str(at)) for at in range(12)),
        np.random.default_rng(1),
    )
    ordered = code_sample.with_lots(hits, code_sample.first_draw(hits, {}, 1, 50), 1)
    for share in (0.02, 0.2, 0.5):
        values = {name: "x" for name in hits["attestation_id"] if rng.random() < share}
        assert counted(ordered, values)["counts"].sum() == 0


def test_merged_bins_weigh_each_hit_by_how_many_it_stands_for():
    hits = pl.concat([hits_of(range(20), "early"), hits_of(range(20, 200), "late")])
    drawn = code_sample.first_draw(hits, {}, 1, 10)
    values = dict(drawn.drop_nulls("offered").select("attestation_id", "bins").rows())
    merged = counted(code_sample.with_lots(hits.with_columns(bin=pl.lit("all")), drawn, 2), values)
    assert merged.filter("counts").group_by("bins", "weight").len().sort("bins").rows() == [
        ("early", 2, 10),
        ("late", 18, 10),
    ]
    sample = merged.filter("counts").with_columns(author_id="attestation_id")
    found = shares_with_intervals(sample, "value", ["bin"])
    assert (list(found["hits"]), list(found["share"])) == ([10, 10], pytest.approx([20 / 200, 180 / 200]))


def test_a_sample_that_new_texts_have_joined_estimates_the_whole():
    """A sixth of the hits are new, and only those have the value."""
    old, new, estimates = hits_of(range(250)), hits_of(range(250, 300)), []
    for seed in range(40):
        drawn = code_sample.first_draw(old, {}, seed, 30)
        coded = drawn.drop_nulls("offered")["attestation_id"]
        offered = code_sample.offer(code_sample.with_lots(pl.concat([old, new]), drawn, seed), coded, 30)
        shown = offered.drop_nulls("sample_order").sort("sample_order")["attestation_id"]
        assert list(shown[:30]) == list(coded)
        sample = counted(offered, {name: str(name in new["attestation_id"]) for name in shown}).filter(
            "counts"
        )
        assert (len(sample), sample["weight"].n_unique()) == (len(shown), 1)
        estimates.append((sample["value"] == "True").mean())
    assert np.mean(estimates) == pytest.approx(1 / 6, abs=0.03)


WORDS = "It was not until the spring that we fully understood what had been lost, and fully meant to mend it"


def use(name, first, last, **more):
    words = WORDS.split()
    parts = (" ".join(part) for part in (words[:first], words[first:last], words[last:]))
    return {"attestation_id": name, "year": 1800, **dict(zip(PASSAGE[3:], parts, strict=True)), **more}


@pytest.mark.parametrize(
    ("then", "now", "is_followed"),
    [
        ((8, 9), (8, 10), True),
        ((8, 9), (6, 9), True),
        ((6, 12), (8, 9), True),
        ((7, 9), (8, 10), True),
        ((8, 9), (9, 10), False),
        ((8, 9), (15, 16), False),
    ],
)
def test_a_mark_follows_a_match_that_grows_or_shrinks(then, now, is_followed):
    hits = [use("new", *now), use("another", *now, author="Author B"), use("last", 18, 19)]
    assert follow_hits([use("old", *then)], hits) == ({"old": "new"} if is_followed else {})


def test_no_mark_is_given_to_a_hit_that_two_could_claim():
    assert follow_hits([use("one", 8, 9), use("other", 8, 9)], [use("new", 8, 10)]) == {}
