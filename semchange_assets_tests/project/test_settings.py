from pathlib import Path

import pytest

from semchange_assets.project.errors import SettingsError
from semchange_assets.project.settings import BinSettings
from semchange_assets.registry import load_project

BINS = "[bins]\nstart = 1550\nend = 1669\nwidth = 50\n"
CORPUS = '[corpora.english]\npath = "texts"\n'
STUDY = '[constructions.to_death]\nphrase = "to death"\n'


def load(tmp_path, text):
    (tmp_path / "semchange.toml").write_text(text, encoding="utf-8")
    return load_project(tmp_path)


def test_bins_by_width_and_by_edges(tmp_path):
    assert load(tmp_path, BINS + CORPUS).bin_labels == ["1550-1599", "1600-1649", "1650-1669"]
    assert load(tmp_path, f"[bins]\nedges = [1550, 1640, 1950]\n{CORPUS}").bin_labels == [
        "1550-1639",
        "1640-1949",
    ]


def test_typing_habits_do_not_matter(tmp_path):
    typed = "\ufeff" + BINS.replace("1550", '"1550"') + CORPUS + STUDY + 'collocate = "verb "\nside = "Left"'
    settings = load(tmp_path, typed.replace("\n", "\r\n")).settings
    assert dict(settings) == dict(
        load(tmp_path, BINS + CORPUS + STUDY + 'collocate = ["VERB"]\nside = "left"').settings
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            BINS + CORPUS + "[vectors]\nepoch = 3",
            r"\[vectors\] epoch is not a setting. Did you mean epochs\?.*window",
        ),
        (BINS + CORPUS + "[sense]", r"sense is not a setting. Did you mean senses\?"),
        (BINS + CORPUS + "meta = 'x'", r"\[corpora.english\] meta .*Valid choices: path"),
        (
            BINS + CORPUS + STUDY + 'collocate = "VREB"',
            r"collocate cannot be 'VREB'. Did you mean VERB\?.*NOUN",
        ),
        (BINS + CORPUS + STUDY + 'collocate = "VERB"\nside = "both"', "Valid choices: left, right, either"),
        (
            BINS + CORPUS + "[constructions.to_death]",
            r"\[constructions.to_death\] needs phrase, query or hits",
        ),
        (BINS + CORPUS + 'language = "de"', "belongs at the top"),
        (BINS + CORPUS + STUDY.replace("to_d", "to-d") + 'collocate = "VERB"', "only the letters"),
        (BINS + CORPUS + 'studied = "sometimes"', "true or false"),
        (BINS + '[corpora]\npath = "texts"', r"section headed \[corpora.NAME\]"),
        (BINS, r"\[corpora.NAME\] section is missing"),
        (CORPUS, r"\[bins\] section is missing"),
        (BINS.replace("1669", "1500") + CORPUS, "lies before start"),
        (BINS.replace("= 50", "= 0") + CORPUS, "width = 0"),
        (BINS.replace("= 50", "= true") + CORPUS, "should be a number"),
        (BINS + "edges = [1550, 1670]\n" + CORPUS, "not both"),
        (BINS + CORPUS.replace('"texts"', "“texts”"), "straight quotes"),
        (BINS + CORPUS.replace("texts", r"C:\Users\texts"), "Write paths with /"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(SettingsError, match=message):
        load(tmp_path, text)


def test_sources_may_not_lie_among_derived_files(tmp_path):
    with pytest.raises(SettingsError, match="may be deleted"):
        load(tmp_path, BINS + CORPUS).locate("data/texts")


def test_the_repository_is_the_demo():
    root = Path(__file__).parents[2]
    assert (root / "semchange.toml").read_bytes() == (
        root / "semchange_assets/project/demo.toml"
    ).read_bytes()


@pytest.mark.parametrize(("end", "edges"), [(299, [1, 100, 200]), (300, [1, 101, 201])])
def test_bins_from_the_year_one_are_round_if_their_end_is(end, edges):
    assert [each.first for each in BinSettings(start=1, end=end, width=100).periods()] == edges
