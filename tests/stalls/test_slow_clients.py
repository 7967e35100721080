"""What a real web process does with clients that stall, and with requests that are too long."""

import json
import re
import socket
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest
import requests

from tests.chaos.clients import order
from tests.support.live import LiveShop

pytestmark = pytest.mark.embedded

MEGABYTE = 2**20
THREADS = 4
BUNDLE = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
HALF_A_BODY = "POST /api/orders/ HTTP/1.1\r\nHost: 127.0.0.1\r\n{}\r\n\r\n5\r\n{{"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with LiveShop(tmp_path_factory.mktemp("slow"), SHOP_WEB_THREADS=str(THREADS)) as shop:
        shop.start_demo()
        yield shop
        assert "Traceback" not in shop.log("web")


@pytest.fixture(scope="module")
def staff(shop):
    session = requests.Session()
    session.trust_env = False
    session.get(f"{shop.url}/admin/login/")
    token = {"csrfmiddlewaretoken": session.cookies["csrftoken"]}
    session.post(
        f"{shop.url}/admin/login/", token | {"username": "admin", "password": shop.password}
    )
    assert "sessionid" in session.cookies
    return session


def say(shop, text):
    client = socket.create_connection(("127.0.0.1", shop.port), timeout=120)
    client.sendall(text.encode("latin-1"))
    return client


def status(client):
    with client:
        reply = HTTPResponse(client)
        reply.begin()
        return reply.status


def in_chunks(data):
    return (data[start : start + 50_000] for start in range(0, len(data), 50_000))


def test_others_are_served_while_clients_stall_and_the_stalled_are_closed(shop, staff):
    upload = (
        "POST /admin/catalog/upload/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9000000\r\n"
        f"Cookie: sessionid={staff.cookies['sessionid']}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n"
    )
    bodies = [HALF_A_BODY.format(h) for h in ("Content-Length: 99", "Transfer-Encoding: chunked")]
    with ExitStack() as stack:
        in_body = [stack.enter_context(say(shop, text)) for text in [*bodies * 100, upload]]
        in_headers = [stack.enter_context(say(shop, t)) for t in ["", "GET / HTTP/1.1\r\nHo"] * 20]
        never_read = f"GET {BUNDLE} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n" * 10
        for _ in range(2 * THREADS):
            stack.enter_context(say(shop, never_read))

        assert shop.settled(shop.place(order({"CABLE": 1})))["status"] == "confirmed"
        in_body[0].setblocking(False)
        with pytest.raises(BlockingIOError):  # it was still stalled when that order settled
            in_body[0].recv(1)
        in_body[0].settimeout(120)

        for client in in_body:
            assert re.match(rb"HTTP/1.1 408 ", client.makefile("rb").read())
        for client in in_headers:
            assert b" 200 " not in client.makefile("rb").read()


@pytest.mark.parametrize(
    "header",
    [
        'Content-Type: text/plain; a="' + ";" * 120_000,
        'Accept: text/plain; a="' + ";" * 2000,
        "Cookie: " + "a=b; " * 20_000,
    ],
    ids=len,
)
def test_a_long_header_is_refused(shop, header):
    assert status(say(shop, f"GET /api/ HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n\r\n")) == 431


@pytest.mark.parametrize(
    ("target", "header", "expected"),
    [
        ("/api/", "User-Agent: Zo\xeb \xc3\xab", 200),
        ("/api/", "Content-Length: 0\r\nContent-Length: 0", 200),
        ("/api/%FF%C3%AB/", "A: b", 404),
        ("/?q=\xc3\xab%FF", "A: b", 200),
    ],
)
def test_odd_bytes_are_no_error(shop, target, header, expected):
    request = f"GET {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n\r\n"
    assert status(say(shop, request)) == expected


@pytest.mark.parametrize(("size", "expected"), [(MEGABYTE, 201), (MEGABYTE + 1, 413)])
def test_a_chunked_body_may_hold_a_megabyte(shop, size, expected):
    data = json.dumps(order({"CABLE": 1})).encode().ljust(size)
    headers = {"Content-Type": "application/json"}
    reply = shop.http.post(f"{shop.url}/api/orders/", in_chunks(data), headers=headers)
    assert reply.status_code == expected


@pytest.mark.parametrize("framing", [bytes, in_chunks])
def test_staff_may_upload_more(shop, staff, framing):
    rows = b"sku,stock\n" + b"CABLE,5\n" * 300_000
    fields = {"kind": "stock", "csrfmiddlewaretoken": staff.cookies["csrftoken"]}
    url = f"{shop.url}/admin/catalog/upload/"
    form = requests.Request("POST", url, data=fields, files={"file": ("a.csv", rows)}).prepare()
    headers = {"Content-Type": form.headers["Content-Type"]}

    reply = staff.post(url, framing(form.body), headers=headers, allow_redirects=False)

    assert reply.status_code == 302


def test_a_long_reply_arrives_whole(shop):
    reply = shop.get(BUNDLE)
    assert len(reply.content) == int(reply.headers["Content-Length"]) > MEGABYTE
    assert shop.request("HEAD", BUNDLE).headers["Content-Length"] == str(len(reply.content))
