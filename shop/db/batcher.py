"""Calls that are made at the same time share one trip to the database."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from django.db import connections

from shop.db import locks
from shop.db.connections import OUTAGES, release_connections


class Batcher[Item, Result]:
    """Makes `work`, which maps many items to their results, callable with one item.

    A lone call runs at once. Calls that arrive while one is running are answered by a single run,
    which starts after all of them were made, so nobody sees stale data. `work` is all or nothing.
    """

    def __init__(self, alias: str, work: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self.alias, self.work = alias, work
        self._lock = threading.Lock()
        # The first of these is running, or about to. Each is told its result, or that it is next.
        self._queue: list[tuple[Item, Future[tuple[Result] | None]]] = []

    def __call__(self, item: Item) -> Result:
        if connections[self.alias].in_atomic_block:  # others must not share our transaction
            return self.work([item])[0]
        told: Future[tuple[Result] | None] = Future()
        with self._lock:
            self._queue.append((item, told))
            first = len(self._queue) == 1
        if not first:
            release_connections()  # whoever leads may need the very one that this thread holds
        try:
            answer = None if first else told.result()
            return answer[0] if answer else self._lead()
        except _Shared:
            return locks.keep_trying(lambda: self._run([item])[0])

    def _run(self, items: Sequence[Item]) -> Sequence[Result]:
        try:
            return self.work(items)
        finally:
            connections[self.alias].close_if_unusable_or_obsolete()  # back to its pool

    def _lead(self) -> Result:
        items, waiters = zip(*self._queue[:], strict=True)
        try:
            with locks.waiting_at_most(locks.BRIEFLY_MS):
                results = self._run(items)
        except BaseException as error:
            # An outage is everyone's. Anything else may be one item's trouble, so each goes alone.
            everyones = isinstance(error, OUTAGES) and not locks.timed_out(error)
            for waiter in waiters[1:]:
                waiter.set_exception(error if everyones else _Shared())
            shared = len(items) > 1 and isinstance(error, Exception) and not everyones
            if shared or locks.timed_out(error):
                raise _Shared from error
            raise
        finally:
            with self._lock:
                del self._queue[: len(items)]
                if self._queue:
                    self._queue[0][1].set_result(None)
        for waiter, result in zip(waiters[1:], results[1:], strict=True):
            waiter.set_result((result,))
        return results[0]


class _Shared(Exception):
    """The shared run failed, and it is not known whose item was to blame."""
