"""Each number in the explorer, taken back to the lines or the table that it stands for."""

import io
import itertools
import math
import re

import polars as pl
import pytest
from playwright.sync_api import expect

from semchange_assets.explorer import searching
from semchange_assets.explorer.workspace import Workspace
from semchange_assets.foundation.questions import Found
from semchange_assets.registry import load_project
from semchange_assets_tests.explorer.serving import explorer, watched
from semchange_assets_tests.explorer.test_views import HOLD_REQUESTS, search
from semchange_assets_tests.small_project import add_text, build, rows, write_project

TOKENS = "tagged_tokens join (select doc_id, author, genre from documents) using (doc_id)"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Authors A and B write fiction, C sermons, D what is called unknown, and E has no genre."""
    root = write_project(tmp_path_factory.mktemp("numbers"))
    add_text(
        root, "kings.txt", 1715, "Author A", "The old king of France slept. We saw the old king of France."
    )
    table = (root / "texts.csv").read_text(encoding="utf-8")
    for author, genre in (("C", "sermon"), ("D", "unknown"), ("E", "")):
        table = re.sub(f"(Author {author},.*,)fiction", rf"\g<1>{genre}", table)
    (root / "texts.csv").write_text(table, encoding="utf-8")
    build(root, "token_index")
    return root


@pytest.fixture
def lineage(root):
    return Workspace(load_project(root)).lineage()


def downloaded(lineage, asked):
    return pl.read_csv(io.BytesIO(searching.download(lineage, asked)))


LIMITS = [
    {"genre": "unknown"},
    {"author": "r a"},
    {"bin": "1750-1799"},
    {"collocate": "stab"},
    {"genres": "1"},
]


@pytest.mark.parametrize(
    "limits", [{}, *(one | other for one, other in itertools.combinations(LIMITS, 2))], ids=str
)
def test_points_collocates_and_forms_open_their_lines_under_any_limits(lineage, limits):
    asked = {"q": '"the" [] "to" "death"'} | limits
    answer, company = searching.search(lineage, asked), searching.company(lineage, asked)
    assert answer["total"] == len(downloaded(lineage, asked))
    for point in answer["chart"]["datasets"]["rows"]:
        lines = downloaded(lineage, asked | {name: point[name] for name in ("bin", "genre") if name in point})
        assert (point["hits"], point["authors"]) == (len(lines), lines["author"].n_unique())
    for form, hits in company["forms"][:2]:
        assert downloaded(lineage, asked | {"form": form})["match"].to_list() == [form] * hits
    for bin, words, counts in company["collocates"]:
        assert len(downloaded(lineage, asked | {"bin": bin, "collocate": words[0]})) == counts[0]


def test_a_point_is_the_tokens_of_its_texts(root, lineage):
    points = searching.search(lineage, {"q": "death", "genre": "sermon"})["chart"]["datasets"]["rows"]
    assert [(point["bin"], point["hits"], point["per_million"]) for point in points] == rows(
        root,
        "select bin, count(*) filter (norm = 'death') as hits, round(1e6 * hits / count(*) filter "
        f"(pos != 'PUNCT'), 2) from {TOKENS} where genre = 'sermon' group by bin order by bin",
    )


@pytest.mark.parametrize(("part", "authors"), [("r b", "author = 'Author B'"), ("author", "true")])
def test_log_dice_counts_within_the_same_texts(root, lineage, part, authors):
    company = Found(lineage, "death").narrowed(authors_with=part).company(99)
    counts = rows(root, f"select bin, lemma, count(*) from {TOKENS} where {authors} group by all")
    uses = {(bin, lemma): count for bin, lemma, count in counts}
    assert len(company)
    for word, hits, log_dice, bin in company.select("collocate", "hits", "log_dice", "bin").rows():
        assert log_dice == pytest.approx(14 + math.log2(2 * hits / (uses[bin, "death"] + uses[bin, word])))


def test_a_words_points_and_company_open_their_uses(lineage):
    def matches(asked):
        return downloaded(lineage, {"q": asked["q"], "bin": asked["bin"]})["match"].to_list()

    word = searching.word(lineage, {"word": "King/NOUN"})
    points = word["chart"]["datasets"]["rows"]
    assert (
        [len(matches(word | point)) for point in points] == [point["hits"] for point in points] == [2, 0, 0]
    )
    assert {each["shown"]: matches(each) for each in word["company"]} == {
        "old": ["old king"] * 2,
        "france": ["king of France"] * 2,
    }


def test_limits_that_leave_nothing_say_so(lineage):
    assert "none of its 90" in searching.search(lineage, {"q": "death", "author": "nobody"})["remarks"][0]


@pytest.mark.slow
def test_in_the_browser_a_tooltip_is_its_lines_and_a_control_acts_on_the_new_view(root, page):
    with explorer(root) as (address, _), watched(page, address):
        page.goto(f"{address}/#search?q=to+death&genres=1&genre=fiction&bin=1700-1749")
        total, view = page.locator("#total"), page.locator("#view")
        page.get_by_label("by genre").uncheck()
        expect(point := page.locator(".chart .mark-symbol.role-mark path")).to_have_count(3)
        point.nth(1).hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(re.compile(r"hits\s*12\D"))
        point.nth(1).click()
        expect(page.locator(".concordance .about").first).to_contain_text("1760")
        expect(total).to_have_text("12 hits")
        expect(view).to_have_attribute("aria-busy", "false")

        page.evaluate(HOLD_REQUESTS)
        search(page, "evil temper")
        page.get_by_label("Sort by").select_option("left")
        page.get_by_label("more context").check()
        expect(page.get_by_text("Download CSV")).to_have_attribute("inert", "")
        page.evaluate("release()")
        expect(total).to_have_text("15 hits")
        assert page.url.endswith("#search?q=evil+temper&sort=left&wide=1")
