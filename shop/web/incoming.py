"""A request as Granian offers it, turned into what WSGI expects. Its body has a deadline."""

import asyncio
import io
import sys
from typing import Any

from granian.rsgi.types import RSGIReadError, Scope

# A body may pause for this long, and must otherwise come at least at this rate.
BODY_SECONDS = 10
SLOWEST_BYTES_A_SECOND = 8000

UNPREFIXED = {"content-type": "CONTENT_TYPE", "content-length": "CONTENT_LENGTH"}


def environ(scope: Scope) -> dict[str, Any]:
    server, _, port = scope.server.rpartition(":")
    found: dict[str, Any] = {}
    for name, value in scope.headers.items():
        if "_" not in name:  # or X_Forwarded_For could pass for the header that a proxy sets
            key = UNPREFIXED.get(name) or f"HTTP_{name.upper().replace('-', '_')}"
            joint = "; " if name == "cookie" else ","
            found[key] = f"{found[key]}{joint}{value}" if key in found else value
    return found | {
        "REQUEST_METHOD": scope.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "SERVER_NAME": server,
        "SERVER_PORT": port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "wsgi.url_scheme": scope.scheme,
        "wsgi.errors": sys.stderr,
    }


class Body(io.RawIOBase):
    """The event loop fills it. If a thread wants more than was gathered, it asks the loop."""

    def __init__(self, protocol: Any, *, empty: bool) -> None:
        self.protocol, self.loop = protocol, asyncio.get_running_loop()
        self.gathered, self.ended = bytearray(), empty
        self.reader: Any = None
        self.seconds_left: float = BODY_SECONDS

    async def gather(self, size: int) -> None:
        """Until it holds that many bytes, or all. Raises OSError if the client stalls or leaves."""
        while not self.ended and len(self.gathered) < size:
            self.reader = self.reader or self.protocol.reader()
            asked = self.loop.time()
            try:
                async with asyncio.timeout(self.seconds_left):
                    data, self.ended = await self.reader.read()
            except RSGIReadError:
                raise ConnectionError("The request's body broke off.") from None
            self.gathered += data
            earned = len(data) / SLOWEST_BYTES_A_SECOND - (self.loop.time() - asked)
            self.seconds_left = min(self.seconds_left + earned, BODY_SECONDS)

    def close(self) -> None:
        self.reader = None  # Granian keeps the connection open for as long as this lives
        super().close()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (self.gathered or self.ended):
            asyncio.run_coroutine_threadsafe(self.gather(1), self.loop).result()
        size = min(len(buffer), len(self.gathered))
        buffer[:size] = self.gathered[:size]
        del self.gathered[:size]
        return size
