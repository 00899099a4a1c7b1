"""Files as archives really issue them: each one's year, and words that only a right reading gives."""

import pytest

from semchange_assets_tests.corpus.test_documents import make
from semchange_assets_tests.small_project import build, rows

YEARS = {
    "A04364": 1599, "A51096": 1690, "A82166": 1652, "K005913": 1766, "K000039": 1705, "N25782": 1798, "N06320": 1757,
    "A23984": 1684, "K057429": 1775, "N19879": 1793, "Lyall": 1887, "Wells": 1895, "Jerome": 1901, "loan": 2023,
    "nasa": 2011, "warhol": 2014, "oralquestions": 1976, "non_split": 1995, "writtenanswers": 1985,
    "debates2023": 2023, "18240217_0001": 1824,
}  # fmt: skip
UNDATED = [
    "1952-0.txt",
    "41-0.txt",
    "71-0.txt",
    "99.txt",
    "000000037_000009.xml",
    "000000037_000012.xml",
    "ocr.txt",
]


@pytest.fixture(scope="module")
def formats(reference_data, tmp_path_factory):
    table = "file,year\n" + "".join(f"{name},1900\n" for name in UNDATED)
    extra = 'metadata = "t.csv"\n[cleaning]\ndrop_duplicates = false'
    root = make(
        tmp_path_factory.mktemp("formats"), {"t.csv": table}, extra, (reference_data / "formats").as_posix()
    )
    build(root, "cleaned_corpus")
    return root


def test_every_file_has_its_own_year(formats):
    found = rows(formats, "select file, year, status from documents")
    assert len(found) == 31
    for file, year, status in found:
        assert (year, status) == (next((YEARS[part] for part in YEARS if part in file), 1900), "kept"), file


@pytest.mark.parametrize(
    ("file", "present", "absent"),
    [
        ("A04364", "WHEREAS in the yeare", "Text Creation"),
        ("A04364", "former voyage, being of burden", "1. Mauritius"),
        ("N19879", "one thousand seven", "Proofed"),
        ("41-0", "drowsy head", "Gutenberg"),
        ("71-0", "governs least", "Typed by"),
        ("99.txt", "ESCAPE FROM SLAVERY", "Etext"),
        ("non_split", "my understanding", "Abbott"),
        ("18240217_0001", "Preleetions", "Prelee tions"),
        ("ocr.txt", "A conference was held", "con ference"),
        ("nasa.xml", "NASA celebrates 30th", "PROPN"),
    ],
)
def test_the_text_is_the_works_own(formats, file, present, absent):
    query = f"select string_agg(text, ' ') from cleaned_corpus join documents using (doc_id) where contains(file, '{file}')"
    ((text,),) = rows(formats, query)
    assert present in text
    assert absent not in text
