"""What a reader is given."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO

from semchange_assets.corpus import limits
from semchange_assets.corpus.decoding import decode
from semchange_assets.corpus.paragraphs import IsWord, no_dictionary, split_paragraphs
from semchange_assets.corpus.texts import Text, Unreadable

DECODED_AT_ONCE = 32 << 20


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    token_columns: Sequence[str] | None = None
    encoding: str | None = None
    is_word: IsWord = no_dictionary
    reader: "Callable[[Entry], Iterable[Text]] | None" = None  # the user's own, for `format`


@dataclass(frozen=True)
class Entry:
    """An open, unpacked file, which can be read once."""

    name: str
    stream: IO[bytes]
    options: ReadOptions
    on_disk: IO[bytes] | None = None  # the same bytes, where they can be sought in

    def data(self) -> bytes:
        data = self.stream.read(limits.LARGEST_TEXT + 1)
        if len(data) > limits.LARGEST_TEXT:
            raise limits.too_large("it")
        return data

    def text(self) -> str:
        return decode(self.data(), self.options.encoding).text

    def lines(self) -> Iterator[str]:
        """With their line ends. The file may be of any size."""
        start = self.stream.read(DECODED_AT_ONCE)
        if len(start) < DECODED_AT_ONCE:
            yield from io.StringIO(decode(start, self.options.encoding).text, newline="")
            return
        is_wide = start.startswith((b"\xff\xfe", b"\xfe\xff"))
        whole_lines = start[: start.rfind(b"\n") + 1]
        encoding = "utf-16" if is_wide else decode(whole_lines, self.options.encoding).encoding
        rejoined = io.BufferedReader(limits.Metered(start, self.stream, limits.Budget(1 << 60)))
        text = io.TextIOWrapper(rejoined, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
        try:
            while line := text.readline(limits.LARGEST_TEXT + 1):
                if len(line) > limits.LARGEST_TEXT:
                    raise limits.too_large("one of its lines")
                yield line
        except UnicodeDecodeError:
            raise Unreadable(
                f"it is not {encoding} throughout; save it as UTF-8, or set `encoding`"
            ) from None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if self.on_disk:
            self.on_disk.seek(0)
            yield self.on_disk
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy

    def paragraphs(self, text: str) -> list[str]:
        return split_paragraphs(text, self.options.is_word)
