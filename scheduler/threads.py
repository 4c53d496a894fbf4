"""Works through a large job in parts, two at a time: numpy lets threads run side by side."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from .errors import Progress
from .table import Ints

T = TypeVar("T")
_CARDS_AT_ONCE = 4000


@contextmanager
def in_parts(work: Callable[[Ints], T], cards: Ints, progress: Progress) -> Iterator[Iterator[T]]:
    """The results in order. Parts that have not begun when the block is left never do."""
    parts = [cards[k : k + _CARDS_AT_ONCE] for k in range(0, len(cards), _CARDS_AT_ONCE)]

    def results() -> Iterator[T]:
        for done, result in enumerate(pool.map(work, parts)):
            progress(done / len(parts))
            yield result

    pool = ThreadPoolExecutor(2)
    try:
        yield results()
    finally:
        pool.shutdown(cancel_futures=True)
