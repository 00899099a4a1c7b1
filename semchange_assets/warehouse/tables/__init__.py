"""Every table of the catalog, in the order of the lineage."""

from semchange_assets.warehouse.table import Table
from semchange_assets.warehouse.tables import constructions, corpus, marts, models, senses, vectors

CATALOG_TABLES: tuple[type[Table], ...] = (
    corpus.Documents,
    corpus.CleanedCorpus,
    corpus.ForeignText,
    corpus.TaggedTokens,
    corpus.TextQuality,
    corpus.CorpusQuality,
    marts.CorpusComposition,
    vectors.Embeddings,
    vectors.EmbeddingBenchmarks,
    vectors.PolarityAnchors,
    constructions.Attestations,
    constructions.SearchedWords,
    marts.ConstructionFrequencies,
    marts.FirstAttestations,
    constructions.CollocateSamples,
    constructions.BootstrapClusterStats,
    constructions.CollocateNeighbours,
    constructions.CollocateSentiment,
    models.PosteriorSummaries,
    models.ModelComparison,
    models.PosteriorDraws,
    models.PosteriorPredictions,
    senses.Coordinations,
    senses.SenseClusters,
    senses.SenseUnits,
    senses.SenseUnitClusters,
    senses.SensePaths,
)
