"""Caches of what was worked out from people's text. None is process-wide, where it would outlive a deleted chat."""

import hashlib
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from itertools import islice
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")

_in_use: ContextVar["Memo | None"] = ContextVar("memo", default=None)


class Memo:
    """The caches of one chat, or of one piece of work. They end with it."""

    def __init__(self) -> None:
        self.caches: dict[object, Callable[..., Any]] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """For this thread, until the block ends."""
        earlier = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(earlier)

    def behind(self, items: Generator[Item, None, None]) -> Generator[Item, None, None]:
        """In use while the generator runs, but not while its consumer does."""
        with closing(items):
            while True:
                with self.in_use():
                    taken = list(islice(items, 1))
                if not taken:
                    return
                yield taken[0]


@contextmanager
def some_memo() -> Iterator[None]:
    """Use the caller's memo, or else one that lasts for the block or the decorated call."""
    with (_in_use.get() or Memo()).in_use():
        yield


def memoized(size: int | None) -> Callable[[Function], Function]:
    """Like `lru_cache`, but kept in the memo that is in use. With none, nothing is kept."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def call(*arguments: Hashable) -> Any:
            if (memo := _in_use.get()) is None:
                return function(*arguments)
            if function not in memo.caches:
                memo.caches[function] = lru_cache(size)(function)
            return memo.caches[function](*arguments)

        return cast(Function, call)

    return decorate


def digest(*texts: object) -> bytes:
    """A key that does not give the texts away, for a cache that lasts as long as a model."""
    return hashlib.sha256(ascii(texts).encode()).digest()
