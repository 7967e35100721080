"""Visitors who buy through the pages, as a browser without scripts would. Loopback only."""

import asyncio
import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address
from urllib.parse import urlencode, urlsplit

from benchmarks import load

HIDDEN = re.compile(rb'<input type="hidden" name="(\w+)" value="([^"]*)"')
MOST_LOOKS = 100


@dataclass(frozen=True)
class Page:
    path: str
    html: bytes

    @property
    def hidden(self) -> dict[str, str]:
        return {name.decode(): value.decode() for name, value in HIDDEN.findall(self.html)}


class Browser:
    """New to the shop, from an address of its own. Static files are taken to be cached."""

    def __init__(self, link: load.Link) -> None:
        self.link, self.cookies = link, {}
        self.address = IPv4Address("10.0.0.0") + random.randrange(2**24)

    async def open(self, path: str, form: dict[str, str] | None = None) -> Page:
        body = urlencode(form or {})
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        head, html = await self.link.exchange(
            f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.link.port}\r\n"
            f"Cookie: {cookies}\r\nX-Forwarded-For: {self.address}\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        self.cookies.update(re.findall(r"(?i)set-cookie: *(\w+)=([^;]*)", head))
        if location := re.search(r"(?i)\nlocation: *(\S+)", head):
            return await self.open(urlsplit(location[1]).path)
        if not head.startswith("HTTP/1.1 200"):
            raise RuntimeError(f"{path} was answered with {head[:300]}")
        return Page(path, html)

    async def buy(self, sku: str) -> None:
        product = await self.open(f"/products/{sku}/")
        cart = await self.open("/cart/add/", product.hidden | {"quantity": "1"})
        pressed = {"quantity": "1", "checkout": ""}
        checkout = await self.open("/cart/set/", cart.hidden | pressed)
        buyer = load.order([sku])
        typed = {"email": buyer["email"], **buyer["address"]}
        gateway = await self.open("/checkout/", checkout.hidden | typed)
        if gateway.path.startswith("/orders/"):  # the shop was slow, so it shows how far it has got
            await self.watch(gateway, until=b'id="pay"')
            gateway = await self.open(f"{gateway.path}pay/")
        order = await self.open(gateway.path, gateway.hidden | {"choice": "pay"})
        await self.watch(order, until=b"Order confirmed")

    async def watch(self, order: Page, *, until: bytes) -> None:
        latest = f"{order.path}latest/"
        for _ in range(MOST_LOOKS):
            if until in order.html:
                return
            await asyncio.sleep(1)
            order = await self.open(latest)
        raise RuntimeError(f"{order.path} never showed {until!r}.")


def buy(port: int, skus: Sequence[str], count: int, *, clients: int) -> list[float]:
    """How many seconds each purchase took."""
    taken: list[float] = []

    async def client(turns: Iterator[int]) -> None:
        async with load.Link(port) as link:
            for _ in turns:
                began = time.time()
                await Browser(link).buy(random.choice(skus))
                taken.append(time.time() - began)

    asyncio.run(load.side_by_side(clients, client, iter(range(count))))
    return taken
