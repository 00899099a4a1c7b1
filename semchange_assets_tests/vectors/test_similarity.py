import numpy as np
import pytest

from semchange_assets.project.errors import SettingsError
from semchange_assets.vectors.similarity import ENGLISH_SETS, read_pairs, score_spaces
from semchange_assets.vectors.space import keyed_vectors
from semchange_assets_tests.small_project import build, edit_settings, rows


def random_space(words, seed=0):
    return keyed_vectors(words, np.random.default_rng(seed).normal(size=(len(words), 8)).astype(np.float32))


@pytest.mark.parametrize("name", ENGLISH_SETS)
def test_scores_equal_gensims(name):
    pairs = read_pairs(ENGLISH_SETS[name].read_text(), name)
    space = random_space(sorted({word for pair in pairs for word in pair[:2]})[20:])
    _, spearman, missing = space.evaluate_word_pairs(str(ENGLISH_SETS[name]))
    (row,) = score_spaces(pairs, {"own": space})
    assert (row["spearman"], row["coverage"]) == pytest.approx((spearman.statistic, 1 - missing / 100))


def test_spaces_are_compared_on_the_pairs_that_all_cover():
    pairs = read_pairs("a b 1\na c 2\nb c 3\na d 4\na e 5", "set")
    wide, narrow = score_spaces(
        pairs, {"wide": random_space(list("abcd")), "narrow": random_space(list("abc"))}
    )
    assert (wide["coverage"], narrow["coverage"], wide["pairs"], narrow["pairs"]) == (0.8, 0.6, 3, 3)
    assert wide["spearman"] == narrow["spearman"]


@pytest.mark.parametrize(
    "text", ["Cup\tmug\t8.5\r\n", "My set\nw1;w2;score\ncup;mug;8,5\n;;\n", '"cup","mug","8.5"']
)
def test_a_set_as_people_save_it(text):
    assert read_pairs(text, "set") == [("cup", "mug", 8.5)]


def test_a_bad_line_is_named():
    with pytest.raises(SettingsError, match="Line 2"):
        read_pairs("cup mug 8\ncup mug high", "set")


def test_the_check_warns_of_poor_vectors_and_not_of_good_ones(project):
    angles = np.linspace(0, 3, 60)
    (project / "v.txt").write_text("".join(f"w{at} {np.cos(x)} {np.sin(x)}\n" for at, x in enumerate(angles)))
    edit_settings(project, "[vectors]", '[vectors]\nfile = "v.txt"\nbenchmarks = { mine = "set.txt" }')
    for sign, warnings in ((-1, 0), (1, 1)):
        (project / "set.txt").write_text("".join(f"w0 w{at} {sign * at}\n" for at in range(1, 60)))
        build(project, "embedding_benchmarks")
        assert rows(
            project, "select round(spearman, 6) from embedding_benchmarks where benchmark = 'mine'"
        ) == [(-sign,)]
        assert len(rows(project, "from notes where message like '%too poor%'")) == warnings
