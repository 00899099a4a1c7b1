"""Opening a file and handing it to its format's reader."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from backports import zstd

from semchange_assets.corpus.readers.entry import Entry, ReadOptions
from semchange_assets.corpus.readers.plain import read_plain
from semchange_assets.corpus.readers.rows import read_json_lines
from semchange_assets.corpus.texts import Text, Unreadable

_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open, ".zst": zstd.open,
}  # fmt: skip
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)


def read_file(path: Path, name: str, options: ReadOptions) -> Iterator[Text]:
    """Every text in the file. What cannot be read comes back as a text with a `problem`."""
    try:
        with _OPENERS.get(path.suffix.lower(), io.open)(path, "rb") as stream:
            is_json = {".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes}
            yield from (read_json_lines if is_json else read_plain)(Entry(name, stream, options))
    except Unreadable as reason:
        yield Text(name, problem=str(reason))
    except _DAMAGE as error:
        yield Text(name, problem=f"it is damaged, cut short or locked ({error})")
