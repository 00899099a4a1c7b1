import pytest

from semchange_assets.tagging.tokens import tokenise


def cut(text):
    """Tokens with spaces between, and a bar before each later sentence."""
    tokens = tokenise([text])
    words = zip(tokens.form_id, tokens.opens_sentence, strict=True)
    return " ".join("| " * int(opens) + tokens.forms[form] for form, opens in words).removeprefix("| ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kil'd, he'd don’t King's", "kil'd , he 'd do n’t King 's"),
        ("'Tis shalbe cannot", "'T is shal be can not"),
        ("_very_ well--yes", "very well -- yes"),
        ("d•ath \u2329◊\u232a wor\u3008…\u3009s, so", "d•ath \u2329◊\u232a wor\u3008…\u3009s , so"),
        ("fro\u0304 w=ch= y^e sea-coast", "fro\u0304 w=ch= y^e sea-coast"),
        ("Mr. J. Smith paid 1,000.50 &c. Then", "Mr. J. Smith paid 1,000.50 &c. Then"),
        ("“Go!” said he. “Why?” She went.", "“ Go ! ” said he . | “ Why ? ” | She went ."),
        (
            "with .xx. men and 300. Spaniards in 1588. Drake",
            "with .xx. men and 300 . Spaniards in 1588 . | Drake",
        ),
        ("to death-and more, bread-and-butter", "to death - and more , bread-and-butter"),
        ("I 'm here.--Are you?—she asked", "I 'm here . -- | Are you ? — she asked"),
        ("It rose by 30. The rest fell", "It rose by 30 . | The rest fell"),
    ],
)
def test_tokens_and_sentences(text, expected):
    assert cut(text) == expected
