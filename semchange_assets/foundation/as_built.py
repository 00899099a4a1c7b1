"""The texts and tokens as they were last built, for a reader who would not wait for a run."""

from collections.abc import Collection

from semchange_assets.analysis import Lineage, Project
from semchange_assets.engine.records import Record, Step
from semchange_assets.engine.scan import Scan
from semchange_assets.engine.store import Store
from semchange_assets.engine.table import Table
from semchange_assets.foundation.tables.corpus import CleanedCorpus, Documents, TaggedTokens
from semchange_assets.foundation.tables.index import TokenIndex
from semchange_assets.foundation.tables.vectors import Embeddings
from semchange_assets.project.errors import SemchangeError

TABLES = (Documents, CleanedCorpus, TokenIndex, Embeddings)


def corpus_as_built(store: Store) -> Scan:
    """An index points into its passages, so each comes with those that it was made from."""
    indexes = store.whole_records(TokenIndex.table_name())
    passages = [_source(store, _source(store, index, TaggedTokens), CleanedCorpus) for index in indexes]
    records = {table: store.whole_records(table.table_name()) for table in (Documents, Embeddings)}
    paths = {
        table: [path for record in own for path in store.files(record, table.table_name())]
        for table, own in (records | {TokenIndex: indexes, CleanedCorpus: passages}).items()
    }
    scan = Scan(paths)
    rows = {table: scan(table).collect() for table in (Documents, TokenIndex)}
    if "last_year" not in rows[Documents]:  # stored by an earlier version
        rows[Documents] = rows[Documents].with_columns(last_year="year")
    return scan.with_rows({table: own.lazy() for table, own in rows.items()})


def _source(store: Store, record: Record, table: type[Table]) -> Record:
    step = Step(table.table_name(), record.bin)
    for each in filter(None, (store.record(step), store.previous(step))):
        if each.content_hash(step.stage, step.bin) == record.fingerprint.inputs.get(
            str(step)
        ) and store.is_whole(each):
            return each
    raise SemchangeError(
        f"The texts of {record.bin} are half rebuilt. Wait for the run, or use `semchange run token_index`."
    )


class AsBuilt(Lineage):
    """It gives `corpus` even if that is stale. Other tables must be up to date, as ever."""

    def __init__(self, project: Project, corpus: Scan) -> None:
        super().__init__(project)
        self.corpus = corpus

    def published(
        self, *tables: type[Table], bins: Collection[str] = (), study: str | None = None, by_running: str = ""
    ) -> Scan:
        if not set(tables) <= set(TABLES):
            return super().published(*tables, bins=bins, study=study, by_running=by_running)
        if not self.corpus.paths[TokenIndex] and self.project.settings.corpora:
            raise SemchangeError("The texts are not indexed yet. Use `semchange run` first.")
        return self.corpus
