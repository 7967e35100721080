"""The far ends of webhooks and e-mail: real servers, on loopback."""

import email
import email.policy
import json
import socketserver
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support.ports import free_port


@dataclass
class Post:
    path: str
    headers: dict
    body: bytes
    arrived: float

    @property
    def event(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.posts.append(Post(self.path, dict(self.headers), body, time.time()))
        with suppress(OSError):
            self.server.answer(self)

    do_GET = do_POST

    def reply(self, status, **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": 0} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    """A webhook endpoint. Set `answer` to a function of the handler to make it misbehave."""

    request_queue_size = 64

    def __init__(self, keep=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/hook"
        self.posts, self.connections = deque(maxlen=keep), 0
        self.released = threading.Event()
        self.answer_with(204)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.released.set()
        self.shutdown()
        self.server_close()

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def answer_with(self, status, **headers):
        self.answer = lambda handler: handler.reply(status, **headers)

    def hang(self):
        self.answer = lambda handler: (self.released.wait(), handler.reply(204))

    @property
    def types(self):
        return sorted(post.event["type"] for post in self.posts)


class Trickler(socketserver.ThreadingTCPServer):
    """Says `opening`, and then a byte at a time until the caller hangs up."""

    request_queue_size = 64

    def __init__(self, opening):
        super().__init__(("127.0.0.1", 0), None)
        self.opening, self.port = opening, self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.callers, self.hung_up_on, self.released = [], [], threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.released.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, request, address):
        self.callers.append(address)
        try:
            request.sendall(self.opening)
            while not self.released.wait(0.05):
                request.sendall(b"a")
        except OSError:
            self.hung_up_on.append(address)


class MailServer:
    """`refusals` maps a recipient to the reply that it gets."""

    def __init__(self):
        self.port, self.controller = free_port(), None
        self.messages, self.envelopes, self.refusals, self.connections = [], [], {}, 0
        self.hang_up_after = None

    def start(self, **options):
        self.controller = Controller(self, "127.0.0.1", self.port, ready_timeout=60, **options)
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    async def handle_EHLO(self, server, session, envelope, hostname, responses):
        session.host_name = hostname
        self.connections += 1
        return responses

    async def handle_RCPT(self, server, session, envelope, address, options):
        if len(self.messages) == self.hang_up_after:
            self.hang_up_after = None
            server.transport.close()
        elif address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope.rcpt_tos)
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"

    @property
    def subjects(self):
        return [message["Subject"] for message in self.messages]

    def body(self, subject, kind="plain"):
        (message,) = [each for each in self.messages if subject in each["Subject"]]
        return message.get_body([kind]).get_content()
