"""The explorer on the reference corpus: from Enter to the chart and the lines, and ten searches at once."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from urllib.parse import urlencode
from urllib.request import urlopen

from playwright.sync_api import sync_playwright

from semchange_assets_tests.benchmarks.usages import built_corpus
from semchange_assets_tests.explorer.serving import explorer
from semchange_assets_tests.small_project import semchange

QUERIES = [
    "to death",
    '[lemma="train"]',
    "in order to",
    '[form="hath"%c]',
    '@[pos="VERB"] [tag="PRP\\$"] "way"',
    '"very" @[pos="ADJ"]',
    '[lemma="house"]',
    '".*ness"  "and"',
    '[lemma="be"] "going" "to" [pos="VERB"]',
    "money",
]
UNTIL_DRAWN = """query => new Promise((done) => {
  const started = performance.now(), view = document.querySelector("#view");
  const hear = () => view.ariaBusy === "false" && done(performance.now() - started);
  new MutationObserver(hear).observe(view, { attributes: true });
  location.hash = `#search?${new URLSearchParams({ q: query })}`;
})"""


def clock(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def measure(project):
    least = median(clock(lambda: semchange(project, "sql", "select 1"))[1] for _ in range(7))

    def search(query):
        with urlopen(f"{address}/api/search?{urlencode({'q': query, 'key': address.key})}") as answer:
            return json.load(answer)["total"]

    with explorer(project) as (address, _), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}/?key={address.key}#search?q=winter")
        for query in QUERIES:
            page.wait_for_timeout(2000)
            seconds = page.evaluate(UNTIL_DRAWN, query) / 1000
            print(
                f"{query:45} {page.locator('#total').inner_text():>14} {seconds:.2f} s, "
                f"{seconds / least:.2f} of a query's start"
            )
    with explorer(project) as (address, _), ThreadPoolExecutor(len(QUERIES)) as pool:
        hits, seconds = clock(lambda: list(pool.map(search, QUERIES)))
        print(f"{len(hits)} at once: {seconds:.1f} s; `semchange sql` starts in {least:.2f} s")


def run(folder, reference):
    measure(built_corpus(folder, reference, "english"))
