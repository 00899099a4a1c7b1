"""Coded tables as they are published, and as R, pandas and spreadsheets save them."""

from collections import Counter

import pytest

from semchange_assets.corpus.concordance import read_concordance
from semchange_assets.corpus.gold_change import read_dwug
from semchange_assets.corpus.numbers import read_numbers
from semchange_assets.project.bins import bins_from_edges
from semchange_assets.project.errors import SettingsError
from semchange_assets_tests.corpus.test_documents import documents, make
from semchange_assets_tests.small_project import build, rows

KWIC = ("left_context", "match", "right_context")


@pytest.fixture
def read(tmp_path):
    def read(table, coded=("form",), **columns):
        (tmp_path / "hits.csv").write_text(table, encoding="utf-8")
        bins = bins_from_edges([1700, 1800])
        return read_concordance(tmp_path / "hits.csv", "a", bins, False, columns, coded)

    return read


def fields(concordance, *names):
    return [tuple(hit[name] for name in names) for hit in concordance.hits]


@pytest.mark.parametrize(
    ("heading", "cells", "columns", "line"),
    [
        ("det", "the", {}, ("", "", "")),
        ("context", "formal", {}, ("", "", "")),
        ("Sentence", "He hath it.", {}, ("", "He hath it.", "")),
        ("Sentence", "He hath it.", {"match": "sentence"}, ("", "He hath it.", "")),
        ("Beleg", "He hath it.", {"sentence": "beleg"}, ("", "He hath it.", "")),
        ("example", "Hatha hath it.", {"match": "form"}, ("Hatha", "hath", "it.")),
        ("left,match,right", "she said,,it rained", {}, ("she said", "", "it rained")),
        (
            "left,match,right",
            "<l>m<i>n of,hath,a mill in <hi>Kent",
            {},
            ("m<i>n of", "hath", "a mill in Kent"),
        ),
        ("left,match,right", 'd="it">he</hi>,hath,it <hi rend="i', {}, ("he", "hath", "it")),
    ],
)
def test_a_variant_needs_no_context_and_no_match(read, heading, cells, columns, line):
    assert fields(read(f"year,{heading},form\n1702,{cells},hath\n", **columns), *KWIC) == [line]


def test_a_table_of_totals_is_not_silently_taken_for_hits(read):
    table = "year,form,Count\n1702,has,40\n1702,hath,3"
    assert "each row is taken as one" in " ".join(read(table).doubts)
    assert not read(table, ("form", "count")).doubts


def test_a_construction_needs_both_contexts_or_a_sentence(read):
    assert fields(read("year,node,sentence\n1702,death,Bored to death here.", ()), *KWIC) == [
        ("Bored to", "death", "here.")
    ]
    with pytest.raises(SettingsError, match="no header row with 'left' and 'match' and 'right'"):
        read("year,left,node,behind\n1702,Bored to,death,here.", ())


@pytest.mark.parametrize(
    ("written", "values", "doubt"),
    [
        ("daß daß dass das", "daß daß dass das", ""),
        ("iſt ist ist", "iſt ist ist", ""),
        ("has has Has. ＨＡＳ hath", "has has has has hath", ""),
        ("W W w w w t", "W W w w w t", "“W” is kept apart from “w”"),
        ("God God god god", "God God god god", "kept apart"),
        ("Y Y y y y N N n n n", "y y y y y n n n n n", "“N” is counted as “n”"),
        ("Sie Sie sie sie sie ihr", "sie sie sie sie sie ihr", "“Sie” is counted as “sie”"),
        ("has hath NaN <NA> ? / ?? NA", "has hath", ""),
        ("that - none nan 0", "that - none nan 0", ""),
        ("/ : ?", "/ : ?", ""),
    ],
)
def test_variants_are_merged_only_by_slips_of_typing(read, written, values, doubt):
    found = read("year,form\n" + "\n".join(f"{1700 + at},{each}" for at, each in enumerate(written.split())))
    assert [value for hit in found.hits for value in hit["codes"].values()] == values.split()
    assert doubt in " ".join(found.doubts) if doubt else not found.doubts


@pytest.mark.parametrize("separator", "\t, ")
@pytest.mark.parametrize("table", ['"year"|"sentence"|"form"\n"7"|1702|"He \\"hath\\" it."|"hath"\n'])
def test_row_names_are_no_column(read, table, separator):
    assert fields(read(table.replace("|", separator)), "year", "match") == [(1702, 'He "hath" it.')]


def test_an_unquoted_separator_in_every_row_is_no_row_name(read):
    assert fields(read("year,form\n1,1702,hath\n2,1703,has\n"), "year") == [(1702,), (1703,)]
    with pytest.raises(SettingsError, match="put quotes round"):
        read("id,author,year,form\n1,Lark, Ann,1702,hath\n2,Moss, Ben,1703,has\n")


def test_headings_give_speakers_decades_and_centuries(read):
    assert fields(read("Decade,Speaker,form\n1700,Ann Lark,has"), "year", "last_year", "author") == [
        (1700, 1709, "Ann Lark")
    ]
    assert fields(read("century,form\n18,has"), "year", "last_year") == [(1700, 1799)]


def test_a_second_date_is_told_of_until_one_is_named(read):
    table = "textDate,pubDate,birthYear,form\n1702,1747,1670,has\n1707,1707,1670,has\n"
    ((doubt, count),) = read(table).doubts.items()
    assert count == 1
    assert all(part in doubt for part in ("from pubDate", "textDate", "columns"))
    named = read(table, year="textDate")
    assert (fields(named, "year"), named.doubts) == ([(1702,), (1707,)], {})


def test_a_corpus_keeps_its_ranges_and_tells_of_second_dates(tmp_path):
    files = {
        "texts/a.csv": "year,written,text\n1700-1749,1690,One text.",
        "texts/b.jsonl": '{"year": 1750, "composed": 1690, "text": "Another."}',
        "texts/c.txt": "A third.",
        "list.csv": "file,year,origDate\nc.txt,1760s,1690",
    }
    found = documents(tmp_path, files, 'metadata = "list.csv"', "year, last_year")
    assert found == [(1700, 1749), (1750, 1750), (1760, 1769)]
    ((said,),) = rows(tmp_path, "select message from notes where kind = 'warning'")
    assert all(f"{name} gives another" in said for name in ("written", "composed", "origDate"))


@pytest.mark.parametrize(
    ("cells", "numbers", "ambiguous"),
    [
        (["1,145", "987"], [1145, 987], "1,145"),
        (["1.145", "987"], [1145, 987], "1.145"),
        (["1.145,5", "650,5"], [1145.5, 650.5], None),
        (["1,145.5", "1'000", "1\u202f000"], [1145.5, 1000, 1000], None),
        (["1,145", "0,5"], [1.145, 0.5], None),
        (["1.145", "0.693", "−2e-3", ".5", "5 %"], [1.145, 0.693, -0.002, 0.5, 5], None),
        (["12a", "inf", "nan", "1,14,5"], [None] * 4, None),
    ],
)
def test_a_column_has_one_decimal_mark(cells, numbers, ambiguous):
    found = read_numbers([*cells, *map(str, range(20, 40))])
    assert ([found.values.get(cell) for cell in cells], found.ambiguous) == (numbers, ambiguous)


def test_three_decimals_throughout_are_no_thousands_and_few_numbers_are_categories():
    assert read_numbers(f"{whole}.125" for whole in range(1, 20)).values["1.125"] == 1.125
    assert not read_numbers("123451234").values


def test_a_dwug_may_end_its_files_in_tsv(tmp_path):
    uses = "grouping\tidentifier\tcontext\tindexes_target_token\n1\ta\tA mill.\t2:6\n2\tb\tA mill.\t2:6"
    files = {
        "stats/opt/stats_groupings.tsv": "lemma\tgrouping\tchange_graded\nmill\t1_2\t0.2",
        "data/mill/uses.tsv": uses,
        "clusters/opt/mill.tsv": "identifier\tcluster\na\t0\nb\t1",
    }
    (word,) = read_dwug(make(tmp_path, files))
    assert (word.word, word.change, word.usages["sense"].to_list()) == ("mill", 0.2, ["0", "1"])


def test_a_language_that_no_identifier_knows_is_not_dropped_as_foreign(tmp_path):
    text = "Þa com se cyning to þære byrig and he geseah þæt þa menn wæron swiðe blide on heora husum. " * 3
    build(
        make(tmp_path, {"texts/a.csv": f"year,text\n1600,{text}"}, top='language = "ang"'), "cleaned_corpus"
    )
    assert rows(tmp_path, "select text from cleaned_corpus") == [(text.strip(),)]


def test_an_allowed_value_is_no_empty_cell(tmp_path):
    rows = "".join(f"a,b{at},c,1750,{cell},{cell}\n" for at, cell in enumerate(["n/a", "?", "yes", "no"]))
    (path := tmp_path / "hits.csv").write_text(f"left,match,right,year,Kind,other\n{rows}")
    hits = read_concordance(path, "a", bins_from_edges([1700, 1800]), allowed={"kind": ["n/a", "?"]}).hits
    assert Counter(name for hit in hits for name in hit["codes"]) == {"Kind": 4, "other": 2}
