"""A lean HTTP load generator, so that the cores go to the shop. Loopback only."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self
from uuid import uuid4

import orjson

CITIES = [("Austin", "TX", "78701"), ("Boston", "MA", "02108"), ("Denver", "CO", "80202")]


@dataclass(frozen=True)
class Sent:
    key: str
    at: float
    seconds: float
    reply: bytes


def order(skus: Iterable[str], *, declined: float = 0) -> dict[str, Any]:
    buyer = random.randrange(10**6)
    city, region, postal_code = random.choice(CITIES)
    return {
        "customer": f"C{buyer}",
        "email": f"buyer{buyer}@example.com",
        "items": [{"sku": sku, "quantity": random.randint(1, 3)} for sku in skus],
        "address": {
            "name": f"Buyer {buyer}",
            "line1": f"{buyer % 999 + 1} Main St",
            "city": city,
            "region": region,
            "postal_code": postal_code,
            "country": "US",
        },
        "payment_method": "pm_declined" if random.random() < declined else "pm_ok",
    }


def send(
    port: int,
    api_key: str,
    make: Callable[[], dict[str, Any]],
    count: int,
    *,
    clients: int,
    per_second: float = float("inf"),
    wait: bool = False,
) -> list[Sent]:
    """POST `count` orders, each with a key. A paced request counts from when it was due."""
    head = (
        "POST /api/orders/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
        f"Authorization: Api-Key {api_key}\r\n" + ("Prefer: wait=10\r\n" if wait else "")
    )
    requests = []
    for _ in range(count):
        key, body = uuid4().hex, orjson.dumps(make())
        headers = f"{head}Idempotency-Key: {key}\r\nContent-Length: {len(body)}\r\n\r\n"
        requests.append((key, headers.encode() + body))
    sent, began = [], time.time()

    async def client(turns: Iterator[tuple[int, tuple[str, bytes]]]) -> None:
        async with Link(port) as link:
            for index, (key, request) in turns:
                due = began + index / per_second
                if (early := due - time.time()) > 0:
                    await asyncio.sleep(early)
                at = time.time() if due == began or early > 0 else due
                head, reply = await link.exchange(request)
                if not head.startswith("HTTP/1.1 201"):
                    raise RuntimeError(f"An order was not accepted: {reply[:300]!r}")
                sent.append(Sent(key, at, time.time() - at, reply))

    asyncio.run(side_by_side(clients, client, enumerate(requests)))
    return sent


async def side_by_side[T](clients: int, client: Callable[[T], Awaitable[None]], turns: T) -> None:
    await asyncio.gather(*(client(turns) for _ in range(clients)))


class Link:
    """One connection, kept alive."""

    def __init__(self, port: int) -> None:
        self.port = port

    async def __aenter__(self) -> Self:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        return self

    async def __aexit__(self, *error: object) -> None:
        self.writer.close()

    async def exchange(self, request: bytes) -> tuple[str, bytes]:
        """The reply's head and its body."""
        self.writer.write(request)
        async with asyncio.timeout(120):
            head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
            length = head.lower().partition("content-length:")[2].partition("\r")[0]
            return head, await self.reader.readexactly(int(length))
