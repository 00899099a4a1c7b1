"""Reading the reference corpus: folders of `<bin>.jsonl.zst`, one dated text to a line."""

import json
from collections.abc import Iterator
from pathlib import Path

from backports import zstd

from semchange_assets.project.errors import SettingsError


def paragraphs_by_text(
    corpus: Path, first_year: int, last_year: int, source: str = "*"
) -> Iterator[list[str]]:
    """The texts of the bins that begin within those years."""
    files = [
        path
        for path in sorted(corpus.glob(f"{source}/*.jsonl.zst"))
        if first_year <= int(path.name[:4]) <= last_year
    ]
    if not files:
        raise SettingsError(
            f"{corpus} has no texts of {first_year} to {last_year}; is it the reference corpus?"
        )
    for path in files:
        with zstd.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                paragraphs = (" ".join(part.split()) for part in json.loads(line)["text"].split("\n\n"))
                yield [paragraph for paragraph in paragraphs if paragraph]
