"""Posting a batch to one endpoint, within bounds on time, threads and bytes."""

import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from uuid import UUID

import requests
from django.conf import settings
from urllib3 import Retry
from urllib3.exceptions import HTTPError, InvalidHeader

from shop.events.event import Event, Undelivered
from shop.models.webhooks import MAX_ENDPOINTS, WebhookEndpoint
from shop.network import deadline, http
from shop.webhooks.messages import signed

CONCURRENCY = 8
TIMEOUT_SECONDS = 15
STARTING_SECONDS = 4  # after this, a batch starts no more requests
LONGEST_BATCH_SECONDS = STARTING_SECONDS + TIMEOUT_SECONDS + 1
MOST_REPLY_BYTES = 4096
OVERLOADED = (429, 502, 503, 504)
PAUSE_SECONDS = 5  # for an overloaded endpoint that does not say how long it needs

GONE = Undelivered("The endpoint answered 410.")
TIMED_OUT = Undelivered("The endpoint did not answer in time.")


def post_all(endpoint: WebhookEndpoint, events: Sequence[Event]) -> dict[UUID, Undelivered]:
    """Returns the events that the endpoint did not take."""
    threads, adapter = _pools_of(endpoint.id, endpoint.url, settings.SHOP_WEBHOOKS_ALLOW_PRIVATE)
    batch = Batch(endpoint, adapter, deque(events), last_start=time.monotonic() + STARTING_SECONDS)
    wait([threads.submit(batch.work) for _ in events[:CONCURRENCY]], LONGEST_BATCH_SECONDS)
    batch.queue.clear()
    return batch.failures(events)


@lru_cache(maxsize=MAX_ENDPOINTS)
def _pools_of(id: UUID, url: str, allow_private: bool) -> tuple[ThreadPoolExecutor, http.Adapter]:
    """An endpoint's own threads and connections. If it ties them up, no other is the worse."""
    adapter = http.Adapter(public_only=not allow_private)
    return ThreadPoolExecutor(CONCURRENCY, f"webhook {id}"), adapter


@dataclass
class Batch:
    endpoint: WebhookEndpoint
    adapter: http.Adapter
    queue: deque[Event]
    last_start: float
    answers: dict[UUID, Undelivered | None] = field(default_factory=dict)
    halt: Undelivered | None = None  # the answer that asked us to stop

    def work(self) -> None:
        while not self.halt and time.monotonic() < self.last_start:
            try:
                event = self.queue.popleft()
            except IndexError:
                return
            self.answers[event.id] = TIMED_OUT  # until it does answer
            self.answers[event.id] = answer = self._post(event)
            if answer and (answer is GONE or answer.retry_after_seconds):
                self.halt = answer

    def failures(self, events: Sequence[Event]) -> dict[UUID, Undelivered]:
        answers = self.answers.copy()
        # Those not tried lose no attempt to an endpoint that is only slow or busy. If it took
        # nothing they do, or a backlog behind an endpoint that hangs would never reach an operator.
        alive = self.halt is not None or None in answers.values()
        untried = replace(self.halt or TIMED_OUT, outage=alive)
        return {e.id: failure for e in events if (failure := answers.get(e.id, untried))}

    def _post(self, event: Event) -> Undelivered | None:
        try:
            headers, body = signed(event, self.endpoint.secret)
            request = requests.Request("POST", self.endpoint.url, headers, data=body).prepare()
            with deadline.within(TIMEOUT_SECONDS), self.adapter.send(request, stream=True) as reply:
                with suppress(HTTPError):  # reading a short reply lets its connection be used again
                    reply.raw.read1(MOST_REPLY_BYTES)
                return _verdict(reply)
        except http.PrivateAddress as error:
            return Undelivered(str(error), final=True)
        except Exception as error:
            return TIMED_OUT if http.timed_out(error) else Undelivered(http.cause(error))


def _verdict(reply: requests.Response) -> Undelivered | None:
    status = reply.status_code
    if 200 <= status < 300:
        return None
    if status == 410:
        return GONE
    pause: float = PAUSE_SECONDS if status in OVERLOADED else 0
    with suppress(InvalidHeader, ValueError, OverflowError):
        pause = Retry(retry_after_max=24 * 3600).get_retry_after(reply.raw) or pause
    hint = " Redirects are not followed." if 300 <= status < 400 else ""
    return Undelivered(f"The endpoint answered {status}.{hint}", retry_after_seconds=pause)
