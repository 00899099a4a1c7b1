"""The explorer in a real browser, from a click to the right sentences."""

import re
import shutil

import polars as pl
import pytest
from playwright.sync_api import expect

from semchange_assets.coding.review import write_review
from semchange_assets.coding.review_sheet import read_review, review_files
from semchange_assets.registry import load_project
from semchange_assets_tests.explorer.serving import explorer, watched
from semchange_assets_tests.small_project import HOSTILE, build, edit_settings, rows

pytestmark = pytest.mark.slow
HOLD_REQUESTS = """() => {
  const send = fetch, held = new Promise((resume) => (window.release = resume));
  window.fetch = (...given) => held.then(() => send(...given));
  document.querySelector("#total").className = "old";
}"""


def search(page, query):
    page.get_by_label("A word, phrase or query").fill(query)
    page.keyboard.press("Enter")


def test_a_search_is_narrowed_by_clicks_and_becomes_a_study(built_copy, page):
    edit_settings(built_copy, "workers = 1", "workers = 1  # my comment")
    before = (built_copy / "semchange.toml").read_text()
    with explorer(built_copy) as (address, _), watched(page, address):
        page.goto(address)
        total, lines = page.locator("#total"), page.locator(".concordance li")
        search(page, '[tag="VVN"] "to"')
        expect(page.locator(".error mark")).to_have_text("VVN")
        expect(page.locator(".error")).to_contain_text('Write [tag="VBN"]')
        search(page, "to death")
        expect(total).to_have_text("90 hits")
        expect(page.locator(".concordance")).to_contain_text(HOSTILE)
        assert page.locator("img").count() == 0
        page.locator(".chart .mark-symbol.role-mark path").nth(1).click()
        expect(total).to_have_text("30 hits")
        assert {text[:3] for text in lines.locator(".about").all_inner_texts()} == {"176"}
        word = page.get_by_role("row").filter(has_text="1700-1749").get_by_role("link", name="stab")
        expect(word).to_have_text("stab 5")
        word.click()
        expect(lines.locator(".collocate")).to_have_text(["stabbed"] * 5)
        page.reload()
        expect(total).to_have_text("5 hits")
        lines.first.click()
        expect(page.locator(".concordance .open")).to_contain_text("They stabbed")
        page.keyboard.press("Tab")
        expect(lines.nth(1)).to_be_focused()
        with page.expect_download() as saved:
            page.get_by_role("button", name="Download CSV").click()
        assert pl.read_csv(saved.value.path())["year"].to_list() == [*range(1710, 1715)]
        page.go_back()
        expect(total).to_have_text("30 hits")
        page.get_by_label("Sort by").select_option("left")
        expect(page).to_have_url(re.compile("sort=left"))

        search(page, '"evil" @[pos="NOUN"]')
        expect(total).to_have_text("15 hits")
        page.get_by_role("button", name="Make this a study").click()
        page.get_by_label("Name", exact=True).fill("evil")
        page.keyboard.press("Enter")
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.locator('[data-chart="evil-collocates"] .role-mark path').first.click(timeout=600_000)  # a run
        expect(page.locator("#lines .collocate")).to_have_text(["temper"] * 5)
    added = """\n[constructions.evil]\nquery = '"evil" @[pos="NOUN"]'\n"""
    assert (built_copy / "semchange.toml").read_text() == before + added


def test_the_ranking_leads_to_a_word_whose_senses_are_read_and_named(planted, tmp_path, page):
    root = shutil.copytree(planted, tmp_path / "copy")
    with explorer(root) as (address, _), watched(page, address):
        page.goto(f"{address}/#ranking")
        page.get_by_label("Part of a word").fill("ngin")
        page.keyboard.press("Enter")
        expect(page.get_by_role("row")).to_have_count(2)
        page.get_by_role("link", name="engine").click()
        expect(page.locator("#view")).to_contain_text("As NOUN it is")
        page.goto(f"{address}/#word?word=engine")
        expect(page).to_have_title("engine · word · semchange")
        senses = page.locator(".sense")
        expect(senses).to_have_count(2)
        bin, uses = rows(
            root, "select bin, uses from usage_sense_shares where word = 'engine' and sense = 2 order by bin"
        )[-1]
        page.locator("article .chart .mark-rect.role-mark").last.locator("path").last.click()
        expect(page.locator("#lines p")).to_have_text(f"5 of {uses} line(s), in {bin}.")
        expect(page.locator("#lines mark")).to_have_text(["engine"] * 5)
        page.keyboard.press("Escape")
        for box in senses.get_by_role("checkbox").all():
            box.check()
        page.get_by_label("A name for the ticked").fill("<i>machine")
        page.keyboard.press("Enter")
        expect(senses).to_have_count(1)
        expect(senses).to_contain_text("1 (<i>machine)")
        expect(page.locator("#stale")).to_contain_text("usage_change")
        page.locator(".beside .chart .mark-symbol path").first.click()
        expect(page.locator(".concordance mark").first).to_have_text("engine")


def test_codes_outlast_a_kill_a_run_and_the_workbook(built_copy, page):
    root = built_copy
    edit_settings(
        root, "replicates = 30", 'codes = { reading = ["literal", "intensifier"] }\nreplicates = 30'
    )
    with explorer(root) as (address, server), watched(page, address):
        page.goto(f"{address}/#review")
        hits = page.locator(".review li")
        expect(hits.first).to_be_focused()
        expect(page.locator("#view")).to_have_attribute("aria-busy", "false")
        shown = [text.strip() for text in hits.locator(".left").all_inner_texts()[:4]]
        page.keyboard.type("21xjcTease\n")
        expect(hits.locator(".chip")).to_have_text(
            ["reading: intensifier", "reading: literal", "excluded", "collocate: tease"]
        )
        server.kill()

    def marked():
        build(root, "attestations")
        return set(
            rows(
                root,
                "select left_context, reading, status, collocate = 'tease' and corrected from "
                "attestations where corrected or reading is not null",
            )
        )

    expected = zip(
        shown,
        ["intensifier", "literal", None, None],
        ["kept", "kept", "set_aside", "kept"],
        [False] * 3 + [True],
        strict=True,
    )
    assert (first := marked()) == set(expected)
    write_review(load_project(root), "to_death", lambda project, tables: build(root, *tables))
    assert len(read_review(files := review_files(root, "to_death"))) == 4
    assert ([path.suffix for path in files], marked()) == ([".xlsx"], first)


def test_what_is_typed_while_a_view_loads_is_kept(built_copy, page):
    with explorer(built_copy) as (address, _), watched(page, address):
        page.goto(f"{address}/#search?q=to+death")
        box, total = page.get_by_label("A word, phrase or query"), page.locator("#total")
        expect(total).to_have_text("90 hits")
        page.evaluate(HOLD_REQUESTS)
        page.get_by_label("Sort by").select_option("left")
        box.fill('"evil" @[pos="NOUN]')
        page.keyboard.press("ArrowLeft")
        page.evaluate("release()")
        expect(page.locator("#total:not(.old)")).to_have_text("90 hits")
        assert box.input_value() == '"evil" @[pos="NOUN]'
        page.keyboard.type('"\n')
        expect(total).to_have_text("15 hits")
        page.go_back()
        expect(total).to_have_text("90 hits")
        assert box.input_value() == "to death"
