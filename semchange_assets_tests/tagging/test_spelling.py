import pytest

from semchange_assets.tagging.annotate import normalise_phrase
from semchange_assets.tagging.known_words import verb_of_participle


@pytest.mark.parametrize(
    ("form", "norm", "lemma"),
    [
        ("stabd", "stabbed", "stab"),
        ("kil'd", "killed", "kill"),
        ("burnt", "burnt", "burn"),
        ("prest", "pressed", "press"),
        ("sterued", "starved", "starve"),
        ("ſtarued", "starved", "starve"),
        ("co\u0304demned", "condemned", "condemn"),
        ("vvhipped", "whipped", "whip"),
    ],
)
def test_participles_get_modern_verb_lemmas(tag, form, norm, lemma):
    word = tag(f"He was {form} to death.").row(2, named=True)
    assert (word["form"], word["norm"], word["lemma"], word["tag"]) == (form, norm, lemma, "VBN")


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("It vexeth me and hath done", "it vex i and have do"),
        ("Thou knowest what he spake", "thou know what he speak"),
        ("They found the men who lay there", "they find the man who lie there"),
        ("They will lay better eggs", "they will lay good egg"),
        ("He betook himself to them", "he betake himself to they"),
        ("hee heth receaued yor lettre", "he have receive your letter"),
        ("yf you pleas to sende it", "if you please to send it"),
        ("I haue sould the horsse", "i have sell the horse"),
    ],
)
def test_lemmas(tag, text, lemmas):
    assert " ".join(tag(text)["lemma"]) == lemmas


@pytest.mark.parametrize(
    ("printed", "modern"),
    [
        ("to deathe", "to death"),
        ("to deth", "to death"),
        ("To Deathe", "to death"),
        ("the fhip", "the ship"),
        ("half-starued", "half-starved"),
        ("Iohn neuer came vnto the citie", "john never came unto the city"),
        ("yor lettre w=ch= shalbe sent wth speede", "your letter which shall be sent with speed"),
        ("I thinke yt ye king is wiser then I", "i think that the king is wiser than i"),
        ("if ye will haue yt, then come", "if ye will have it , then come"),
        ("I muste nedes haue it", "i must needs have it"),
        ("wee doe hope to bee there", "we do hope to be there"),
        ("I loue thee, it is vnpossible", "i love thee , it is unpossible"),
    ],
)
def test_old_spellings_become_modern(printed, modern):
    assert " ".join(normalise_phrase(printed)) == modern


@pytest.mark.parametrize(
    "text",
    [
        "A bee stung the doe , and then a wee lad saw the hart",
        "The colour of the theatre was realised in grey , whilst the gaol burnt",
        "Syme met Browne , Clarke and Tomasz Staub in Kyiv",
        "She tweeted a selfie of the quokka to her fam",
        "His fame will dye the cloth of the café or cafe",
        "They flew to Hokkaidō , says https://example.org/~haue?a=b",
    ],
)
def test_modern_words_are_left_alone(text):
    assert normalise_phrase(text) == text.lower().split()


@pytest.mark.parametrize(("form", "verb"), [("frightened", "frighten"), ("tyred", "tire")])
def test_a_participle_that_may_be_an_adjective_still_leads_to_its_verb(tag, form, verb):
    word = tag(f"He was {form} to death, and neuer came.").row(2, named=True)
    assert word["pos"] in ("VERB", "ADJ")
    assert verb_of_participle(word["norm"]) == verb


@pytest.mark.parametrize(
    ("form", "norm"),
    [("Nicea", "nicea"), ("Conradus", "conradus"), ("Quirinault", "quirinault"), ("militaris", "militaris"),
     ("nicke", "nick"), ("nie", "nigh"), ("Souldiours", "soldiers"), ("heav'n", "heaven"), ("nyce", "nice")],
)  # fmt: skip
def test_a_word_in_its_own_right_is_not_respelt(tag, form, norm):
    assert tag(f"And they neuer came vnto the {form} againe.")["norm"][6] == norm


def test_a_town_is_no_adjective(tag):
    tags = tag("The Councell of Nice was helde by nice men.")["pos"]
    assert (tags[3], tags[7]) == ("PROPN", "ADJ")


def test_an_illegible_word_is_read_only_when_one_word_fits(tag):
    frame = tag("He •illed the s••••e \u3008◊\u3009 to d•ath")
    assert frame["form"].to_list() == ["He", "•illed", "the", "s••••e", "\u3008◊\u3009", "to", "d•ath"]
    assert frame["lemma"].to_list() == ["he", "•illed", "the", "s••••e", "\u3008◊\u3009", "to", "death"]
    assert frame["pos"][4] == "X"
