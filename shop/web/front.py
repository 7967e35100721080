"""Stands between clients and Django's threads, so that a slow client never holds one.

Under Granian's own WSGI interface a thread waits for the client, and without a limit. Here an
event loop does all such waiting. A thread gets a whole request, and hands its reply back.
"""

import asyncio
import io
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

import orjson
from django.conf import settings
from granian.rsgi.types import RSGIProtocolClosed, Scope

from shop.api import problems
from shop.db.connections import release_connections
from shop.web import incoming
from shop.web.middleware import TOO_SLOW, Refusal, largest_upload

MOST_HEADER_BYTES = 64 * 1024
MOST_MEDIA_TYPE_BYTES = 1024  # Django's parser takes time in the square of their length
MOST_WAITING = 1024  # requests, for a thread
BUFFER_BYTES = 4096  # each request keeps one until it is collected, and the default is 128 KB
PIECE_BYTES = 256 * 1024  # of a reply
PIECE_SECONDS = 30  # for the client to take one

LONG_HEADERS = (431, "too_large", "Headers may hold 64 KB, and Content-Type and Accept 1 KB each.")
BUSY = (503, "unavailable", "Too many requests are waiting. Try again.")


class Front:
    """An RSGI application."""

    def __init__(self, application: WSGIApplication) -> None:
        self.application = application
        self.on_stop: Callable[[], None] = lambda: None
        self.threads = ThreadPoolExecutor(settings.SHOP_WEB_THREADS, thread_name_prefix="web")
        self.waiting = 0

    def __rsgi_del__(self) -> None:
        self.on_stop()

    async def __rsgi__(self, scope: Scope, protocol: Any) -> None:
        environ = incoming.environ(scope)
        if _has_long_headers(environ):
            return _refuse(protocol, LONG_HEADERS)
        try:
            body = await _body(environ, protocol)
        except OSError:
            return _refuse(protocol, TOO_SLOW)
        if self.waiting >= MOST_WAITING:
            return _refuse(protocol, BUSY)
        return await self._answer(environ, body, protocol)

    async def _answer(self, environ: dict[str, Any], body: incoming.Body, protocol: Any) -> None:
        stream = io.BufferedReader(body, BUFFER_BYTES)
        reply = Reply(self.application, environ | {"wsgi.input": stream})
        piece = await self._in_thread(reply.begin)
        if not body.ended:  # or the connection would wait for the rest
            reply.headers.append(("Connection", "close"))
            body.close()
        if reply.ended:
            protocol.write_bytes(reply.status, reply.headers, piece)
        else:
            await self._stream(reply, piece, protocol.writer(reply.status, reply.headers))

    async def _stream(self, reply: Reply, piece: bytes, writer: Any) -> None:
        try:
            with suppress(TimeoutError, RSGIProtocolClosed):
                while piece:
                    await asyncio.wait_for(writer.write_bytes(piece), PIECE_SECONDS)
                    piece = b"" if reply.ended else await self._in_thread(reply.next_piece)
        finally:
            if piece:
                writer.abort()  # so that a part cannot pass for the whole
            if not reply.ended:
                await self._in_thread(reply.end)

    async def _in_thread(self, work: Callable[[], Any]) -> Any:
        self.waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self.threads, work)
        finally:
            self.waiting -= 1


class Reply:
    """One call of the WSGI application. Each method may run in a different thread."""

    status: int
    headers: list[tuple[str, str]]
    ended = False

    def __init__(self, application: WSGIApplication, environ: dict[str, Any]) -> None:
        self.application, self.environ = application, environ

    def begin(self) -> bytes:
        self.response: Iterable[bytes] = self.application(self.environ, self._start)
        self.chunks = iter(self.response)
        return self.next_piece()

    def _start(self, status: str, headers: list[tuple[str, str]], error: Any = None, /) -> Any:
        self.status, self.headers = int(status[:3]), headers

    def next_piece(self) -> bytes:
        piece = bytearray()
        try:
            for chunk in self.chunks:
                piece += chunk
                if len(piece) >= PIECE_BYTES:
                    release_connections()
                    return bytes(piece)
        except BaseException:
            self.end()
            raise
        self.end()
        return bytes(piece)

    def end(self) -> None:
        self.ended = True
        if close := getattr(self.response, "close", None):
            close()


def _has_long_headers(environ: dict[str, Any]) -> bool:
    media_types = (environ.get(name, "") for name in ("CONTENT_TYPE", "HTTP_ACCEPT"))
    size = sum(len(value) for name, value in environ.items() if name.startswith("HTTP_"))
    return size > MOST_HEADER_BYTES or max(map(len, media_types)) > MOST_MEDIA_TYPE_BYTES


async def _body(environ: dict[str, Any], protocol: Any) -> incoming.Body:
    """Gathered whole, unless it is so large that only staff may send it. Others' is never read."""
    chunked, limit = "HTTP_TRANSFER_ENCODING" in environ, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    declared = int(environ.get("CONTENT_LENGTH", "0").partition(",")[0])
    body = incoming.Body(protocol, empty=not (chunked or declared))
    if declared <= limit:
        await body.gather(limit + 1)
    if chunked:  # which Django would take for an empty body
        declared = len(body.gathered) if body.ended else largest_upload()
    environ["CONTENT_LENGTH"] = str(declared)
    return body


def _refuse(protocol: Any, refusal: Refusal) -> None:
    headers = [("Content-Type", problems.MEDIA_TYPE), ("Connection", "close")]
    if refusal is BUSY:
        headers.append(("Retry-After", "5"))
    protocol.write_bytes(refusal[0], headers, orjson.dumps(problems.body(*refusal)))
