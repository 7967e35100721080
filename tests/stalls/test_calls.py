"""No other host can hold one of our threads: not by silence, a trickle, or a name that hangs."""

import gzip
import socket
import threading
from uuid import uuid4

import pytest
import requests
from urllib3.util import connection

from payments.gateway import GatewayError
from payments.stripe.client import StripeClient
from shop.mail import sending
from shop.models.webhooks import validate_url
from shop.network import deadline, http
from tests.support.certificates import self_signed
from tests.support.receivers import Receiver, Trickler
from tests.support.servers import eventually

pytestmark = pytest.mark.embedded

HEADERS = b"HTTP/1.1 200 OK\r\nX-Slow: "
BODY = b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n"


@pytest.fixture(autouse=True)
def loopback_allowed(settings):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def hung_resolver(monkeypatch):
    released = threading.Event()

    def hang(*args, **kwargs):
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    yield
    released.set()


def download(url, seconds=60):
    return http.download(url, seconds=seconds, most_bytes=1000)


def send_mail(settings, port):
    settings.EMAIL_BACKEND, settings.EMAIL_TIMEOUT = "shop.mail.smtp.EmailBackend", 0.3
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
    id = uuid4()
    return sending.send({id: sending.Mail(id, to="a@example.com", subject="Hi", text="Hi")})[id]


@pytest.mark.parametrize("opening", [HEADERS, BODY])
def test_a_download_that_trickles_is_cut_off(opening):
    with Trickler(opening) as server:
        with pytest.raises(http.DownloadFailed, match="did not answer in time"):
            download(server.url, 0.5)
        eventually(lambda: server.hung_up_on)


@pytest.mark.parametrize("opening", [HEADERS, BODY])
def test_a_gateway_reply_that_trickles_is_cut_off(settings, opening):
    with Trickler(opening) as server:
        settings.SHOP_STRIPE_API_BASE, settings.SHOP_STRIPE_SECRET_KEY = server.url, "sk_test_1"
        settings.SHOP_GATEWAY_TIMEOUT_SECONDS = 0.5
        client = StripeClient()
        with pytest.raises(GatewayError, match="did not answer"):
            client.call(lambda: client.api.payment_intents.retrieve("pi_1"))
        eventually(lambda: server.hung_up_on)


@pytest.mark.parametrize("opening", [b"220 ", b"220 Hello\r\n250-"])
def test_a_mail_server_that_trickles_is_cut_off(settings, opening):
    with Trickler(opening) as server:
        assert send_mail(settings, server.port).outage
        eventually(lambda: server.hung_up_on)


def test_a_name_lookup_that_hangs_is_given_up(settings, receiver, hung_resolver, monkeypatch):
    with pytest.raises(http.DownloadFailed, match="did not answer in time"):
        download(receiver.url, 0.1)
    assert send_mail(settings, receiver.server_port).outage
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = False
    monkeypatch.setattr("shop.models.webhooks.LOOKUP_SECONDS", 0.1)
    validate_url(receiver.url)


def test_an_address_that_refuses_gives_way_to_the_next(receiver, monkeypatch):
    connect = connection.create_connection

    def refuse_the_first(address, *args, **kwargs):
        if address[0] == "first":
            raise ConnectionRefusedError
        return connect(address, *args, **kwargs)

    monkeypatch.setattr(connection, "create_connection", refuse_the_first)
    monkeypatch.setattr(http, "resolve", lambda host, public_only: ["first", "127.0.0.1"])
    receiver.answer_with(200)

    assert download(f"http://localhost:{receiver.server_port}/") == b""
    assert receiver.posts[0].headers["Host"] == f"localhost:{receiver.server_port}"


def test_a_certificate_is_checked_against_the_name_and_not_the_address(tmp_path):
    context, certificate = self_signed(tmp_path, "DNS:localhost")
    server, session = Receiver(tls=context), http.session()
    session.trust_env = False
    with server, deadline.within(60):
        assert session.get(f"https://localhost:{server.server_port}/", verify=certificate).ok
        with pytest.raises(requests.exceptions.SSLError):
            session.get(f"https://127.0.0.1:{server.server_port}/", verify=certificate)


def test_a_download_follows_redirects_and_each_must_pass_the_guard(settings, receiver, monkeypatch):
    with Receiver() as elsewhere:
        elsewhere.answer = lambda h: (h.reply(200, Content_Length=2), h.wfile.write(b"ok"))
        receiver.answer_with(302, Location=elsewhere.url.replace("127.0.0.1", "localhost"))
        assert download(receiver.url) == b"ok"

        settings.SHOP_WEBHOOKS_ALLOW_PRIVATE, resolve = False, http.resolve

        def first_is_public(host, public_only):
            return resolve(host, public_only=public_only and host == "localhost")

        monkeypatch.setattr(http, "resolve", first_is_public)
        with pytest.raises(http.DownloadFailed, match="private"):
            download(receiver.url)
        assert elsewhere.connections == 1


@pytest.mark.parametrize(
    ("status", "headers", "complaint"),
    [
        (404, {}, "answered 404"),
        (302, {"Location": "/again"}, "too many redirects"),
        (302, {"Location": "ftp://127.0.0.1/"}, "not an http or https address"),
        (200, {"Content_Encoding": "gzip"}, "larger than 1,000 bytes"),
    ],
)
def test_a_download_that_fails_says_why(receiver, status, headers, complaint):
    body = gzip.compress(bytes(100_000))
    receiver.answer = lambda handler: (
        handler.reply(status, Content_Length=len(body), **headers),
        handler.wfile.write(body),
    )
    with pytest.raises(http.DownloadFailed, match=complaint):
        download(receiver.url)
