"""The methods text's paragraph on the ranking."""

from semchange_assets.analyses.ranking.settings import DiscoverySettings


def describe(discovery: DiscoverySettings) -> str:
    return (
        f"Lemmas with at least {discovery.min_uses} uses, other than as names, were ranked by change in each "
        "word class. A word had two vectors in each bin: the mean of all its contexts there (after Khodak et "
        "al. 2018), and, if it was among the 5,000 commonest content words, the mean of an encoder's vectors "
        "for a sample of its uses. The drift common to like words was taken off. Movement was the variance "
        "between the two sides of a cut between bins, averaged over the cuts, less its mean in "
        f"{discovery.shuffles} runs with the dates shuffled among authors (Dubossarsky et al. 2017), and "
        "discounted where one neighbouring word accounted for it. A word counted as changed if it moved "
        "beyond those runs, with the Benjamini-Hochberg adjustment over all words; beyond as many runs "
        "shuffled within genre, where there were genres; and beyond 90% of the words that stood still, as "
        "estimated from the scores' mode and their spread below it (Efron 2004)."
    )
