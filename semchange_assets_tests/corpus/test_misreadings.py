"""Files that fit a wrong reading as easily as the right one."""

import datetime
import json

import pytest

from semchange_assets.corpus.concordance import read_concordance
from semchange_assets.project.bins import bins_from_edges
from semchange_assets.project.errors import SemchangeError
from semchange_assets.tagging.known_words import is_common_word
from semchange_assets_tests.corpus.samples import read, tei, tokens_of
from semchange_assets_tests.corpus.test_bad_files import zipped
from semchange_assets_tests.corpus.test_documents import documents, make, texts
from semchange_assets_tests.corpus.test_readers import as_workbook
from semchange_assets_tests.small_project import build, rows

GEESE = [
    ("The", "the", "DT"),
    ("geese", "goose", "NNS"),
    ("were", "be", "VBD"),
    ("fed", "feed", "VVN"),
    (".", ".", "SENT"),
]
LEMMAS = ["the", "goose", "be", "feed", "."]


def columns(layout):
    return "".join(
        layout.format(n=n, word=word, low=word.lower(), lemma=lemma, tag=tag).replace(" ", "\t") + "\n"
        for n, (word, lemma, tag) in enumerate(GEESE, start=1)
    )


@pytest.mark.parametrize(
    ("name", "content", "lemmas"),
    [
        ("a.txt", columns("{word} {tag} {lemma}"), LEMMAS),
        ("a.txt", columns("{word} {lemma} {tag}"), LEMMAS),
        ("a.tsv", "Lemma\tPOS\tToken\n" + columns("{lemma} {tag} {word}"), LEMMAS),
        ("a.vrt", columns("{n} {word} {low} {lemma} {tag}"), LEMMAS),
        ("a.vrt", "<!-- #vrt positional-attributes: ref lemma/ word pos -->\n" + columns("{n} |{lemma}| {word} {tag}"), LEMMAS),
        ("a.vrt", columns("{word} {tag} {low}"), [None] * 5),
        ("a.vrt", columns("{word} {tag} {low}").replace("\tgeese", "\tgooses"), [None] * 5),
        ("a.vrt", columns("{word} {tag} {lemma}").replace("goose", "<unknown>").replace("feed", "NA"), ["the", None, "be", None, "."]),
        ("a.conllup", "# global.columns = FORM XPOS LEMMA\n" + columns("{word} {tag} {lemma}"), LEMMAS),
    ],
)  # fmt: skip
def test_each_column_is_what_it_is(name, content, lemmas):
    (text,) = read(name, content)
    assert text.passages == ["The geese were fed."]
    assert [lemma for _, lemma, _ in tokens_of(text)] == lemmas
    assert [pos for _, _, pos in tokens_of(text)] == ["DET", "NOUN", "AUX", "VERB", "PUNCT"]


def conllu(word, comments):
    return f"{comments}\n1\t{word}\t_\tX\t_\t_\t0\troot\t_\t_\n\n"


TEN_COLUMNS = (
    "\t".join(["id", *"abcdefg", "date", "text"])
    + "\n1\tx\tx\tX\tx\tx\t0\tx\t1702\tOne\n2\tx\tx\tX\tx\tx\t0\tx\t1803\tTwo\n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"year": [1702, 1803], "text": ["One", "Two"]})),
        ("a.json", json.dumps({"text": {"a": "One", "b": "Two"}, "year": {"b": 1803, "a": 1702}}, indent=1)),
        ("a.txt", json.dumps([{"year": 1702, "text": "One"}, {"year": 1803, "text": "Two"}])),
        ("a.txt", "Year;Text\n1702;One\n1803;Two"),
        ("a.tsv", TEN_COLUMNS),
        ("a.conllu", conllu("One", "# date = 1702") + conllu("Two", "# date = 1803")),
        ("a.vrt", '<corpus date="2020">\n<letter year="1702">\nOne\n</letter>\n<letter year=1803>\nTwo\n</letter>\n</corpus>'),
        ("a.vrt", '<doc year="1900">\n<text date="1702">\nOne\n</text>\n<text text_year="1803">\nTwo\n</text>\n</doc>'),
        ("a.vrt", '<text>\n<s date="1702">\n<date when="1066">\nOne\n</date>\n</s>\n<s date="1803">\nTwo\n</s>\n</text>'),
        ("a.xml", tei('<div><docDate when="1702"/><p>One</p></div><div><interp type="date" value="1803"/><p>Two</p></div>')),
        ("a.txt", "<id>1</id><year>1702</year><text>One</text>\n<id>2</id><year>1803</year><text>Two</text>"),
    ],
)  # fmt: skip
def test_a_file_of_several_dates_gives_several_texts(name, content):
    assert [(text.date, text.passages) for text in read(name, content)] == [
        ("1702", ["One"]),
        ("1803", ["Two"]),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", tei('<dateline><date when="1702"/></dateline><p>One</p><dateline><date when="1803"/></dateline>')),
        ("a.txt", '<letter date="1702">One and all.</letter> <letter date="1803">Two or so.</letter>'),
    ],
)  # fmt: skip
def test_dates_that_cannot_be_parted_are_named(tmp_path, name, content):
    documents(tmp_path, {f"texts/{name}": content, "t.csv": "file,year\na,1850"}, 'metadata = "t.csv"')
    ((warning,),) = rows(tmp_path, "select message from notes where kind = 'warning'")
    assert f"{name}: its parts are dated 1702 to 1803" in warning


def test_one_row_does_not_flatten_a_files_years(tmp_path):
    files = texts(("a", 1702, "One."), ("b", 1803, "Two.")) | {
        "t.csv": "file,year,genre\nall.jsonl,1900,play"
    }
    assert documents(tmp_path, files, 'metadata = "t.csv"', "year, genre") == [(1702, "play"), (1803, "play")]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.htm", "<p>Words.", "web page"),
        ("a.txt", "( (S (NP (PRP He)) (VP (VBD left)) (. .)))", "parse trees"),
        ("a.sgm", "<TEI.2><P>Words.</TEI.2>", "SGML"),
        ("a.xml", '<!DOCTYPE ETS SYSTEM "e.dtd"><ETS><TEXT><P>Words.</TEXT></ETS>', "SGML"),
        ("a.xml", "<PcGts><Page/></PcGts>", "PAGE XML"),
        ("a.odt", zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": ""}), "office document"),
        ("a.txt", "85\t1\t9\n85\t2\t14\n85\t3\t9\n", "database edition"),
        ("a.txt", "@@85\nHe_PPHS1 left_VVD the_AT room_NN1 at_II once_RR ._.", "coha or word_tag; say which with `format`"),
        ("a.xml", f"<TEI>\n<text>\n{columns('{word} {tag} {lemma}')}</text>\n</TEI>", "tei or vertical"),
        ("a.tsv", "year\ttoken\tlemma\n1702\tOne\tone\n1803\tTwo\ttwo", "a token to a row"),
        ("a.json", '{"year": [1702, 1803], "text": "One"}', "several dates"),
        ("a.json", '{"year": 1702, "text": [{"word": "One"}]}', "objects"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 else "",
)  # fmt: skip
def test_a_refusal_names_the_cause(name, content, reason):
    (text,) = read(name, content)
    assert reason in text.problem


@pytest.mark.parametrize("words", [["He", "left", "us."], [["He", "left", "us."]], ["He left us."]])
def test_a_list_of_words_is_one_passage(words):
    assert read("a.jsonl", json.dumps({"text": words}))[0].passages == ["He left us."]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[The] <choice><orig>[gees]</orig><reg>[geese]</reg></choice> [were] [fed]<c>.</c>", ["The gees were fed."]),
        ("[The] [<choice>\n<sic>gesee</sic>\n<corr>geese</corr>\n</choice>] [slept].", ["The geese slept."]),
        ('[The] [gan-<lb break="no"/>der] [sle<gap extent="1 letter"/>t]<note>[So]</note>', ["The gander sle•t"]),
        ('[The] [gan]<pc force="weak">-</pc><lb break="no"/>[der] [slept]', ["The gander slept"]),
        ('[The] [gan-]<lb/>[der] [sle]<lb break="no"/>[pt] <del>[not]</del>', ["The gander slept"]),
        ("<seg>[They] [fed]</seg><seg>[Geese] [slept]</seg>", ["They fed Geese slept"]),
        ("<forename>[Ned]</forename><surname>[Pike]</surname><space/>[slept]", ["Ned Pike slept"]),
        ("[Geese] <stage>[Aside]</stage> [slept]", ["Geese slept", "Aside"]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("marks", [("", ""), ("<w>", "</w>")])
def test_tei_reads_alike_with_and_without_tokens(body, expected, marks):
    (text,) = read("a.xml", tei(f"<p>{body.replace('[', marks[0]).replace(']', marks[1])}</p>"))
    assert (text.passages, bool(text.tokens)) == (expected, bool(marks[0]))


@pytest.mark.parametrize(
    ("events", "date"),
    [({"print": 1612, "premiere": 1609}, "1609"), ({"written": 1605, "print": 1612}, "1612"),
     ({"written": 1580, "print": 1612}, "1580"), ({"birth": 1560}, "1701")],
)  # fmt: skip
def test_a_play_is_dated_by_its_events(events, date):
    listed = "".join(f'<event type="{kind}" when="{year}"/>' for kind, year in events.items())
    play = tei("<p>Words.</p>").replace(
        "<text>", f"<standOff><listEvent>{listed}</listEvent></standOff><text>"
    )
    assert read("a.xml", play)[0].date == date


def test_an_authors_name_is_all_of_it_and_no_more():
    def author(name):
        return read("a.xml", tei("<p>Words.</p>").replace("Author, An", name))[0].author

    assert author("Anonymous <idno>Q7</idno>") == "Anonymous"
    assert author("<forename>Ned</forename><forename>Q.</forename><surname>Pike</surname>") == "Pike, Ned Q."


def test_coha_as_it_is_issued():
    rows = "@@12\t##\tfo\nGeese\t\x00\tnn2\n\x00\tp3\tfo\n<br>\t\x00\tnull\nslept\t\x00\tvvd\n.\t\x00\ty\nq!\tq!\tq!\n"
    (text,) = read("mag_1861_85.txt", rows)
    assert (text.id, text.date, text.passages) == ("85", "1861", ["Geese slept."])
    (text,) = read("mag_1961_86.txt", "@@86\n\nPike &amp; Co. &nbsp; <br> shut\x00in **9;41;TOOLONG May .")
    assert text.passages == ["Pike & Co. shut in May ."]


@pytest.mark.parametrize("tag", ["", "_NN"])
def test_clmets_spaced_elisions(tag):
    body = " ".join(word + tag for word in ["ev", "`", "ry", "flow", "'", "r", "said", "`", "go"])
    (text,) = read("a.txt", f"<id>1</id><year>1750</year><text>{body}</text>", is_word=is_common_word)
    assert text.passages == ["ev'ry flow'r said ` go"]


def test_a_year_in_a_date_cell_is_refused_and_true_days_pass(tmp_path):
    def years(*days):
        table = as_workbook([{"file": at, "year": day} for at, day in enumerate(days)])
        files = {f"texts/{at}.txt": "Words." for at in range(len(days))} | {"t.xlsx": table}
        return documents(tmp_path, files, 'metadata = "t.xlsx"', "year")

    typed = datetime.date(1899, 12, 30) + datetime.timedelta(days=1777)
    with pytest.raises(SemchangeError, match="may be the year 1777"):
        years(typed, datetime.date(1950, 1, 2))
    assert years(typed, datetime.date(1907, 1, 2)) == [(1904,), (1907,)]


def test_a_row_dates_a_folder_unless_a_file_has_its_own(tmp_path):
    files = {f"texts/{name}": "Words." for name in ("set/vol 1/1.txt", "set/vol 1/2.txt", "set/vol 2/1.txt")}
    table = {"t.csv": "file,year\nset,1700\nVol 1/,1750\n2.txt,1760"}
    assert documents(tmp_path, files | table, 'metadata = "t.csv"', "year") == [(1750,), (1760,), (1700,)]
    assert rows(tmp_path, "from notes where kind = 'warning'") == []


def test_years_from_names(tmp_path):
    names = ("1750s/pike_1753_12.txt", "1801/a.txt", "news18520304.txt")
    files = {f"texts/{name}": "Some words." for name in names}
    with pytest.raises(SemchangeError, match="year_in_name = true"):
        documents(tmp_path, files)
    assert documents(tmp_path, files, "year_in_name = true", "year") == [(1753,), (1801,), (1852,)]
    said = "Read c as text (3), dated 1753 to 1852. From 1801/a.txt (1801): Some words."
    assert (said,) in rows(tmp_path, "select message from notes")
    with pytest.raises(SemchangeError, match="several years, 1801 and 1234"):
        documents(tmp_path, {"texts/1801/1234.txt": "More."}, "year_in_name = true")
    found = documents(tmp_path, {}, "year_in_name = '^(\\d{4})/'\nmax_lost = 1", "year")
    assert found == [(None,), (1801,), (1801,), (None,)]


@pytest.mark.parametrize(
    ("line", "extra", "seen"),
    [
        ("The DT goose NN slept VBD . ", "", "VBD"),
        ("The goose nbsp slept. ", "", "nbsp"),
        (
            "The\tat\ngoose\tnn1\nslept\tvvd\n",
            'format = "vertical"\ntoken_columns = ["word", "lemma"]',
            "vvd",
        ),
    ],
)
def test_the_last_net(tmp_path, line, extra, seen):
    build(make(tmp_path, {"texts/1800.txt": line * 5}, f"year_in_name = true\n{extra}"), "corpus_quality")
    ((warning,),) = rows(tmp_path, "select message from notes where message like '%look like markup%'")
    assert seen in warning


def test_a_concordances_marks_are_not_words(tmp_path):
    (tmp_path / "hits.csv").write_text(
        "Source,docname,pre,keyword,post,collocate\n"
        "Archive,1801_a,He_PPHS1 was_VBDZ bored_VVN,to_II death_NN1,._. </s>,#N/A\n"
        "Archive,1802_b,<s> They sang </s><s> Up,<<< to death >>>,and/or worse </s><s> No,NA\n"
    )
    bins = bins_from_edges([1800, 1900])
    with pytest.raises(SemchangeError, match="year_in_name = true"):
        read_concordance(tmp_path / "hits.csv", "a", bins)
    hits = read_concordance(tmp_path / "hits.csv", "a", bins, True).hits
    shown = ("doc_id", "year", "left_context", "match", "right_context", "collocate", "sentence")
    assert [tuple(map(hit.get, shown)) for hit in hits] == [
        ("1801_a", 1801, "He was bored", "to death", ".", None, ("He was bored", ".")),
        ("1802_b", 1802, "They sang Up", "to death", "and/or worse No", None, ("Up", "and/or worse")),
    ]
