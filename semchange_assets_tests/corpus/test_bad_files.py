"""Archives, limits, and files that are not what they seem."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest
from backports import zstd
from hypothesis import given, settings
from hypothesis import strategies as st

from semchange_assets.corpus import limits
from semchange_assets.corpus.readers import entry
from semchange_assets_tests.corpus.samples import BORED, GUTENBERG, SAMPLES, VERTICAL, read, tei

TEI = tei(f"<p>{BORED}</p>").encode()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress, zstd.compress])
def test_compression_is_seen_through(pack):
    assert read("a.xml.packed", pack(TEI))[0].passages == [BORED]
    assert "cut short" in read("a.xml.packed", pack(TEI)[:-12])[-1].problem


@pytest.mark.parametrize("pack", [zipped, tarred, lambda members: gzip.compress(tarred(members))])
def test_an_archives_members_stand_or_fall_alone(pack):
    members = {
        "a/good.xml": TEI,
        "a/cut.xml": TEI[:-30],
        "__MACOSX/._a": b"\0",
        "../b.zip": zipped({"c.txt": BORED}),
    }
    found = {text.file: text.problem is None for text in read("all", pack(members))}
    assert found == {"all/a/good.xml": True, "all/a/cut.xml": False, "all/b.zip/c.txt": True}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", random.Random(1).randbytes(3000), "binary"),
        ("a.txt", b"%PDF-1.4 words", "PDF"),
        ("a.txt", zipped({"word/document.xml": "<w/>"}), "Word"),
        ("a.txt", "café “au lait”".encode()[:-1], "cut short"),
        ("a.txt", GUTENBERG[:190], "cut short"),
        ("a.xml", "Plain words.", "holds something else"),
        ("a.xml", "<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
        ("a.xml", "<catalogue><book/></catalogue>", "<catalogue>"),
        ("a.xml", tei("<hi>" * 5000 + "</hi>" * 5000), "well-formed"),
        ("a.txt.gz", "Plain words.", "holds something else"),
        ("a.zip", zipped({"a.txt": BORED})[:-10], "damaged"),
        ("a.parquet", b"PAR1 and no more", "damaged"),
        ("a.vrt", VERTICAL[:-12], "cut short"),
        ("a.conllu", SAMPLES["a.conllu"][0][:-9], "cut short"),
        ("a.csv", 'year,text\n1801,"He was bo', "quotation mark"),
        ("a.csv", "year,speech\n1801,Words", "set `columns`"),
        ("a.csv", "year,text\n1801,Words, and more", "more cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 else "",
)
def test_a_bad_file_is_rejected_with_its_reason(name, content, reason):
    (text,) = read(name, content)
    assert reason in text.problem


def test_xml_loads_nothing_from_outside(tmp_path):
    (tmp_path / "secret.txt").write_text("SECRET")
    (tmp_path / "outside.dtd").write_text('<!ENTITY declared "SECRET">')
    doctype = (
        f'<!DOCTYPE TEI SYSTEM "{(tmp_path / "outside.dtd").as_uri()}" '
        f'[<!ENTITY file SYSTEM "{(tmp_path / "secret.txt").as_uri()}"><!ENTITY own "mine">]>'
    )
    (text,) = read("a.xml", doctype + tei("<p>&file; &declared; &own;</p>"))
    assert text.passages == ["• • mine"]


def test_entities_cannot_multiply():
    entities = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))
    (text,) = read("a.xml", f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{entities}]>' + tei("<p>&e9;</p>"))
    assert text.problem or text.passages == ["•"]


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.txt": content})])
def test_a_file_may_not_unpack_without_end(pack, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 0)
    assert "300 times its size" in read("a", pack(b"a " * 4_000_000))[-1].problem


def test_limits_on_size_and_nesting(monkeypatch):
    nested = BORED.encode()
    for _ in range(limits.DEEPEST_NESTING):
        nested = gzip.compress(nested)
    assert read("a", nested)[0].passages == [BORED]
    assert "layers deep" in read("a", gzip.compress(nested))[0].problem
    monkeypatch.setattr(limits, "LARGEST_TEXT", 10)
    assert "limit for one text" in read("a.txt", BORED)[0].problem


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_streamed_file_reads_as_a_small_one(encoding, monkeypatch):
    content = ("year,text\n" + "1801,Café au lait\n" * 50).encode(encoding)
    whole = read("a.csv", content)
    monkeypatch.setattr(entry, "DECODED_AT_ONCE", 101)
    assert read("a.csv", content) == whole
    assert [text.passages for text in whole] == [["Café au lait"]] * 50


@settings(max_examples=600)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_a_damaged_file_gives_sound_texts_or_a_reason(name, data):
    content = SAMPLES[name][0].encode()
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, start + 12) | st.just(len(content)))
    noise = data.draw(st.binary(max_size=3) | st.text('<>/"\t\n_-@ ', max_size=3).map(str.encode))
    texts = read(name, content[:start] + noise + content[end:])
    assert texts
    for text in texts:
        assert all(passage and passage == " ".join(passage.split()) for passage in text.passages)
        for passage, tokens in zip(text.passages, text.tokens or [], strict=False):
            assert all(0 <= token.start < token.end <= len(passage) for token in tokens)
