"""A lean HTTP load generator, so that the cores go to the shop. Loopback only."""

import asyncio
import random
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from uuid import uuid4

import orjson

CITIES = [("Austin", "TX", "78701"), ("Boston", "MA", "02108"), ("Denver", "CO", "80202")]


@dataclass(frozen=True)
class Sent:
    key: str
    at: float
    seconds: float
    reply: bytes


def order(skus: Iterable[str], *, declined: float = 0) -> dict[str, object]:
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
    make: Callable[[], dict[str, object]],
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
    return asyncio.run(_send_all(port, enumerate(requests), clients, per_second))


async def _send_all(
    port: int, requests: Iterator[tuple[int, tuple[str, bytes]]], clients: int, per_second: float
) -> list[Sent]:
    sent, began = [], time.time()

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for index, (key, request) in requests:
            due = began + index / per_second
            if (early := due - time.time()) > 0:
                await asyncio.sleep(early)
            at = time.time() if due == began or early > 0 else due
            writer.write(request)
            head = (await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 120)).lower()
            length = int(head.partition(b"content-length:")[2].partition(b"\r")[0])
            reply = await reader.readexactly(length)
            if not head.startswith(b"http/1.1 201"):
                raise RuntimeError(f"An order was not accepted: {reply[:300]!r}")
            sent.append(Sent(key, at, time.time() - at, reply))
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return sent
