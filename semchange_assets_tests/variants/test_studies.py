"""Variants from settings to tables: by queries, and from a coded concordance."""

import json

import polars as pl
import pytest

from semchange_assets.analyses.variants import fit_variants
from semchange_assets.cli.findings import print_findings
from semchange_assets.project.errors import SettingsError
from semchange_assets.registry import load_project
from semchange_assets_tests.small_project import build, edit_settings, rows
from semchange_assets_tests.variants.simulation import coarsened, simulate

BINS = "workers = 1\n[bins]\nstart = 1600\nend = 1799\nwidth = 50\n"
HITS = simulate(4, authors=24, sizes=0.5, verse=-1.5)


@pytest.fixture
def coded(tmp_path):
    """As a researcher keeps it: their own headings, a title, uneven capitals, and lines that repeat."""
    table = HITS.select(
        Writer="author_id",
        written="year",
        lhs=pl.lit("one two three four five six seven eight nine ten and he"),
        word=pl.col("variant").replace({"new": "has", "old": "hath"}),
        rhs=pl.lit("it"),
        Type=pl.when(pl.int_range(pl.len()) % 9 == 0)
        .then(pl.col("variant").str.to_uppercase() + ".")
        .otherwise("variant"),
        form="by 0",
    )
    (tmp_path / "hits.csv").write_text("My data\n\n" + table.write_csv(separator=";"))
    study = (
        'hits = "hits.csv"\nvariant = "type"\npredictors = "form"\ncolumns = '
        '{ match = "word", year = "written" }'
    )
    (tmp_path / "semchange.toml").write_text(f"{BINS}[variants.has]\n{study}\n")
    return tmp_path


def test_a_coded_concordance_comes_in_whole_and_needs_no_corpus(coded, capsys):
    build(coded)
    assert dict(rows(coded, "select variant, sum(hits) from variant_shares group by all")) == dict(
        HITS["variant"].value_counts().rows()
    )
    assert rows(
        coded,
        "select upper < -0.5 from variant_summaries where variant = 'new' and parameter like 'form: verse%'",
    ) == [(True,)]
    verse = HITS.filter(pl.col("by 0") == "verse", variant="new")
    assert rows(coded, "select hits from variant_groups where value = 'verse' and variant = 'new'") == [
        (len(verse),)
    ]
    assert rows(coded, "from notes") == []
    print_findings(load_project(coded))
    assert "“new” gains on “old”" in capsys.readouterr().out
    methods = rows(coded, "select file from report where file like '%curve%.pdf'")
    assert methods == [("figures/has-curve-1.pdf",)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"form"', '"from"', "no column from. Did you mean form"),
        ('"written"', '"writen"', "no column writen"),
        ('"type"', '"written"', "variants need 2 to 12"),
        ('variant = "type"', "", "needs the column that codes the variant"),
    ],
)
def test_a_column_that_cannot_serve_is_named(coded, old, new, message):
    edit_settings(coded, old, new)
    with pytest.raises(SettingsError, match=message):
        build(coded, "variant_hits")


def test_uncoded_and_misspelt_rows_are_told_of(coded):
    with (coded / "hits.csv").open("a") as file:
        file.write("Z;1700;he;has;it;;prose\nZ;1700;he;has;it;new;verses\nZ;1850;he;has;it;new;prose\n")
    build(coded, "variant_hits")
    said = " ".join(message for (message,) in rows(coded, "select message from notes where kind = 'warning'"))
    for part in ("have nothing in type", "“verses”. Did you mean “verse”?", "1 rows lie outside the bins"):
        assert part in said


def test_queries_give_the_same_hits_and_may_not_overlap(tmp_path):
    with (tmp_path / "texts.jsonl").open("w") as file:
        for author, year, variants in HITS.group_by("author_id", "year").agg("variant").rows():
            text = " ".join("He has it." if each == "new" else "He hath it." for each in variants)
            print(
                json.dumps({"id": f"{author} {year}", "year": year, "author": author, "text": text}),
                file=file,
            )
    queries = """queries = { hath = '[form="hath"%c]', has = '[form="has"%c]', had = "had" }"""
    (tmp_path / "semchange.toml").write_text(
        f"{BINS}[cleaning]\ndrop_duplicates = false\ndrop_foreign = false\n[corpora.all]\npath = "
        f'"texts.jsonl"\n[variants.has]\n{queries}\n'
    )
    build(tmp_path, "has/figures")
    assert rows(tmp_path, "select variant, shape, direction, hits from variant_shapes") == [
        ("hath", "s_curve", "down", (HITS["variant"] == "old").sum()),
        ("has", "s_curve", "up", (HITS["variant"] == "new").sum()),
        ("had", "too_little_data", None, 0),
    ]
    assert rows(tmp_path, "from notes where message like 'The variant had has no hit%'")
    edit_settings(tmp_path, """'[form="has"%c]'""", '"has"')  # which is also the modern spelling of hath
    with pytest.raises(SettingsError, match="has and hath find the same words"):
        build(tmp_path, "variant_hits")


def test_a_published_table_of_codes_and_ranges_gives_the_curve_of_its_numbers(tmp_path, capsys):
    hits = coarsened(HITS.gather_every(14), 10).with_columns(size=pl.int_range(pl.len()) * 37 % 3000)
    written = [f"{size:,}" for size in hits["size"]]
    table = hits.select(
        "variant",
        speaker="author_id",
        date=pl.format("{}-{}", "year", "last_year"),
        size=pl.Series(["?", "lost", *written[2:]]),
        born=pl.col("year") - 30,
    )
    table.write_csv(tmp_path / "hits.csv")
    study = 'hits = "hits.csv"\nvariant = "variant"\npredictors = ["size"]'
    (tmp_path / "semchange.toml").write_text(f"{BINS}[variants.has]\n{study}\n")
    build(tmp_path, "variant_summaries")
    clean = hits.with_columns(
        author=pl.col("author_id").str.to_titlecase(), size=hits["size"].scatter([0, 1], None)
    )
    expected = fit_variants(clean, predictors=["size"]).summaries
    found = rows(tmp_path, "select mean from variant_summaries")
    assert [mean for (mean,) in found] == pytest.approx(list(expected["mean"]))
    assert rows(tmp_path, "from notes where message like '%1 cell(s) hold no number%“lost”%'")
    edit_settings(tmp_path, '["size"]', '["born"]')
    build(tmp_path, "variant_summaries", "variant_shares")
    print_findings(load_project(tmp_path))
    said = " ".join(capsys.readouterr().out.split())
    assert "The effect of born cannot well be told from that of the year" in said
    assert "no rise or fall" not in said
