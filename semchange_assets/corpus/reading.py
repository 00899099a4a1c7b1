"""Opening a file, through any archives and compression, and handing it to its format's reader."""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO, Any

from backports import zstd

from semchange_assets.corpus.decoding import garbled_word
from semchange_assets.corpus.limits import DEEPEST_NESTING, Budget, Metered, OverBudget
from semchange_assets.corpus.readers.entry import Entry, ReadOptions
from semchange_assets.corpus.recognition import READERS, recognise
from semchange_assets.corpus.sources import is_clutter
from semchange_assets.corpus.texts import Text, Unreadable

HEAD_BYTES = 1 << 16

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open, b"\x28\xb5\x2f\xfd": zstd.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}  # fmt: skip
_PACKED_ENDING = re.compile(r"\.(gz|tgz|xz|bz2|zst)$", re.IGNORECASE)
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


def read_file(path: Path, name: str, options: ReadOptions) -> Iterator[Text]:
    """Every text in the file. What cannot be read comes back as a text with a `problem`."""
    if not path.is_file():
        yield Text(name, problem="it is not a regular file, or is a broken link")
        return
    try:
        yield from _Unpacker(options, Budget(path.stat().st_size)).read(name, lambda: path.open("rb"), 0)
    except OverBudget as reason:
        yield Text(name, problem=str(reason))


class _Unpacker:
    def __init__(self, options: ReadOptions, budget: Budget) -> None:
        self.options, self.budget = options, budget

    def read(self, name: str, opener: Opener, depth: int) -> Iterator[Text]:
        """One bad member does not spoil the rest of its archive."""
        try:
            with opener() as stream:
                yield from self._open(name, name, stream, depth)
        except OverBudget:
            raise
        except Unreadable as reason:
            yield Text(name, problem=str(reason))
        except _DAMAGE as error:
            yield Text(name, problem=f"it is damaged, cut short or locked ({error})")

    def _open(self, name: str, inner_name: str, stream: IO[bytes], depth: int) -> Iterator[Text]:
        if depth > DEEPEST_NESTING:
            raise Unreadable(f"it is packed more than {DEEPEST_NESTING} layers deep; unpack it first")
        head = stream.read(HEAD_BYTES)
        rejoined = io.BufferedReader(Metered(head, stream, self.budget), 1 << 20)
        entry = Entry(name, rejoined, self.options, on_disk=stream if depth == 0 else None)
        if decompress := next((each for mark, each in _DECOMPRESSORS.items() if head.startswith(mark)), None):
            with decompress(rejoined) as unpacked:
                yield from self._open(name, _PACKED_ENDING.sub("", inner_name), unpacked, depth + 1)
        elif head.startswith(b"PK\x03\x04"):
            yield from self._zip(entry, depth)
        elif head[257:262] == b"ustar":
            yield from self._tar(entry, depth)
        else:
            yield from _read_as(self._format(inner_name, head), entry)

    def _format(self, name: str, head: bytes) -> str:
        chosen = self.options.format
        # Pages still need their catalogue.
        if chosen == "alto" and re.search(rb"<(\w+:)?mets\b", head[:2000]):
            return "mets"
        return chosen or recognise(name, head, self.options)

    def _zip(self, entry: Entry, depth: int) -> Iterator[Text]:
        with entry.seekable() as file, zipfile.ZipFile(file) as archive:
            self.budget.require(sum(member.file_size for member in archive.infolist()))
            names = set(archive.namelist())
            kind = _unzip(archive, archive.getinfo("mimetype")).read(100) if "mimetype" in names else b""
            is_sheet = bool({"xl/workbook.xml", "xl/workbook.bin"} & names) or b".spreadsheet" in kind
            if "word/document.xml" in names or "META-INF/container.xml" in names:
                raise Unreadable("it is a Word document or an e-book; save its text as .txt")
            if not is_sheet and (b"opendocument" in kind or "[Content_Types].xml" in names):
                raise Unreadable("it is an office document; save its text as .txt")
            if is_sheet:
                file.seek(0)
                yield from _read_as("excel", Entry(entry.name, file, self.options))
                return
            for member in archive.infolist():
                if not member.is_dir():
                    yield from self._member(entry, member.filename, partial(_unzip, archive, member), depth)

    def _tar(self, entry: Entry, depth: int) -> Iterator[Text]:
        with tarfile.open(fileobj=entry.stream, mode="r|") as archive:
            for member in archive:
                if member.isfile() and (stream := archive.extractfile(member)):
                    self.budget.require(member.size)
                    yield from self._member(entry, member.name, lambda stream=stream: stream, depth)  # type: ignore[misc]
        while entry.stream.read(1 << 20):  # a compressed archive shows only at its end that it was cut short
            pass

    def _member(self, archive: Entry, name: str, opener: Opener, depth: int) -> Iterator[Text]:
        """Members are read from the archive and never written out, so their names cannot lead anywhere."""
        printable = name.encode(errors="replace").decode().replace("\\", "/")
        parts = [part for part in printable.split("/") if part not in ("", ".", "..")]
        if not any(map(is_clutter, parts)):
            yield from self.read(posixpath.join(archive.name, *parts), opener, depth + 1)


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except (RuntimeError, NotImplementedError) as error:
        raise Unreadable(f"it cannot be unpacked ({error}); unpack the archive yourself") from None


def _read_as(format: str, entry: Entry) -> Iterator[Text]:
    found = False
    for text in (entry.options.reader or READERS[format])(entry):
        text.format, found = format, True
        if word := garbled_word(" ".join(text.passages[:2000])):
            text.doubt = f"it has such garbled words as {word}; if the file itself is sound, set `encoding`"
        yield text
    if not found:
        raise Unreadable("it holds no text")
