"""Ordinary frames, and the verdicts that rest on them."""

import json
import random

import numpy as np
import polars as pl
import pytest

from semchange_assets.analyses.constructions.method.measures import SCORED, measure_named
from semchange_assets.analyses.constructions.method.standing import place, standing
from semchange_assets.analyses.constructions.method.verdict import overall, under_controls
from semchange_assets.analyses.constructions.wording import lead
from semchange_assets.cli.findings import print_findings
from semchange_assets.registry import load_project
from semchange_assets_tests.small_project import FEELING, HARM, build, rows

PLACES = [
    "door",
    "window",
    "table",
    "bridge",
    "river",
    "garden",
    "market",
    "church",
    "castle",
    "harbour",
    "mill",
    "tower",
    "gate",
    "forest",
    "meadow",
    "village",
    "kitchen",
    "stable",
    "chapel",
    "tavern",
    "cottage",
    "fountain",
    "prison",
    "school",
    "shore",
    "valley",
    "road",
    "lake",
    "station",
    "theatre",
]
WORK = ["worked", "walked", "waited", "laboured", "rested", "marched"]


MEASURES = (*SCORED, "shift")


def frames_of(rng, count=40):
    return pl.DataFrame(
        [(f"frame {at}", name, rng.normal()) for at in range(count) for name in MEASURES],
        ["phrase", "measure", "movement"],
        orient="row",
    )


FRAMES = frames_of(np.random.default_rng(0))


def judged(movements, frames=FRAMES, within_chance=(), failing=(), control="within_genre"):
    """The rows of `change_tests`, overall first, and the controls."""
    moved = dict(zip(MEASURES, map(float, movements), strict=True))
    standings = standing(moved, frames)
    controls = [
        {
            "measure": name,
            "control": control,
            "outcome": "fails" if name in failing else "holds",
            "collocate": "put",
        }
        for name in MEASURES
    ]
    known = {"hits": 99, "blocks": 50, "reason": None, "change_bin": "1800-1849", "word": "going"}
    tests = [
        dict.fromkeys(["frames", "percentile", "usual_movement", "score"])
        | under_controls(
            known
            | {
                "measure": name,
                "movement": moved[name],
                "direction": "apart" if name != "frequency" else "up" if moved[name] > 0 else "down",
                "verdict": verdict,
                "p_value": p,
                "p_adjusted": 3 * p,
            },
            controls,
        )
        | place(name, standings)
        for name in MEASURES
        for verdict, p in [("no_evidence", 0.3) if name in within_chance else ("beyond_chance", 0.001)]
    ]
    return [overall(tests, controls, standings), *tests], controls


def verdict(*arguments, **options):
    return judged(*arguments, **options)[0][0]["verdict"]


def test_about_one_ordinary_phrase_in_ten_has_changed_even_among_frames_that_did():
    rng, alarms, found = np.random.default_rng(0), 0, 0
    for _ in range(100):
        frames = frames_of(rng).with_columns(pl.col("movement") + 9 * (pl.int_range(pl.len()) < 12))
        alarms += verdict(rng.normal(size=3), frames) == "changed"
        found += verdict(rng.normal(3, size=3), frames) == "changed"
    assert 2 <= alarms <= 13
    assert found >= 85


def test_the_verdict_rests_on_meaning_and_growth_that_are_beyond_chance_and_hold():
    assert verdict([5, 0, 0]) == verdict([0, 5, 0]) == verdict([2, 2, 0]) == "changed"
    assert verdict([0, 0, 9]) == verdict([0, -5, 0]) == verdict([1, 0, 0]) == "drift"
    assert (
        verdict([5, 0.5, 0], within_chance=["meaning"])
        == verdict([5, 0.5, 0], failing=["meaning"])
        == "drift"
    )
    assert verdict([5, 5, 0], failing=["meaning"]) == "changed"
    for control, expected in [("within_corpus", "drift"), ("within_source", "changed")]:
        assert verdict([5, 0.5, 0], failing=["meaning"], control=control) == expected
    assert verdict([5, 5, 0], failing=MEASURES) == "genre"
    assert verdict([5, 5, 0], within_chance=MEASURES) == "no_evidence"
    assert verdict([5, 5, 0], FRAMES[:57]) == "beyond_chance"


def test_a_printed_count_of_frames_is_the_count_that_it_names():
    own = FRAMES.filter(measure="frequency")["movement"]
    assert judged([0, 0.7, 0])[0][2]["frames_behind"] == (own < 0.7).sum()
    assert judged([0, -0.7, 0])[0][2]["frames_behind"] == (own > -0.7).sum()


def test_a_finding_says_what_happened_then_how_sure_then_how_unusual():
    def said(*arguments, **options):
        return lead(*judged(*arguments, **options), [])[1]

    assert said([0, np.log(90), 0], within_chance=["meaning", "shift"]) == (
        "It becomes about 90 times as common, allowing for genre. That is beyond chance, and holds within "
        "genres. In meaning and growth together it stands out from ordinary frames."
    )
    assert said([0, 0, 9], within_chance=SCORED) == (
        "It takes other collocates from 1800 on. That is beyond chance, and holds within genres. It is not "
        "called changed, since it does not stand out from ordinary frames in meaning and growth together."
    )
    assert said([0, -5, 0]).endswith("(a decline lowers that score).")
    options = {"within_chance": SCORED, "failing": ["shift"], "control": "without_top_collocate"}
    assert "beyond chance, though for shift it does not hold without 'put'." in said([0, 0, 9], **options)
    carried = said([5, 0, 0], failing=["meaning"], control="within_source")
    assert carried.startswith("'going' stands in other contexts from 1800 on")
    assert "though for meaning it does not hold within sources." in carried


def test_a_fall_is_stated_without_a_minus():
    test = {"direction": "down", "movement": -np.log(3), "effect": -32.0, "lower": -52.0, "upper": -13.0}
    assert measure_named("frequency").state(test, []) == (
        "its rate falls by about 67%: within genres, the hits in a million words go down by 32 "
        "(95% interval 13 to 52)."
    )


def text(year, rng):
    """Everywhere people come to work, and only at the door do they come to feel, and more often."""
    sentences = [f"The widow {verb} the man with a cruel knife." for verb in HARM]
    sentences += [f"The story {verb} her happy heart." for verb in FEELING]
    sentences += [f"All day they {verb} hard and long." for verb in WORK]
    for spot in PLACES:
        for _ in range(rng.randint(1, 4) * (3 if spot == "door" and year >= 1800 else 1)):
            later = FEELING if spot == "door" else WORK if rng.random() < 0.4 else HARM
            sentences.append(f"They {rng.choice(later if year >= 1800 else HARM)} them at the {spot}.")
    rng.shuffle(sentences)
    return "\n\n".join(sentences)


@pytest.mark.slow
def test_only_what_outdoes_the_common_drift_has_changed(tmp_path, capsys):
    rng = random.Random(1)
    texts = (
        {
            "id": year,
            "year": year,
            "author": f"Author{year}",
            "source": "AB"[year % 2],
            "text": text(year, rng),
        }
        for year in range(1700, 1900, 3)
    )
    (tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, texts)))
    (tmp_path / "semchange.toml").write_text(
        'workers = 1\n[bins]\nstart = 1700\nend = 1899\nwidth = 50\n[corpora.tales]\npath = "texts.jsonl"\n'
        "[cleaning]\ndrop_duplicates = false\n[vectors]\ndimensions = 8\n"
        + "".join(
            f'[constructions.{spot}]\nphrase = "at the {spot}"\ncollocate = "VERB"\nposterior_draws = 100\n'
            for spot in ("door", "mill")
        )
    )
    build(tmp_path, "change_tests")
    assert rows(tmp_path, "select study, verdict from change_tests where measure = 'overall' order by 1") == [
        ("door", "changed"),
        ("mill", "drift"),
    ]
    frames = {
        phrase for (phrase,) in rows(tmp_path, "select phrase from ordinary_frames where study = 'door'")
    }
    assert len(frames) >= 25
    assert frames <= {f"at the {spot}" for spot in PLACES[1:]}
    shared = tmp_path.glob("data/store/*.ordinary_frames/all/*/frame_movements.parquet")
    assert len({path.parent.name for path in shared}) == 1

    build(tmp_path, "door")
    print_findings(load_project(tmp_path), ["door"])
    said = " ".join(capsys.readouterr().out.split())
    assert "CHANGED. " in said
    assert f"among {len(frames)} ordinary frames such as 'at the " in said
    assert "Meaning: 'door' stands in other contexts from 1800 on" in said
    assert "It holds within sources" in said
