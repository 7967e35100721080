"""One round of provider calls for a cohort: side by side, bounded, and outside any transaction."""

import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from functools import cache, partial
from threading import Semaphore
from uuid import UUID

from django.conf import settings

from saga.outcomes import Answers, Awaited, Outcome, Straggler, Waiting
from shop.db.connections import held, release_connections
from shop.telemetry import spans

logger = logging.getLogger(__name__)


# A cohort moves on when none of its calls has ended for this long.
PATIENCE_SECONDS = 0.6


@cache
def threads(provider: str) -> Executor:
    """Each kind of provider has its own, so that a slow carrier holds up no payment."""
    return ThreadPoolExecutor(settings.SHOP_GATEWAY_CONCURRENCY, thread_name_prefix=provider)


@cache
def _places(provider: str) -> Semaphore:
    """So many calls may outstay their cohorts. Past that, one that has not started is withdrawn."""
    return Semaphore(settings.SHOP_GATEWAY_CONCURRENCY + settings.SHOP_COHORT_SIZE)


class ProviderError(Exception):
    """The call failed, or its reply was lost. It may have taken effect."""


class ProviderRefusal(Exception):
    """The provider's final no."""


def exchange[Reply](
    calls: Mapping[UUID, Callable[[], Reply]],
    commit: Callable[[Mapping[UUID, Reply | Exception]], Mapping[UUID, Outcome]],
    *,
    provider: str = "gateway",
) -> Answers:
    """Make each saga's call, and have `commit` store the replies and give the outcomes."""
    if not calls:
        return {}
    assert not any(each.in_atomic_block for each in held()), "no network call inside a transaction"
    release_connections()
    futures = {
        id: threads(provider).submit(_attempt, spans.traced(f"{provider} call", id, call))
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
        if not _keeps_its_place(future, _places(provider)) and future.cancel():
            answers[id] = Waiting(f"Waiting for a turn at the {provider}.", on=Awaited.QUEUE)
        else:
            answers[id] = Straggler(future, partial(conclude, id, future))
    replies = {id: f.result() for id, f in futures.items() if f not in running}
    return answers | dict(commit(replies)) if replies else answers


def _keeps_its_place[Reply](future: Future[Reply], places: Semaphore) -> bool:
    if kept := places.acquire(blocking=False):
        future.add_done_callback(lambda _: places.release())
    return kept


def _attempt[Reply](call: Callable[[], Reply]) -> Reply | Exception:
    try:
        return call()
    except (ProviderError, ProviderRefusal) as error:
        return error
    except Exception as error:
        logger.exception("A call to a provider raised")
        return error
