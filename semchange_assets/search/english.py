"""The English words that the choice of a collocate relies on."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COPULAS = _words("be seem look feel become grow get appear")
# They may stand between a phrase and what it depends on: sick almost to death.
OF_DEGREE = _words("almost even half quite nearly all just simply fairly literally well-nigh enough indeed")

GRADABLE_ADVERBS = _words("well ill hard long much little fast late soon near far close often loud high low")
# A dictionary has these as adjectives too, but no intensifier modifies them.
UNGRADABLE_ADVERBS = _words(
    "only very even just first last next then once now so too up down in out on off over back away about "
    "around round through together enough home there here before after ago more most"
)
QUANTIFIERS = _words("many more most few several other another such same own certain first last second rest")

# By preposition: words that take it as their own complement, so that it says nothing of the clause's verb.
FIXED_BEFORE = {
    "to": _words(
        "nigh near neer nearer nearest close next subject liable obnoxious obedient disobedient faithful "
        "constant like akin equal equivalent preferable superior inferior prior previous subsequent contrary "
        "opposite as due indifferent averse susceptible similar according"
    ),
}
NOUNS_BEFORE = {
    "to": _words(
        "way road path highway passage journey door gate entrance approach step prelude prologue preparative "
        "resemblance likeness indifference aversion regard respect reference relation subjection obedience "
        "bondage exposure nearness willingness condemnation sentence"
    ),
}
# These do so after "a", and are otherwise objects: fell a prey to death, but put his enemies to death.
ROLES_BEFORE = {"to": _words("prey victim sacrifice spoil slave enemy friend stranger brother sister guide")}
