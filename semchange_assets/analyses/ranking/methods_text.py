"""The methods text's paragraph on the ranking."""

from semchange_assets.analyses.ranking.settings import DiscoverySettings


def describe(discovery: DiscoverySettings) -> str:
    return (
        f"Lemmas with at least {discovery.min_uses} uses, other than as names, were ranked by change in each "
        "word class. A word's vector in a bin was the mean of its contexts there (after Khodak et al. 2018), "
        "in one vector space shared by all bins, less the drift common to like words. At each cut between "
        "bins, its greatest change in similarity to another word, weighted by the widening or narrowing of "
        "its use, was compared with that in "
        f"{discovery.shuffles} runs with the dates shuffled among authors, at like frequency (Dubossarsky "
        "et al. 2017). Where the data allowed, this was tested, and tested again with bin and genre "
        "fitted together; the larger "
        "p-value was Benjamini-Hochberg-adjusted over all words. A word counted as changed only if its score "
        "also exceeded those of 95% of the words of like frequency."
    )
