"""In Review, every key reaches the hit that it was meant for."""

import pytest
from playwright.sync_api import expect

from semchange_assets.coding.marking import list_hits
from semchange_assets.explorer.workspace import Workspace
from semchange_assets.registry import load_project
from semchange_assets_tests.explorer.serving import explorer, watched
from semchange_assets_tests.small_project import build, edit_settings

HOLD_PAGES = """() => {
  const sent = fetch, held = new Promise((resolve) => (window.release = resolve));
  window.fetch = async (to, how) => (to.includes("api/review") && (await held), sent(to, how));
}"""


@pytest.mark.slow
def test_keys_across_pages_messages_and_undo(project, page):
    edit_settings(project, "replicates = 30", 'codes = { reading = ["a", "b", "n/a"] }\ncode_sample = 10')
    build(project, "to_death/attestations")

    def saved():
        page.wait_for_function("() => !turnsWaiting")
        lineage = Workspace(load_project(project)).lineage()
        pages = (list_hits(lineage, {"study": "to_death", "page": number}) for number in "12")
        return [hit["marks"].get("reading") for each in pages for hit in each["hits"]]

    with explorer(project) as (address, _), watched(page, address):
        page.goto(f"{address}/#review")
        current = page.locator(".review li[aria-current]")
        expect(current).to_be_focused()
        page.evaluate(HOLD_PAGES)
        page.keyboard.type("twrong\n" + "1" * 25 + "23nsee 1 and 2\n")
        expect(page.get_by_role("alert")).to_contain_text("Not saved, for hit 1. reading cannot be wrong")
        expect(page.locator(".chip")).to_have_count(25)
        page.evaluate("release()")
        assert saved() == ["a"] * 25 + ["b", "n/a", None, None, None]
        expect(current).to_contain_text("note: see 1 and 2")

        page.keyboard.type("kkk2")
        assert saved()[23:28] == ["a", "b", "b", "n/a", None]
        page.keyboard.type("uuu")
        assert saved()[23:28] == ["a", "a", "b", None, None]

        page.goto("about:blank")
        page.goto(f"{address}/#review")
        expect(current.locator(".marks")).to_contain_text("27. ")
        expect(current).to_be_focused()
        page.keyboard.type("222211")
        assert saved()[25:] == ["b"] * 5
        expect(page.get_by_text("That was the last hit")).to_be_visible()
