"""From a folder and a table to `documents`, `cleaned_corpus` and the quality checks."""

import datetime
import json
import random

import pytest

from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets_tests.corpus.samples import ALTO, HDR, METS, P4, SAMPLES
from semchange_assets_tests.corpus.test_readers import as_workbook
from semchange_assets_tests.small_project import build, rows

SETTINGS = (
    'workers = 1\n{top}\n[bins]\nstart = 1550\nend = 2049\nwidth = 50\n[corpora.c]\npath = "{path}"\n{extra}'
)
TWO_TEXTS = {"texts/a.txt": "First words.", "texts/sub/B.txt": "Second words."}
EXPECTED = [("a.txt", 1719, "Daniel Defoe", "fiction"), ("sub/B.txt", 1801, "Zoë Author", None)]
LATIN = (
    "Omnes homines qui in hac civitate habitant leges suas diligenter servare debent, neque quisquam contra "
    "rem publicam arma ferre potest, nisi senatus populusque id iusserit atque consules bellum indixerint. "
) * 3
ENGLISH = (
    "And when the Kyng had hearde these thinges, he sent for the chiefe men of the towne, and tolde them that "
    "he woulde haue no more of their excuses, but that they shoulde paye what they had promised vnto hym. "
) * 3
GERMAN = (
    "Als der König diese Dinge gehört hatte, ließ er die Männer der Stadt zu sich kommen und sprach. " * 4
)


def make(root, files, extra="", path="texts", top=""):
    for name, content in (
        files | {"semchange.toml": SETTINGS.format(extra=extra, path=path, top=top)}
    ).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def documents(root, files, extra="", columns="file, status, reason", **more):
    build(make(root, files, extra, **more), "documents")
    return rows(root, f"select {columns} from documents order by lower(file), doc_id")


def texts(*rows):
    lines = (f'{{"id": "{name}", "year": {year}, "text": "{text}"}}' for name, year, text in rows)
    return {"texts/all.jsonl": "\n".join(lines)}


CLEAN = 'file,year,author,genre\na.txt,1719,"Defoe, Daniel",fiction\nsub/B.txt,1801,Zoë Author,\n'


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.encode("utf-16"),
        "My texts, 2026\n\n" + CLEAN.replace("\nsub", "\n,,,\n\nsub"),
        "sep=;\nGenre; File Name ;YEAR;Author\nFiction;a;c. 1719;Defoe, Daniel, 1661?-1731\n;b.TXT;3 May 1801;Zoë Author",
        'file\tyear\tauthor\ttitle\tgenre\nC:\\me\\texts\\a.txt\t1719.0\tDaniel Defoe\t"Open\tfiction\nsub\\B.txt\t1801\tZoë Author\t',
        as_workbook(
            [
                {"File": "a.txt", "Date": 1719, "Author": "Daniel Defoe", "Genre": "fiction"},
                {"File": "B", "Date": "1801-05-03", "Author": "Zoë Author", "Genre": None},
            ]
        ),
    ],
    ids=["clean", "windows", "unicode text", "title and empty rows", "semicolons", "tabs", "workbook"],
)
def test_a_table_as_people_save_it(tmp_path, table):
    found = documents(
        tmp_path, TWO_TEXTS | {"t.csv": table}, 'metadata = "t.csv"', "file, year, author, genre"
    )
    assert found == EXPECTED


def test_a_date_cell(tmp_path):
    table = as_workbook([{"file": name, "year": datetime.date(1901, 5, 3)} for name in ("a", "b")])
    assert documents(tmp_path, TWO_TEXTS | {"t.xlsx": table}, 'metadata = "t.xlsx"', "year") == [(1901,)] * 2


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("B.txt,1745-55", "either side of a bin's edge"),
        ("B.txt,", "row 3 of t.csv gives no year"),
        ("C.txt,1801", "no row of the metadata table matches it"),
        ("B.txt,1801\nB.txt,1802", "describe it differently"),
    ],
)
def test_doubt_is_reported_not_guessed(tmp_path, row, reason):
    files = TWO_TEXTS | {"t.csv": f"file,year\na.txt,1750-55\n{row}"}
    kept, rejected = documents(tmp_path, files, 'metadata = "t.csv"\nmax_lost = 0.5')
    assert (kept[1], rejected[1], reason in rejected[2]) == ("kept", "rejected", True)


def test_rows_without_files_and_files_without_rows_are_named(tmp_path):
    files = texts(("a", 1700, "One."), ("b", 1701, "Two.")) | {"t.csv": "id,year\na,1750\nz,1760"}
    assert documents(tmp_path, files, 'metadata = "t.csv"', "year") == [(1750,), (1701,)]
    said = " ".join(message for (message,) in rows(tmp_path, "select message from notes"))
    assert "match no file: z (row 3 of t.csv)" in said
    assert "keep their own dates: b." in said


def test_a_name_that_fits_two_files_dates_neither(tmp_path):
    files = {"texts/x/a.txt": "One.", "texts/y/a.txt": "Two.", "t.csv": "file,year\na.txt,1750"}
    with pytest.raises(SemchangeError, match="fits several files"):
        documents(tmp_path, files, 'metadata = "t.csv"')


def test_a_table_without_the_columns_says_what_it_has(tmp_path):
    with pytest.raises(SettingsError, match="Datei, Jahr"):
        documents(tmp_path, TWO_TEXTS | {"t.csv": "Datei,Jahr\na.txt,1750"}, 'metadata = "t.csv"')


@pytest.mark.parametrize("path", ["texts", "texts/**/*.xml"])
def test_headers_and_catalogues_date_their_own_texts(tmp_path, path):
    files = {"N1.xml": P4, "N1.hdr": HDR, "1/page.xml": ALTO, "1/mets.xml": METS, "README.md": "About."}
    files |= {"2/page.xml": ALTO, "2/mets.xml": METS.replace("1824", "1860")}
    found = documents(
        tmp_path, {f"texts/{name}": text for name, text in files.items()}, columns="file, year", path=path
    )
    assert found == [("1/page.xml", 1824), ("2/page.xml", 1860), ("N1.xml", 1763)]


def test_repeated_ids_lose_no_text(tmp_path):
    files = texts((1, 1700, "One."), (1, 1701, "Two.")) | {
        "texts/more.jsonl": '{"id": 1, "year": 1702, "text": "Three."}'
    }
    assert len(set(documents(tmp_path, files, columns="doc_id"))) == 3


def test_given_tags_reach_the_tokens(tmp_path):
    make(tmp_path, {"texts/a.conllu": SAMPLES["a.conllu"][0].replace("bore\tVERB", "gimlet\tADJ")})
    build(tmp_path, "tagged_tokens")
    assert rows(tmp_path, "select lemma, pos from tagged_tokens where form = 'bored'") == [("gimlet", "ADJ")]


def prose(seed, words=1500):
    vocabulary = [word for word in (ENGLISH + LATIN).lower().split() if word.isalpha()]
    return " ".join(random.Random(seed).choices(vocabulary, k=words))


def test_the_earliest_of_a_texts_printings_stays(tmp_path):
    original, rng = prose(1), random.Random(0)
    respelled = f"{prose(2, 100)} " + original.replace("haue", "have").replace("kyng", "King").replace(
        "lde", "ld"
    )
    misread = "".join("x" if rng.random() < 0.005 else sign for sign in original)
    printings = [
        ("late", 1800, respelled),
        ("first", 1600, original),
        ("ocr", 1700, misread),
        ("other", 1800, prose(3)),
    ]
    found = dict(documents(tmp_path, texts(*printings), columns="doc_id, reason"))
    repeats = "it repeats c:first (1600)"
    assert found == {"c:first": None, "c:late": repeats, "c:ocr": repeats, "c:other": None}


def test_texts_made_of_the_same_formulas_are_not_reprints(tmp_path):
    formulas = [f"{prose(seed, 6)}." for seed in range(25)]
    deeds = [(seed, 1700, " ".join(random.Random(seed).choices(formulas, k=300))) for seed in range(8)]
    assert documents(tmp_path, texts(*deeds), columns="status") == [("kept",)] * 8


def test_foreign_fragments_go_and_old_english_stays(tmp_path):
    mixed = f"{ENGLISH}\\n\\n{LATIN}\\n\\n{ENGLISH.upper()}\\n\\nVale.\\n\\n{ENGLISH}{LATIN * 2}{ENGLISH}"
    build(make(tmp_path, texts(("a", 1560, mixed))), "corpus_quality")
    passages = [text for (text,) in rows(tmp_path, "select text from cleaned_corpus order by passage")]
    assert passages[:3] == [ENGLISH.strip(), ENGLISH.upper().strip(), "Vale."]
    assert len(passages) == 5  # the last paragraph is cut in two, so that no sentence spans the gap
    assert " ".join(passages).count("senatus") <= 2
    assert 0.3 < rows(tmp_path, "select foreign_share from corpus_quality")[0][0] < 0.5


def test_an_english_tagger_is_never_silently_run_on_another_language(tmp_path):
    build(make(tmp_path, texts(("a", 1800, GERMAN))), "corpus_quality")
    assert rows(tmp_path, "from tagged_tokens") == []
    assert any("(de)" in message for (message,) in rows(tmp_path, "select message from notes"))

    build(make(tmp_path, {}, top='language = "de"'), "cleaned_corpus")
    assert rows(tmp_path, "select text from cleaned_corpus") == [(GERMAN.strip(),)]
    with pytest.raises(SettingsError, match="language"):
        build(tmp_path, "tagged_tokens")


def test_the_users_spellings_win(tmp_path):
    files = texts(("a", 1600, "They quelde him.")) | {"old.csv": "Form;Norm\nQuelde;killed\n"}
    build(make(tmp_path, files, '[tagger]\nspellings = "old.csv"'), "tagged_tokens")
    assert rows(tmp_path, "select norm, lemma from tagged_tokens where position = 1") == [("killed", "kill")]


def test_quality_warns_only_when_there_is_cause(project):
    def warnings():
        build(project, "corpus_quality")
        return " ".join(
            message for (message,) in rows(project, "select message from notes where kind = 'warning'")
        )

    assert warnings() == ""
    table = project / "texts.csv"
    early = [
        line.replace("fiction", "sermon").replace("Author B", '"A, Author"')
        for line in table.read_text().splitlines()[:6]
    ]
    table.write_text("\n".join(early + table.read_text().splitlines()[6:]))
    (project / "texts" / "1810-0.txt").write_text(
        "The qxzt of the vbnk and the tlxe was in the wzrd by •ea. " * 200
    )
    for expected in ("Author A has 40% of 1700-1749", "change of genre", "bad OCR"):
        assert expected in warnings()
    assert rows(project, "select bin from corpus_quality where gap_share > 0") == [("1800-1849",)]


def test_an_unknown_genre_is_missing(tmp_path):
    texts = [{"year": 1700, "genre": genre, "text": "Words."} for genre in ("Unknown", "n/a", "Drama")]
    build(make(tmp_path, {"texts/all.jsonl": "\n".join(map(json.dumps, texts))}), "documents")
    assert rows(tmp_path, "select genre from documents order by doc_id") == [(None,), (None,), ("drama",)]
