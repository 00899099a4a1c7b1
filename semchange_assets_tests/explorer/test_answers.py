"""What the explorer answers, and to whom."""

import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from semchange_assets.coding.marking import list_hits, save_mark
from semchange_assets.explorer import searching
from semchange_assets.explorer.studies import add_study
from semchange_assets.explorer.workspace import Workspace, stale_tables
from semchange_assets.project.errors import SemchangeError, SettingsError
from semchange_assets.registry import load_project
from semchange_assets.search.meaning import check_query
from semchange_assets.search.query import QueryError
from semchange_assets_tests.explorer.serving import explorer
from semchange_assets_tests.small_project import build, edit_settings, rows, semchange, write_project


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    build(root := write_project(tmp_path_factory.mktemp("indexed")), "to_death/attestations")
    return root


@pytest.fixture
def root(indexed, tmp_path):
    return shutil.copytree(indexed, tmp_path / "copy")


def lineage_of(root):
    return Workspace(load_project(root)).lineage()


def texts(answer):
    return ["".join(line["words"][:3]) for line in answer["lines"]]


@pytest.mark.parametrize("query", ["to death", '@[pos="VERB"] "the" [] "to" "death"', '[lemma="the"]'])
def test_every_number_opens_as_many_lines(indexed, query):
    lineage, asked = lineage_of(indexed), {"q": query, "author": "author b"}

    def narrowed(**limits):
        return searching.search(lineage, asked | limits)

    company = searching.company(lineage, asked)
    assert company["forms"] and company["collocates"]
    for form, hits in company["forms"]:
        assert (answer := narrowed(form=form))["total"] == hits
        assert {line["words"][1] for line in answer["lines"]} == {form}
    bin, words, counts = company["collocates"][0]
    for word, hits in zip(words, counts, strict=True):
        assert (answer := narrowed(collocate=word, bin=bin))["total"] == hits
        assert all(
            line["words"][3].startswith(word[:-1]) and line["author"] == "Author B"
            for line in answer["lines"]
        )
    for point in narrowed(genres="1")["chart"]["datasets"]["rows"]:
        assert narrowed(bin=point["bin"], genre=point["genre"])["total"] == point["hits"]


@pytest.mark.parametrize("sort", searching.SORTS)
def test_the_pages_are_the_download_in_parts(indexed, sort):
    lineage, asked = lineage_of(indexed), {"q": "to death", "sort": sort}
    paged = [line for page in "1234" for line in searching.search(lineage, asked | {"page": page})["lines"]]
    downloaded = searching.download(lineage, asked).decode().splitlines()[1:]
    assert len(paged) == len(downloaded) == 90
    assert all(
        row.startswith(f"{line['year']},") and line["words"][0].strip() in row
        for line, row in zip(paged, downloaded, strict=True)
    )


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ('"to" [pos="VERB" "death"', '"death"'),
        ('"a" [tag="VVN"]', "VVN"),
        ('[lema="go"]', "lema"),
        ('[pos="VERB"', ""),
    ],
)
def test_a_mistake_has_its_place(query, fault):
    with pytest.raises(QueryError) as error:
        check_query(query, has_penn_tags=True)
    assert query[slice(*error.value.place)] == fault
    assert error.value.place[0] > 0


@pytest.mark.parametrize(
    ("limit", "value", "message"), [("MOST_HITS", 100, "at 100 hits"), ("MOST_SECONDS", 0, "after 0 seconds")]
)
def test_a_runaway_query_is_stopped(indexed, monkeypatch, limit, value, message):
    monkeypatch.setattr(searching, limit, value)
    with pytest.raises(SettingsError, match=f"stopped {message}. Make it narrower"):
        searching.search(lineage_of(indexed), {"q": '[] []{0,9} [pos="NOUN"]'})


def test_lines_stay_right_while_a_run_rebuilds_the_texts(root):
    running, asked = Workspace(load_project(root)), {"q": "to death", "bin": "1700-1749"}
    before = texts(searching.search(running.lineage(), asked))
    (text := root / "texts" / "1710-0.txt").write_text(
        f"They tickled the baker to death.\n\n{text.read_text()}"
    )
    build(root, "cleaned_corpus")
    assert (
        texts(searching.search(running.lineage(), asked))
        == texts(searching.search(lineage_of(root), asked))
        == before
    )
    assert ("token_index", "1700-1749", "stale") in [row[:3] for row in stale_tables(running.lineage())]
    build(root, "token_index")
    edit_settings(root, "[bins]", "[bins")
    assert texts(searching.search(running.lineage(), asked)) == ["They tickled the baker to death.", *before]
    assert "not valid TOML" in running.fault


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"name": "To_Death"}, "already a study"),
        ({"name": "a]\nb"}, "only the letters"),
        ({"collocate": ""}, "needs collocate"),
    ],
)
def test_a_study_that_cannot_be_added_leaves_the_settings_alone(root, asked, message):
    before = (root / "semchange.toml").read_bytes()
    with pytest.raises(SettingsError, match=message):
        add_study(lineage_of(root), {"name": "new", "q": "with a", "collocate": "NOUN"} | asked)
    assert (root / "semchange.toml").read_bytes() == before


def test_marks_keep_to_the_allowed_values(root):
    edit_settings(root, "replicates = 30", 'codes = { victim = ["human", "other"] }')
    lineage = lineage_of(root)
    first, second = (hit["id"] for hit in list_hits(lineage, {"study": "to_death"})["hits"][:2])

    def mark(hit, column, value):
        return save_mark(lineage, {"study": "to_death", "id": hit, "column": column, "value": value})

    (root / "to_death.review.csv").write_text(
        f"attestation_id,corrected_collocate,exclude,Victim\n{first},,,Human\n"
    )
    assert mark(first, "note", "=1+1") == {"victim": "human", "note": "=1+1"}
    assert "'=1+1" in (root / "to_death.review.explorer.csv").read_text(encoding="utf-8")
    with pytest.raises(SemchangeError, match="Did you mean human"):
        mark(second, "victim", "humna")
    assert (mark(second, "victim", "Other"), mark(second, "victim", "")) == ({"victim": "other"}, {})
    assert list_hits(lineage, {"study": "to_death"})["hits"][0]["marks"] == {
        "victim": "human",
        "note": "=1+1",
    }


@pytest.mark.slow
def test_only_its_own_page_is_answered(root):
    with explorer(root) as (address, _):
        host = address.removeprefix("http://")

        def status(path, body=None, **headers):
            headers = {"Authorization": f"Bearer {address.key}"} | headers
            connection = HTTPConnection(host)
            connection.request(
                "POST" if body else "GET",
                path,
                body,
                {name.replace("_", "-"): value for name, value in headers.items()},
            )
            return connection.getresponse().status

        hit = rows(root, "select min(attestation_id) from attestations")[0][0]
        mark = json.dumps({"study": "to_death", "id": hit, "column": "exclude", "value": "x"})
        assert [
            status("/", Host=f"elsewhere.example:{host.partition(':')[2]}"),
            status("/api/project", Sec_Fetch_Site="cross-site"),
        ] == [403, 403]
        assert [
            status("/api/mark", mark, Origin=address, Authorization=""),
            status("/api/mark", mark, Origin="http://elsewhere.example"),
            status("/api/mark?study=to_death"),
        ] == [403, 403, 404]
        assert not list(root.glob("*.review*"))
        assert [
            status("/api/mark", "[", Origin=address),
            status("/api/search?q=a&page=x"),
            status("/api/search"),
        ] == [422, 400, 422]
        assert status("/api/mark", mark, Origin=address) == 200
        with ThreadPoolExecutor(10) as pool:
            queries = ("/api/search?" + urlencode({"q": "[] " * count + '"death"'}) for count in range(1, 11))
            assert set(pool.map(status, queries)) == {200}
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "Choose another"
            in semchange(root, "explore", "--no-browser", "--port", taken.getsockname()[1], status=2).stderr
        )
