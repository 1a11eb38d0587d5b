"""Long computations cut into short pieces, between which the search can report."""

from collections.abc import Generator, Iterator

type Work[Result] = Generator[None, None, Result]

_PIECE = 1e7  # About so many nanoseconds.


def pieces(count: int, cost: float) -> Iterator[slice]:
    """Slices that cover `count` items, each of which takes about `cost` nanoseconds."""
    step = max(1, int(_PIECE / cost))
    return (slice(i, i + step) for i in range(0, count, step))
