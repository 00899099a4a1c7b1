"""What a reader is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import BinaryIO

from semchange_assets.corpus.decoding import decode


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None


@dataclass(frozen=True)
class Entry:
    """An open, decompressed file."""

    name: str
    stream: BinaryIO
    options: ReadOptions

    def text(self) -> str:
        return decode(self.stream.read(), self.options.encoding)
