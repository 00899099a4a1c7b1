"""The report's numbers, taken back to the tables and the lines that they stand for."""

import json
import re
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

from semchange_assets import report
from semchange_assets.report.lines import fair_sample, spread_over_time
from semchange_assets.report.parts import Section
from semchange_assets_tests.report.browsing import opened
from semchange_assets_tests.small_project import rows

TEMPLATES = Path(report.__file__).with_name("templates")
DIALOG = """({
  said: find("#lines p").textContent,
  years: [...document.querySelectorAll("#lines .about")].map((each) => parseInt(each.textContent)),
  words: [...document.querySelectorAll("#lines mark")].map((each) => each.textContent),
})"""
EVERY_MARK = f"""[...document.querySelectorAll(".chart")].flatMap((place) => marksOf(place).map((mark) => {{
  choose(place, mark.__data__.datum);
  find("#lines").close();
  return {{ chart: place.dataset.chart ?? "timeline", datum: mark.__data__.datum, ...{DIALOG} }};
}}))"""


def counts(dialog):
    """The lines that are shown, and the hits that they are of."""
    numbers = re.match(r"(\d+)(?: of ([\d,]+))?", dialog["said"]).groups("0")
    return [int(each.replace(",", "")) for each in numbers]


def test_every_mark_opens_the_lines_that_its_tooltip_counts(built, page):
    with opened(page, built):
        marks = page.evaluate(EVERY_MARK)
    checked = Counter()
    for mark in marks:
        datum, (shown, total) = mark["datum"], counts(mark)
        assert shown == len(mark["years"]), mark
        if period := datum.get("bin") or ("end" in datum and f"{datum['start']}-{datum['end'] - 1}"):
            assert all(int(period[:4]) <= year <= int(period[5:]) for year in mark["years"]), mark
        if (number := datum.get("hits", datum.get("lists"))) is not None:
            assert total == number and (shown > 0) == (number > 0), mark
            checked[mark["chart"]] += 1
    assert {"timeline", "to_death-frequency", "to_death-collocates", "to_death-clusters"} <= set(checked)
    drawn = [mark["datum"] for mark in marks if mark["chart"] == "to_death-collocates"]
    assert {(each["collocate"], each["bin"], each["hits"]) for each in drawn} <= set(
        rows(built, "select collocate, bin, count(*) from attestations where status = 'kept' group by all")
    )
    bars = [
        mark["datum"] for mark in marks if mark["chart"] == "timeline" and mark["datum"]["mark"] == "cluster"
    ]
    assert len({each["start"] for each in bars}) > 1
    for bar in bars:
        within = f"unit_id = '{bar['id']}' and year >= {bar['start']} and year < {bar['end']}"
        assert rows(built, f"select count(*) from sense_uses where clustered and {within}") == [
            (bar["lists"],)
        ]


def test_the_findings_numbers_are_the_tables_and_open_their_own_period(built, page):
    with opened(page, built):
        study = page.locator('article[data-section="study-to_death"]')
        study.get_by_text("The statistics").click()
        said = study.locator(".statistics").inner_text()
        study.locator(".statistics .finding", has_text="Shift:").get_by_role("button").click()
        dialog = page.evaluate(DIALOG)
    stated = re.findall(
        r"by (?:an energy distance of )?(\S+) \(95% interval (\S+) to (\S+)\).*?adjusted p = (\S+)\)", said
    )
    tested = "from change_tests where p_adjusted <= 0.05 and direction is not null"
    limits = "least(abs(lower), abs(upper)), greatest(abs(lower), abs(upper))"
    tables = rows(built, f"select abs(effect), {limits}, p_adjusted {tested} order by 1")
    assert len(stated) == len(tables) > 0
    for numbers, row in zip(sorted([*map(float, each)] for each in stated), tables, strict=True):
        assert numbers == pytest.approx(row, rel=0.05)
    named = re.findall(r"(\w+) \((\d+)% to (\d+)%\)", said)
    drivers = rows(built, "select collocate, share_before, share_after from shift_drivers")
    assert named and set(named) <= {
        (word, f"{100 * one:.0f}", f"{100 * two:.0f}") for word, one, two in drivers
    }
    ((cut,),) = rows(
        built, "select change_bin from change_tests where measure = 'shift' and study = 'to_death'"
    )
    risen = [word for word, before, after in named if int(after) > int(before)]
    assert risen and min(dialog["years"]) >= int(cut[:4])
    own = f"status = 'kept' and bin >= '{cut}' and collocate in {risen}"
    assert rows(built, f"select count(*) from attestations where {own}") == [(counts(dialog)[1],)]


def test_lines_show_each_word_and_period_in_its_true_share(page):
    words = ["put"] * 63 + [f"rare{number}" for number in range(37)]
    hits = pl.DataFrame(
        [(year, word) for year, times in ((1700, 30), (1750, 8), (1800, 2)) for word in words * times],
        ["year", "match"],
        orient="row",
    ).with_columns(
        **dict.fromkeys(["doc_id", "author", "title", "left_context", "right_context", "key"], pl.lit("all")),
        position=pl.int_range(pl.len()),
        bin=pl.format("{}-{}", "year", pl.col("year") + 49),
    )
    section = Section("", "")
    section.add_lines(fair_sample(hits, "match"), "key", hits)
    by_word = hits.with_columns(key="match")
    section.add_lines(spread_over_time(by_word, ["key", "bin"], 12), "key", by_word)
    stored = {"lines": section.lines, "totals": section.totals, "sources": list(section.sources.numbers)}
    page.set_content((TEMPLATES / "dialog.html").read_text(encoding="utf-8"))
    page.add_script_tag(path=TEMPLATES / "lines.js")
    page.evaluate(f"bins = {hits['bin'].unique().to_list()}")

    def shown(keys, period=None):
        return page.evaluate(f"showLines({json.dumps(stored)}, '', {keys}, {json.dumps(period)}), {DIALOG}")

    every, last, some = shown(["all"]), shown(["all"], "1800-1849"), shown(sorted(set(words)))
    assert (counts(every), counts(last), counts(some)[1]) == ([200, 4000], [200, 200], 4000)
    assert Counter(every["years"]) == {1700: 150, 1750: 40, 1800: 10}
    for each in (every, last, some):
        assert each["words"].count("put") / len(each["words"]) == pytest.approx(0.63, abs=0.03)
