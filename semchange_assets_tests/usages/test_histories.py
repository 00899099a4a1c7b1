"""Senses, shares, events and names, on invented vectors."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from semchange_assets.analyses.usages.method.events import BY_GENRE, with_confirmation
from semchange_assets.analyses.usages.method.history import trace_word
from semchange_assets.analyses.usages.method.induction import join_groups
from semchange_assets.analyses.usages.method.naming import Name
from semchange_assets.analyses.usages.method.ordinary import Ordinary, vectors_of
from semchange_assets.analyses.usages.methods_text import describe
from semchange_assets.analyses.usages.names_file import add_names, read_names
from semchange_assets.analyses.usages.settings import UsageSettings
from semchange_assets.analyses.usages.tables import UsageEvents, UsageSenseUses, UsageVectors
from semchange_assets.analyses.usages.wording import state_event
from semchange_assets.engine.scan import Scan
from semchange_assets.inference.significance import benjamini_hochberg
from semchange_assets.project.errors import SettingsError
from semchange_assets.vectors.encoder import EnglishEncoder
from semchange_assets.vectors.geometry import unit
from semchange_assets.vectors.ordinary import describe_periods

AXES = np.eye(40)
NOISE = np.append(
    np.full(30, 0.3), [1.3, 1.1, 1, 0.8, 0.7, 0.6, 0.5, 0.5, 0.4, 0.3]
)  # a few axes matter most
YEARS = np.arange(1700, 1900)
IS_LATE = YEARS >= 1800
IS_ODD = YEARS % 2 == 1


def usages(rng, offsets=0, word="w", **columns):
    """One use by each year's author. Every word drifts along the last axis."""
    vectors = (
        5 * AXES[0] + rng.normal(size=(len(YEARS), 40)) * NOISE + np.outer(IS_LATE, 2 * AXES[-1]) + offsets
    )
    first = YEARS // 50 * 50
    return pl.DataFrame(
        {
            "word": word,
            "year": YEARS,
            "last_year": YEARS,
            "author_id": YEARS.astype(str),
            "genre": "tale",
            "target": "w",
            "pos": "NOUN",
        }
        | {"bin": [f"{each}-{each + 49}" for each in first], "vector": unit(vectors)}
        | columns
    )


def styles(words):
    uses = pl.concat(words)
    return describe_periods(uses, vectors_of(uses), uses["bin"])


@pytest.fixture(scope="module")
def ordinary():
    rng = np.random.default_rng(0)
    return Ordinary(styles(usages(rng, word=str(number)) for number in range(6)))


def traced(ordinary, offsets=0, seed=1, named=(), **columns):
    history = trace_word(usages(np.random.default_rng(seed), offsets, **columns), ordinary, None, named)
    return history.uses, with_confirmation(
        UsageEvents.frame([{"word": "w"} | each for each in history.events])
    )


def sense(has, axis=1, size=7):
    return np.outer(has, size * AXES[axis])


def test_the_style_of_a_period_is_no_sense(ordinary):
    uses, events = traced(ordinary)
    assert (uses["sense"].max(), events.select("kind", "confirmed").rows()) == (1, [("existing", False)])


def test_an_inflected_form_is_no_sense(ordinary):
    is_plural = IS_LATE & IS_ODD
    assert traced(ordinary, sense(is_plural, size=3.5))[0]["sense"].max() == 2
    assert (
        traced(ordinary, sense(is_plural, size=3.5), target=np.where(is_plural, "ws", "w"))[0]["sense"].max()
        == 1
    )


@pytest.mark.parametrize(
    ("has", "kind"), [(IS_LATE & IS_ODD, "novel_unrelated"), (~IS_LATE & IS_ODD, "lost")]
)
def test_a_sense_that_comes_or_goes_is_confirmed_and_dated(ordinary, has, kind):
    uses, events = traced(ordinary, sense(has))
    assert adjusted_rand_score(has, uses["sense"]) == 1
    event = events.row(1, named=True)
    assert (event["kind"], event["confirmed"]) == (kind, True)
    assert 1785 <= event["earliest"] <= 1800 <= event["latest"] <= 1815


def test_a_range_over_most_of_the_years_is_not_given_as_a_date(ordinary):
    slow = np.random.default_rng(3).random(len(YEARS)) < np.linspace(0.02, 0.8, len(YEARS))
    for has, is_dated in ((slow, False), (IS_LATE & IS_ODD, True)):
        event = traced(ordinary, sense(has))[1].row(1, named=True) | {"name": "new", "form": None}
        assert event["confirmed"]
        assert (event["is_dated"], str(event["year"]) in state_event(event)) == (is_dated, is_dated)


def test_a_young_sense_is_kept_apart_though_it_lies_near_an_old_one():
    rng = np.random.default_rng(1)
    periods = np.repeat(np.arange(8), 50)
    groups = ((periods >= 6) & (np.arange(400) % 4 == 0)).astype(int)
    # The same share of the late uses, but then it has some early ones too.
    older = np.maximum(groups, np.arange(400) % 20 == 1)
    for labels, senses in ((groups, [0, 1]), (older, [0, 0])):
        vectors = rng.normal(size=(400, 40)) / 20 + sense(labels, size=0.7)
        assert join_groups(vectors, labels, np.zeros(2), periods, 1, 8).tolist() == senses


def test_senses_that_stay_as_they_are_raise_few_false_alarms(ordinary):
    rng = np.random.default_rng(5)
    found = [traced(ordinary, sense(rng.random(len(YEARS)) < 0.4), seed)[1] for seed in range(30)]
    assert sum(len(each) == 2 for each in found) >= 25
    assert sum(each["confirmed"].any() for each in found) <= 2


def test_a_sense_that_was_rare_is_not_made_out_to_be_new(ordinary):
    has = np.where(IS_LATE, IS_ODD, YEARS % 10 == 1)
    uses, events = traced(ordinary, sense(has, size=3.5))
    assert (uses.filter(has & ~IS_LATE)["sense"] == 2).mean() >= 0.8
    assert events["kind"][1] == "broadening"


def test_a_sense_that_comes_with_a_genre_is_not_confirmed(ordinary):
    is_song = (np.random.default_rng(2).random(len(YEARS)) < 0.15) ^ IS_LATE
    events = traced(ordinary, sense(is_song), genre=np.where(is_song, "song", "tale"))[1]
    assert events["reason"].to_list()[:2] == [BY_GENRE, BY_GENRE]
    assert not events["confirmed"].any()


def test_one_author_cannot_confirm_a_sense(ordinary):
    has = (YEARS >= 1850) & IS_ODD
    assert not traced(ordinary, sense(has), author_id=np.where(has, "the one", YEARS.astype(str)))[1][
        "confirmed"
    ].any()


def test_a_name_follows_its_examples_and_one_name_merges(ordinary):
    offsets = sense(YEARS % 4 == 1) + sense(YEARS % 4 == 2, axis=2)
    first, second, unknown = (unit(5 * AXES[[0]] + 7 * AXES[[axis]]) for axis in (1, 2, 3))
    for seed in (1, 2):
        uses = traced(
            ordinary, offsets, seed, [(Name("w", "one", []), first), (Name("w", "none", []), unknown)]
        )[0]
        assert uses["name"].to_list() == ["one" if year % 4 == 1 else None for year in YEARS]
    uses = traced(ordinary, offsets, 1, [(Name("w", "One", []), first), (Name("w", "one", []), second)])[0]
    assert (uses["sense"].max(), uses["group"].max()) == (2, 3)


def test_a_senses_outermost_use_can_name_it(ordinary):
    vectors = usages(np.random.default_rng(1), sense(IS_ODD))["vector"].to_numpy()[IS_ODD]
    outermost = vectors[[(vectors @ vectors.mean(axis=0)).argmin()]]
    uses = traced(ordinary, sense(IS_ODD), 1, [(Name("w", "odd", []), outermost)])[0]
    assert uses["name"].is_not_null().to_list() == IS_ODD.tolist()


def test_the_adjustment_passes_over_what_was_not_tested():
    adjusted = benjamini_hochberg(pl.Series([0.04, None, 0.01])).to_list()
    assert adjusted == [pytest.approx(0.04), None, pytest.approx(0.02)]


def test_names_are_added_to_the_file_and_read_back(tmp_path):
    (path := tmp_path / "names.toml").write_text("\ufeff# mine", encoding="utf-8")
    names = [Name("train/NOUN", 'the "iron" road\\', ["by [train]\n", "a 猫 [trains]"])]
    add_names(path, names)
    assert read_names(path) == names
    assert path.read_text(encoding="utf-8").startswith("# mine\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[sense]\nword = "a"', "Each entry is a line"),
        ('[[sense]]\nword = "a"\nname = "b"', "needs word, name and examples"),
        ('[[sense]]\nword = "a"\nname = 2\nexamples = "[a]"', "text in quotes"),
        ('[[sense]]\nword = "a"\nname = "b"\nexamples = "by a"', "brackets"),
        ('[[sense]]\nword = "a/nn"\nname = "b"\nexamples = "[a]"', "word class"),
    ],
)
def test_a_faulty_file_of_names_says_what_to_write(tmp_path, text, message):
    (tmp_path / "names.toml").write_text(text)
    with pytest.raises(SettingsError, match=message):
        read_names(tmp_path / "names.toml")


def test_in_formulaic_texts_a_few_outlying_uses_are_no_sense():
    def formulaic(rng, **columns):
        """All uses are nearly alike, but for a wording that every twentieth has."""
        return usages(rng, 20 * AXES[0] + sense(YEARS % 20 == 0, size=9), **columns)

    rng = np.random.default_rng(0)
    controls, own = styles(formulaic(rng, word=str(number)) for number in range(6)), formulaic(rng)
    floors = (0, EnglishEncoder.LEAST_SENSE_DISTANCE)
    assert [trace_word(own, Ordinary(controls, each)).uses["sense"].max() for each in floors] == [2, 1]


def test_the_methods_text_says_that_senses_were_merged_by_hand():
    def described(senses):
        uses = pl.LazyFrame({"word": "train", "group": [1, 2, 3], "sense": senses})
        scan = Scan({}).with_rows(
            {UsageVectors: pl.LazyFrame({"encoder": ["a model"]}), UsageSenseUses: uses}
        )
        return describe(scan, UsageSettings.model_validate({}))

    assert "merged senses by hand (train, 3 into 2)" in described([1, 2, 1])
    assert "by hand" not in described([1, 2, 3])
