"""HTTP that ends at the deadline, and that a stranger's URL cannot aim at the shop's own network.

Use an adapter or a session only inside `deadline.within`, and read the reply there too.
"""

import http.client
import socket
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urljoin

import requests
from django.conf import settings
from requests.adapters import DEFAULT_POOLSIZE, HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress, get_ip_address
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import ConnectTimeoutError, ReadTimeoutError
from urllib3.util.connection import allowed_gai_family

from shop.errors import describe
from shop.network import deadline

MOST_REDIRECTS = 5


class PrivateAddress(Exception):
    def __str__(self) -> str:
        return "This address is private. Set SHOP_WEBHOOKS_ALLOW_PRIVATE to allow it."


class DownloadFailed(Exception):
    """Its message is fit to show to staff."""


def resolve(host: str, *, public_only: bool) -> list[str]:
    found = deadline.call(
        lambda: socket.getaddrinfo(host, None, allowed_gai_family(), socket.SOCK_STREAM)
    )
    addresses = [str(address[0]) for *_, address in found]
    try:
        for address in addresses if public_only else ():
            get_ip_address(address, 0, allow_loopback=False)
    except InvalidIPAddress:
        raise PrivateAddress from None
    return addresses


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        with self.fp:
            self.fp = deadline.reader(sock)


class _Connection(HTTPConnection):
    response_class = _Response
    server_hostname: str | None

    def __init__(self, *args: Any, public_only: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.public_only = public_only

    def connect(self) -> None:
        """To an address that was checked, since a name can be repointed between two lookups."""
        if self.proxy:  # which looks the name up itself
            return deadline.call(super().connect)
        name = self.server_hostname = self.host
        *others, last = resolve(name, public_only=self.public_only)
        try:
            for address in others:
                with suppress(ConnectTimeoutError):  # which a refusal is too
                    return self._connect_to(address, deadline.seconds_left() / 2)
            return self._connect_to(last, deadline.seconds_left())
        finally:
            self.host = name

    def _connect_to(self, address: str, seconds: float) -> None:
        self.host = address
        self.timeout = min(self.timeout or seconds, seconds)
        super().connect()


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class Adapter(HTTPAdapter):
    """Keeps connections. Unlike a session, it knows nothing of redirects, cookies or proxies."""

    def __init__(self, *, public_only: bool, connections: int = DEFAULT_POOLSIZE) -> None:
        super().__init__(pool_maxsize=connections)
        self.public_only = public_only

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> HTTPConnectionPool:
        pool = super().get_connection_with_tls_context(*args, **kwargs)
        assert isinstance(pool, HTTPConnectionPool)
        pool.conn_kw["public_only"] = self.public_only
        secure = isinstance(pool, HTTPSConnectionPool)
        pool.ConnectionCls = _SecureConnection if secure else _Connection
        return pool

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:  # type: ignore[override]
        try:
            left = deadline.seconds_left()
        except TimeoutError as error:
            raise requests.Timeout(error) from None
        options["timeout"] = options.get("timeout") or left
        return super().send(request, **options)


def session(*, connections: int = DEFAULT_POOLSIZE) -> requests.Session:
    """For a provider, whose address comes from the shop's own settings."""
    made, adapter = requests.Session(), Adapter(public_only=False, connections=connections)
    for scheme in ("http://", "https://"):
        made.mount(scheme, adapter)
    return made


def download(url: str, *, seconds: float, most_bytes: int) -> bytes:
    """What a stranger's URL holds. Every redirect passes the guard as well."""
    adapter = Adapter(public_only=not settings.SHOP_WEBHOOKS_ALLOW_PRIVATE)
    try:
        with deadline.within(seconds), closing(adapter):
            for _ in range(MOST_REDIRECTS + 1):
                request = requests.Request("GET", url, {"User-Agent": "Shop"}).prepare()
                with adapter.send(request, stream=True) as reply:
                    if not reply.is_redirect:
                        return _body(reply, most_bytes)
                    url = urljoin(url, reply.headers["Location"])
    except PrivateAddress as error:
        raise DownloadFailed(error) from None
    except ValueError:
        raise DownloadFailed("This is not an http or https address.") from None
    except OSError as error:
        why = "The server did not answer in time." if timed_out(error) else cause(error)
        raise DownloadFailed(why) from None
    raise DownloadFailed("There are too many redirects.")


def _body(reply: requests.Response, most_bytes: int) -> bytes:
    if reply.status_code != 200:
        raise DownloadFailed(f"The server answered {reply.status_code}.")
    body = bytearray()
    for chunk in reply.iter_content(64 * 1024):
        body += chunk
        if len(body) > most_bytes:
            raise DownloadFailed(f"It is larger than {most_bytes:,} bytes.")
    return bytes(body)


def timed_out(error: BaseException | None) -> bool:
    """requests calls some timeouts connection errors, and keeps the truth in their context."""
    if isinstance(error, (requests.Timeout, ReadTimeoutError, TimeoutError)):
        return True
    return error is not None and timed_out(error.__context__)


def cause(error: Exception) -> str:
    """The errors that requests raises quote the URL's path, which may be a credential."""
    inner = error.args[0] if error.args else None
    return describe(getattr(inner, "reason", None) or error)
