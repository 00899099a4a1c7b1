"""The Universal parts of speech."""

UNIVERSAL_POS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
LEAST_IN_A_CLASS = 0.05  # of a lemma's uses; fewer may be the tagger's mistakes
