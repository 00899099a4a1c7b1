"""Tokens per CPU second from raw text to tagged frames, beside spaCy's small model in the same run.

python -m semchange_assets_tests.benchmarks.tagging REFERENCE_DATA [--spacy NAME_OR_PATH] [--bin 1550]
"""

import itertools
import resource
import time
from pathlib import Path

import click
import polars as pl

from semchange_assets.tagging.annotate import normalise_phrase, tag_passages
from semchange_assets.tagging.training.reference import paragraphs_by_text

SPACY_WORDS = 150_000


def spacy_rate(pipeline: str, paragraphs: list[str]) -> float:
    import spacy

    nlp = spacy.load(pipeline, exclude=["parser", "ner", "senter"])
    started = time.process_time()
    tokens = sum(len(doc) for doc in nlp.pipe(paragraphs))
    return tokens / (time.process_time() - started)


@click.command()
@click.argument("reference", type=click.Path(exists=True, path_type=Path))
@click.option("--spacy", "pipeline", default="en_core_web_sm", show_default=True)
@click.option(
    "--bin", "first_year", default=1550, show_default=True, help="1550 has the most distinct forms."
)
def main(reference: Path, pipeline: str, first_year: int) -> None:
    texts = paragraphs_by_text(reference / "english", first_year, first_year)
    rows = ((str(doc), *passage) for doc, text in enumerate(texts) for passage in enumerate(text))
    chunks = iter(lambda: list(itertools.islice(rows, 10_000)), [])
    passages = pl.concat(pl.DataFrame(chunk, ["doc_id", "passage", "text"], orient="row") for chunk in chunks)
    words = passages["text"].str.count_matches(" ").sum() + len(passages)

    started = time.process_time()
    normalise_phrase("to death")
    loaded = time.process_time()
    tokens = sum(len(batch) for batch in tag_passages(passages))
    rate = tokens / (time.process_time() - loaded)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    click.echo(f"{words:,} words, {tokens:,} tokens; loading {loaded - started:.1f} s; peak {peak:.2f} GB")
    click.echo(f"semchange: {rate:,.0f} tokens per CPU second")

    baseline = spacy_rate(pipeline, passages["text"].sample(fraction=SPACY_WORDS / words, seed=1).to_list())
    click.echo(f"spaCy:     {baseline:,.0f} tokens per CPU second\nratio:     {rate / baseline:.1f}")


if __name__ == "__main__":
    main()
