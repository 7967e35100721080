"""One round of provider calls for a cohort: side by side, bounded, and outside any transaction."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from threading import Semaphore
from typing import TypeVar
from uuid import UUID

from django.conf import settings
from django.db import connections

from saga.outcomes import Answers, Awaited, Outcome, Straggler, Waiting
from shop.db.connections import release_connections
from shop.telemetry import spans

logger = logging.getLogger(__name__)

Reply = TypeVar("Reply")

# A cohort moves on when none of its calls has ended for this long.
PATIENCE_SECONDS = 0.6

threads = ThreadPoolExecutor(settings.SHOP_GATEWAY_CONCURRENCY, thread_name_prefix="gateway")
# So many calls may outstay their cohorts. Past that, one that has not started is withdrawn.
_places = Semaphore(settings.SHOP_GATEWAY_CONCURRENCY + settings.SHOP_COHORT_SIZE)


class ProviderError(Exception):
    """The call failed, or its reply was lost. It may have taken effect."""


class ProviderRefusal(Exception):
    """The provider's final no."""


def exchange(
    calls: Mapping[UUID, Callable[[], Reply]],
    commit: Callable[[Mapping[UUID, Reply | Exception]], Mapping[UUID, Outcome]],
) -> Answers:
    """Make each saga's call, and have `commit` store the replies and give the outcomes."""
    if not calls:
        return {}
    assert not connections["payments"].in_atomic_block, "no network call inside a transaction"
    release_connections()
    futures = {
        id: threads.submit(_attempt, spans.traced("gateway call", id, call))
        for id, call in calls.items()
    }
    ended, running = wait(futures.values(), PATIENCE_SECONDS)
    while ended and running:
        ended, running = wait(running, PATIENCE_SECONDS)

    def conclude(id: UUID, future: Future[Reply | Exception]) -> Outcome:
        return commit({id: future.result()})[id]

    answers: Answers = {}
    for id, future in futures.items():
        if future not in running:
            continue
        if not _keeps_its_place(future) and future.cancel():
            answers[id] = Waiting("Waiting for a turn at the gateway.", on=Awaited.QUEUE)
        else:
            answers[id] = Straggler(future, partial(conclude, id, future))
    replies = {id: f.result() for id, f in futures.items() if f not in running}
    return answers | dict(commit(replies)) if replies else answers


def _keeps_its_place(future: Future[Reply]) -> bool:
    if kept := _places.acquire(blocking=False):
        future.add_done_callback(lambda _: _places.release())
    return kept


def _attempt(call: Callable[[], Reply]) -> Reply | Exception:
    try:
        return call()
    except (ProviderError, ProviderRefusal) as error:
        return error
    except Exception as error:
        logger.exception("A gateway call raised")
        return error
