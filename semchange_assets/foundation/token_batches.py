"""Reading a shard of tokens in bounded batches, since one text may be of any length."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

BATCH_TOKENS = 800_000  # more than an ordinary shard holds


def token_batches(path: Path, *columns: str, as_categories: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
    """Whole sentences in order, unless one alone is longer than a batch."""
    wanted = list(dict.fromkeys(["doc_id", "sentence", *columns])) if columns else None
    with pq.ParquetFile(path, read_dictionary=as_categories) as file:
        waiting: list[pl.DataFrame] = []
        left = file.metadata.num_rows
        for part in file.iter_batches(BATCH_TOKENS // 8, columns=wanted):
            waiting.append(pl.DataFrame(part))
            left -= len(part)
            if not left:
                yield pl.concat(waiting, rechunk=True)
            elif sum(map(len, waiting)) >= BATCH_TOKENS:
                tokens = pl.concat(waiting, rechunk=True)
                in_last = pl.all_horizontal(pl.col(name) == pl.last(name) for name in ("doc_id", "sentence"))
                whole = tokens.select(in_last.arg_max()).item() or len(tokens)
                waiting = [tokens[whole:]]
                yield tokens[:whole]
