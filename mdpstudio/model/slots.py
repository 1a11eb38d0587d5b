"""An immutable mapping from small integers that shares what an update leaves alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest

_CHUNK = 64


class Slots[T](Mapping[int, T]):
    """Items in key order, kept in chunks: updating and comparing skip the shared chunks."""

    __slots__ = ("_chunks", "_count", "_failing")

    def __init__(self, items: Iterable[T] = ()) -> None:
        flat = tuple(items)
        self._chunks: tuple[tuple[T | None, ...], ...] = tuple(
            flat[i : i + _CHUNK] for i in range(0, len(flat), _CHUNK)
        )
        self._count = len(flat)
        # For `any`: the chunks that last failed a test. Shared with all that are made from this.
        self._failing: dict[object, tuple[tuple[T | None, ...], ...]] = {}

    def __getitem__(self, key: int) -> T:
        try:
            item = self._chunks[key // _CHUNK][key % _CHUNK]
        except IndexError:
            item = None
        if item is None or key < 0:
            raise KeyError(key)
        return item

    def get(self, key: int) -> T | None:  # type: ignore[override]
        """Mapping's own goes by way of an exception."""
        chunk = self._chunks[key // _CHUNK] if 0 <= key < len(self._chunks) * _CHUNK else ()
        return chunk[key % _CHUNK] if key % _CHUNK < len(chunk) else None

    def __iter__(self) -> Iterator[int]:
        for number, chunk in enumerate(self._chunks):
            for key, item in enumerate(chunk, number * _CHUNK):
                if item is not None:
                    yield key

    def __len__(self) -> int:
        return self._count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Slots) and self._chunks == other._chunks

    def __repr__(self) -> str:
        return f"Slots({dict(self)})"

    @property
    def next_key(self) -> int:
        """The key after the last one in use."""
        return (len(self._chunks) - 1) * _CHUNK + len(self._chunks[-1]) if self._chunks else 0

    def updated(self, changes: Mapping[int, T | None]) -> Slots[T]:
        """Return a copy with some items set, or removed where the new item is None."""
        chunks, count = list(self._chunks), self._count
        opened: dict[int, list[T | None]] = {}
        for key, item in changes.items():
            number, place = divmod(key, _CHUNK)
            if number not in opened:
                chunks += [()] * (number + 1 - len(chunks))
                opened[number] = [*chunks[number], *[None] * (_CHUNK - len(chunks[number]))]
            count += (item is not None) - (opened[number][place] is not None)
            opened[number][place] = item
        for number, chunk in opened.items():
            # Trailing gaps go, so that equal contents always have equal chunks.
            while chunk and chunk[-1] is None:
                chunk.pop()
            chunks[number] = tuple(chunk)
        while chunks and not chunks[-1]:
            chunks.pop()
        result: Slots[T] = Slots()
        result._chunks, result._count, result._failing = tuple(chunks), count, self._failing
        return result

    def any(self, test: Callable[[T], object]) -> bool:
        """Given the same function again after an update, it looks only at what has changed."""
        for chunk, failed in zip_longest(self._chunks, self._failing.get(test, ()), fillvalue=()):
            if chunk is not failed and any(test(item) for item in chunk if item is not None):
                return True
        self._failing[test] = self._chunks
        return False

    def differences(self, other: Slots[T]) -> list[int]:
        """The keys whose items are not the very same object in both."""
        pairs = zip_longest(self._chunks, other._chunks, fillvalue=())
        return [
            key
            for number, (mine, theirs) in enumerate(pairs)
            if mine is not theirs
            for key, (a, b) in enumerate(zip_longest(mine, theirs), number * _CHUNK)
            if a is not b
        ]
