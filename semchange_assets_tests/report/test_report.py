"""The report in a real browser, from disk."""

import re
import shutil

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from semchange_assets.foundation.section import genres
from semchange_assets.report.lines import spread_over_time
from semchange_assets_tests.report.browsing import opened
from semchange_assets_tests.small_project import HOSTILE, edit_settings, rows, semchange


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo")
    said = semchange(root, "demo", root).stdout
    assert str(root / "data" / "report" / "index.html") in said
    assert len(said.splitlines()) < 34
    for finding in (
        "“the United States is” gains on",
        "energy/NOUN: CHANGED",
        "DRIFT",
        "`semchange explore`",
    ):
        assert finding in said
    return root


@pytest.mark.slow
def test_the_demo_leads_from_findings_figures_and_words_to_sentences(demo, page):
    with opened(page, demo) as lines:

        def see(*texts):
            for text in texts:
                expect(lines.locator("li").first).to_contain_text(text)
            page.keyboard.press("Escape")

        page.locator('[data-chart="united_states-curve-1"] .mark-symbol.role-mark path').first.dispatch_event(
            "click"
        )
        see("United States")
        earliest = 'path[aria-label^="bin: 1790"]:not([d*="v0h"])'  # a sense's bar may have no height there
        page.locator(f'[data-chart$="energy-noun"] .mark-rect.role-mark {earliest}').first.click(force=True)
        see("energ", "period 1790-1829")
        page.get_by_role("searchbox").fill("Security")
        expect(page.locator("#word h3")).to_have_text("security")
        expect(page.locator("#word .chart")).to_contain_text("year")
        page.locator("#word .mark-rect.role-mark").last.locator("path").first.click()
        see("securit")
        page.get_by_role("searchbox").fill("constructor")
        expect(page.locator("#no-word")).to_contain_text("no senses")
        page.set_viewport_size({"width": 380, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_report_alone_leads_from_a_mark_to_its_own_periods_lines(built, tmp_path, page):
    (folder := tmp_path / "data" / "report").mkdir(parents=True)
    shutil.copy(built / "data" / "report" / "index.html", folder)
    with opened(page, tmp_path) as lines:
        lead = page.locator('article[data-section="study-to_death"]')
        expect(lead.locator(".pictured")).to_contain_text("It takes other collocates from")
        expect(lead.get_by_text("energy distance").first).to_be_hidden()
        expect(page.locator("#study-to_death")).to_contain_text("Of 90 hits, 90 are kept")
        expect(page.locator("#study-to_death .notes")).to_contain_text(
            "1850-1899: This bin has no usable hit"
        )

        chart = page.locator('[data-chart="to_death-map"]')
        chart.get_by_role("slider").fill("2")
        page.set_viewport_size({"width": 380, "height": 700})
        page.wait_for_function("document.querySelector('[data-chart=to_death-map] svg').clientWidth < 380")
        expect(chart.locator("output")).to_have_text("1750-1799")
        chart.locator('[tabindex="0"]').focus()
        page.keyboard.press("ArrowRight")
        word = page.evaluate("document.activeElement.__data__.datum.collocate")
        page.keyboard.press("Enter")
        (hits,) = rows(
            built, f"select count(*) from attestations where collocate = '{word}' and bin = '1750-1799'"
        )[0]
        expect(lines.locator("p")).to_have_text(f"{hits} of {hits} line(s), in 1750-1799.")
        expect(lines.locator(".collocate")).to_have_text([re.compile(word[:-1])] * hits)
        assert lines.locator("form").bounding_box()["height"] < 70
        page.keyboard.press("Escape")
        page.locator('[data-chart="to_death-clusters"] .role-mark path').first.click()
        expect(lines.locator(".about").last).to_contain_text("period 1700-1749")
        page.keyboard.press("Escape")

        lead.get_by_text("The statistics").click()
        shown = set()
        for each in (buttons := lead.locator(".statistics button").all()):
            each.click()
            shown.add(lines.inner_text())
            page.keyboard.press("Escape")
        assert len(shown) == len(buttons) > 1

        def saved(ending):
            with page.expect_download() as download:
                page.locator("figure", has=chart).get_by_role("button", name=ending).click()
            return download.value.path().read_bytes()

        assert saved("SVG").startswith(b"<svg")
        assert saved("PNG").startswith(b"\x89PNG")
        assert pl.read_csv(saved("CSV")).equals(pl.read_csv(built / "data/report/figures/to_death-map.csv"))


def test_every_figure_has_its_files_and_the_methods_their_settings(built):
    folder = built / "data" / "report"
    names = {path.stem for path in folder.glob("figures/*")}
    assert {"corpus-genres", "to_death-trends", "to_death-shift", "to_death-map", "senses-1-rock"} <= names
    for name in names:
        assert (folder / "figures" / f"{name}.svg").read_text(encoding="utf-8").startswith("<svg")
        assert (folder / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    drawn = pl.read_csv(folder / "figures" / "to_death-diversity.csv")
    assert drawn.rows() == rows(
        built, "select bin, value, lower, upper from change_curves where measure = 'diversity'"
    )
    methods = (folder / "methods.txt").read_text(encoding="utf-8")
    for used in (
        "the seed 1",
        "16 dimensions, a window of 4",
        "30 bootstrap replicates of 25 draws",
        "slices of 50 years",
    ):
        assert used in methods
    (unheard,) = (each for each in methods.split("\n\n") if "out of kilter" in each)
    assert not re.search("sampled|Sentiment|tested|regressions|Collexemes", unheard)


@pytest.mark.slow
def test_text_stays_text_and_an_unquoted_corpus_stays_out(built_copy, page):
    with opened(page, built_copy) as lines:
        page.locator('[data-chart="to_death-frequency"] .role-mark path').first.click()
        expect(lines).to_contain_text(HOSTILE)
        assert page.locator("img").count() == 0
    folder = built_copy / "data" / "report"

    def quotations():
        return re.findall(r"They stabbed|We saw", (folder / "index.html").read_text(encoding="utf-8"))

    assert set(quotations()) == {"They stabbed", "We saw"}
    edit_settings(built_copy, 'path = "texts"', 'path = "texts"\nquote = false')
    assert "Built 6 of" in semchange(built_copy, "run").stderr
    assert quotations() == []


def test_the_report_says_when_it_is_stale_and_comes_back_when_deleted(built_copy):
    page = built_copy / "data" / "report" / "index.html"
    fresh = page.read_text(encoding="utf-8")
    edit_settings(built_copy, "replicates = 30", "replicates = 31")
    semchange(built_copy, "status")
    notice = re.search('<aside class="stale".*?</aside>', page.read_text(encoding="utf-8"), re.DOTALL)[0]
    assert re.findall("<li><b>(.*?)</b>", notice) == [
        "to_death/bootstrap_cluster_stats", "to_death/consensus_clusters", "to_death/posterior_summaries",
        "to_death/figures", "report",
    ]  # fmt: skip
    edit_settings(built_copy, "replicates = 31", "replicates = 30")
    shutil.rmtree(page.parent)
    assert "Nothing to do" in semchange(built_copy, "run").stderr
    assert page.read_text(encoding="utf-8") == fresh


def test_a_figures_files_keep_text_as_text():
    figure = genres(pl.DataFrame({"bin": ["1700-1749"], "genre": [HOSTILE], "words": [1]}))
    assert f"'{HOSTILE}" in figure.csv()
    assert "&lt;img" in figure.svg()
    assert "<img" not in figure.svg()


@given(st.integers(1, 30), st.integers(2, 9))
def test_examples_run_from_the_earliest_to_the_latest(count, most):
    uses = pl.DataFrame({"key": "a", "doc_id": "d", "position": 0, "year": range(count)}).reverse()
    years = spread_over_time(uses, ["key"], most)["year"].to_list()
    assert (len(years), years[0], years[-1]) == (min(count, most), 0, count - 1)
