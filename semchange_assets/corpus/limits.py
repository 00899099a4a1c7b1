"""Limits on files. They lie above what real corpora need, and keep a bad file from filling the memory."""

import io
from typing import IO, Any

from semchange_assets.corpus.texts import Unreadable

LARGEST_TEXT = 256 << 20  # bytes of a file that is read whole, or of one line of a file that is streamed
GREATEST_EXPANSION = 300  # real text packs to between a third and a fiftieth
FREE_EXPANSION = 32 << 20
DEEPEST_NESTING = 4  # archives and compression, one inside another


class OverBudget(Unreadable):
    """Ends the reading of a whole archive, not only of one member."""


def too_large(what: str) -> Unreadable:
    return Unreadable(f"{what} is over {LARGEST_TEXT >> 20} MB, the limit for one text; split it")


class Budget:
    """The bytes that one file on disk may unpack to, over all its members and layers."""

    def __init__(self, packed_size: int) -> None:
        self.left = FREE_EXPANSION + GREATEST_EXPANSION * packed_size

    def require(self, size: int) -> None:
        if size > self.left:
            raise OverBudget(
                f"it unpacks to over {GREATEST_EXPANSION} times its size, which no real text does; if it is "
                "sound, unpack it yourself"
            )

    def spend(self, size: int) -> None:
        self.require(size)
        self.left -= size


class Metered(io.RawIOBase):
    """A stream whose first bytes have already been taken, and whose bytes are charged to a budget."""

    def __init__(self, head: bytes, rest: IO[bytes], budget: Budget) -> None:
        self._head, self._rest, self._budget = io.BytesIO(head), rest, budget

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        self._budget.spend(len(data))
        buffer[: len(data)] = data
        return len(data)
