import pytest

from semchange_assets.tagging.known_words import verb_of_participle


@pytest.mark.parametrize(
    ("norm", "verb"),
    [
        ("tired", "tire"),
        ("bored", "bore"),
        ("half-starved", "starve"),
        ("frozen", "freeze"),
        ("burnt", "burn"),
        ("prest", "press"),
        ("put", "put"),
        ("sick", None),
        ("dead", None),
        ("", None),
    ],
)
def test_a_participle_gives_its_verb(norm: str, verb: str | None) -> None:
    assert verb_of_participle(norm) == verb
