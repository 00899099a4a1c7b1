"""Hits and collocates, through the real tagger."""

import json

import pytest

from semchange_assets import open_project
from semchange_assets.project.errors import SettingsError
from semchange_assets_tests.corpus.test_documents import make
from semchange_assets_tests.small_project import build, rows, semchange

TO_DEATH = 'phrase = "to death"\ncollocate = "VERB"'
AWFULLY = 'phrase = ["awfully", "terribly"]\ncollocate = ["ADJ", "VERB", "ADV"]'
ANSWER = "if(status = 'kept', collocate, reason)"


def study(root, settings, *texts, columns=ANSWER):
    records = (text if isinstance(text, dict) else {"text": text} for text in texts)
    lines = "\n".join(
        json.dumps({"id": f"{at:02}", "year": 1700} | record) for at, record in enumerate(records)
    )
    build(make(root, {"texts/all.jsonl": lines}, f"[constructions.s]\n{settings}"), "attestations")
    return [row[0] for row in rows(root, f"select {columns} from attestations order by doc_id, position")]


@pytest.mark.parametrize(
    ("settings", "cases"),
    [
        (
            TO_DEATH,
            {
                "Hee was sterued to deathe.": "starve",
                "The king putteth him to death.": "put",
                "They put all his enemies to death, and burned the town.": "put",
                "I am tired almost to death.": "tire",
                "She was sick to death of it.": "sick",
                "The judge sentenced the condemned man to death.": "sentence",
                "By the court he was to death condemned.": "condemn",
                "She walked on her way to death.": "it is attached to a noun",
                "He fell a prey to death.": "it is attached to a noun",
                "We labour from birth to death.": "it is part of a fixed expression",
                "He was nigh to death.": "it is part of a fixed expression",
                "It brought him to death's door.": "it is part of a fixed expression",
                "My mother was 〈◊〉 to death.": "the collocate is illegible",
                "He laughed. To death!": "no VERB within 15 words",
            },
        ),
        (
            AWFULLY,
            {
                "He looked awfully severe.": "severe",
                "She suffered terribly, poor thing.": "suffer",
                "They did it awfully well.": "well",
                "I know how terribly the fire burned.": "burn",
                "awfully pretty": "pretty",
                "It was awfully kind of you.": "kind",
                "He was terribly in earnest.": "it modifies a phrase, not a word",
            },
        ),
        (
            'phrase = "awfully"\ncollocate = "ADJ"',
            {"The old dog barked awfully at strange men.": "it modifies a word of the class VERB"},
        ),
        (
            'phrase = "continue to"\ncollocate = "VERB"',
            {
                "Those who came continue to be sorely tried.": "try",
                "Prices continue to be such as should alarm us.": "be",
                "We continue to, as it were, drift.": "drift",
                "The rains continue to the day we sail.": "no infinitive follows",
            },
        ),
        (f"{TO_DEATH}\nwindow = 2", {"They beat the poor man to death.": "it is attached to a noun"}),
        ('phrase = "of gold"\ncollocate = "NOUN"\nside = "right"', {"A cup of gold and a plate.": "plate"}),
    ],
    ids=["to death", "intensifiers", "another class", "auxiliaries", "window", "side"],
)
def test_collocates(tmp_path, settings, cases):
    assert study(tmp_path, settings, *cases) == list(cases.values())


def test_what_a_query_marks_is_never_set_aside_by_a_built_in_rule(tmp_path):
    query = """query = ['@[] "to" "death"']"""
    assert study(tmp_path, query, "On her way to death.", "From birth to death.") == ["way", "birth"]


def test_a_far_collocate_is_flagged(tmp_path):
    texts = "They beat him to death.", "They beat him with sticks, and with stones, to death."
    assert study(tmp_path, TO_DEATH, *texts, columns="doubtful") == [False, True]


def test_a_repeated_passage_counts_at_its_first_use(tmp_path):
    verse = "Whoever takes the ox of his neighbour by night shall be put to death before the elders at the gate of the city, and none shall mourn."
    texts = (
        {"text": f"So it says. {verse}", "year": 1710},
        {"text": f"{verse} Mark that well, and forget it not, for it concerns us all."},
    )
    assert study(tmp_path, f"{TO_DEATH}\n[cleaning]\ndrop_duplicates = false", *texts) == [
        "it repeats an earlier passage",
        "put",
    ]


def test_each_exclusion_has_its_count(tmp_path):
    rules = """exclude = ["to death by", '"unto" "death"']\nexclude_collocates = "Put" """
    study(
        tmp_path,
        f"{TO_DEATH}\n{rules}",
        "He was put to death.",
        "He was stung to death by bees.",
        "I am bored to death.",
    )
    assert dict(rows(tmp_path, "select rule, sum(hits) from exclusion_counts group by rule")) == {
        "excluded: to death by": 1,
        'excluded: "unto" "death"': 0,
        "excluded collocate: put": 1,
    }


def test_a_study_has_its_own_period_and_genres_and_so_do_its_rates(tmp_path):
    texts = [
        {"text": f"They {verb} him to death.", "year": year, "genre": genre}
        for verb, year, genre in (
            ("beat", 1700, "Drama"),
            ("kicked", 1720, "drama"),
            ("stoned", 1700, "sermon"),
        )
    ]
    assert study(tmp_path, f'{TO_DEATH}\nend = 1710\ngenres = "drama"', *texts) == ["beat"]
    assert rows(tmp_path, "select sum(words) from searched_words") == [(5,)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('phrase = "to death"', "needs collocate"),
        (f'{TO_DEATH}\ncorpora = "cc"', "Did you mean c"),
        ("""phrase = '"to" "death"'\ncollocate = "VERB" """, "looks like a query"),
        ("""query = '@[pos="VERB" "to"'""", r"\[constructions.s\] The query"),
    ],
)
def test_a_mistake_is_named_before_anything_is_built(tmp_path, settings, message):
    with pytest.raises(SettingsError, match=message):
        study(tmp_path, settings, "Words.")
    assert not (tmp_path / "data" / "store").exists()


def test_even_bins_cuts_samples_to_the_smallest(tmp_path):
    texts = [
        {"text": "They beat him to death.", "year": year} for year in [1700] * 12 + [1750] * 20 + [1800] * 3
    ]
    study(tmp_path, f"{TO_DEATH}\neven_bins = true", *texts)
    build(tmp_path, "collocate_samples")
    assert rows(tmp_path, "select count(*) from collocate_samples group by bin") == [(12,), (12,)]


def test_kwic(built):
    lines = semchange(built, "kwic", "to", "deathe", "--limit", "5")
    assert "90 hits; 5 shown" in lines.stderr
    assert len({line.index("to death") for line in lines.stdout.splitlines()}) == 1
    hits = json.loads(semchange(built, "kwic", '@[lemma="stab"] []{2} "to"', "--format", "json").stdout)
    assert len(hits) == rows(built, "select count(*) from attestations where collocate = 'stab'")[0][0]
    assert {hit["collocate"] for hit in hits} == {"stab"}


def test_kwic_sorts_filters_samples_and_widens(built):
    def lines(*options):
        return json.loads(semchange(built, "kwic", "to death", "--format", "json", *options).stdout)

    chosen = lines(
        "--sort",
        "left",
        "--years",
        "1760-1811",
        "--author",
        "author b",
        "--genre",
        "Fiction",
        "--context",
        12,
    )
    assert {(line["author"], line["genre"], line["bin"]) for line in chosen} == {
        ("Author B", "fiction", "1750-1799"), ("Author B", "fiction", "1800-1849"),
    }  # fmt: skip
    nearest = [line["left_context"].split()[-1] for line in chosen]
    assert (nearest, len(nearest)) == (sorted(nearest), 12)
    assert max(len(line["left_context"]) for line in chosen) <= 12
    drawn = open_project(built).search("to death", sample=7)
    assert [line["left_context"] for line in lines("--sample", 7)] == drawn["left_context"].tolist()
    assert "Did you mean fiction?" in semchange(built, "kwic", "to", "--genre", "fictio", status=2).stderr


def test_count_agrees_with_the_study(built):
    counted = json.loads(
        semchange(built, "count", "to death", "--collocate", "verb", "--format", "json").stdout
    )
    assert [(row["bin"], row["words"], row["hits"]) for row in counted] == rows(
        built, "select bin, words, hits from construction_frequencies where hits > 0 order by 1"
    )
    assert counted[0]["collocates"].startswith("burn 5, crush 5")
    assert open_project(built).count('"jazz"', by="author")["hits"].tolist() == [1] * 5
