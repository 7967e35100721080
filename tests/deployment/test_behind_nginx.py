"""An https shop, behind nginx as docs/deployment.md sets it up."""

import json
import re
import ssl
import subprocess
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlencode

import pytest

from tests.chaos.clients import order
from tests.deployment.manual import example
from tests.support.live import LiveShop
from tests.support.ports import free_port
from tests.support.servers import eventually, is_listening, require

pytestmark = pytest.mark.embedded

VISITOR = "127.0.0.77"  # on loopback, and not a trusted proxy
FORGED = {"X-Forwarded-For": "203.0.113.9", "X-Forwarded-Proto": "https"}
NGINX = """
daemon off; master_process off; pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    %s
}
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    require("nginx", "openssl")
    directory, port = tmp_path_factory.mktemp("nginx"), free_port()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem"
    subject = ["-subj", "/CN=shop", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*certify.split(), *subject], cwd=directory, check=True, capture_output=True)
    with LiveShop(directory, SHOP_BASE_URL=f"https://shop.example.com:{port}") as shop:
        site = (
            example("deployment.md", "Behind nginx")
            .replace("127.0.0.1:8000", f"127.0.0.1:{shop.port}")
            .replace("listen 443", f"listen 127.0.0.1:{port}")
            .replace("/etc/ssl/shop", str(directory))
        )
        (directory / "nginx.conf").write_text(NGINX % site)
        shop.spawn("nginx", ["nginx", "-p", str(directory), "-c", "nginx.conf", "-e", "stderr"])
        shop.tls_port, shop.origin = port, shop.environment["SHOP_BASE_URL"]
        shop.start()
        eventually(lambda: is_listening(port))
        yield shop


def visit(shop, method, path, body=None, headers=(), *, through_nginx=True):
    options = {"source_address": (VISITOR, 0), "timeout": 60}
    trust = ssl.create_default_context(cafile=shop.directory / "fullchain.pem")
    connection = (
        HTTPSConnection("127.0.0.1", shop.tls_port, context=trust, **options)
        if through_nginx
        else HTTPConnection("127.0.0.1", shop.port, **options)
    )
    connection.request(method, path, body, {"Host": shop.origin[8:], **dict(headers)})
    reply = connection.getresponse()
    reply.text = reply.read().decode()
    connection.close()
    return reply


def test_the_deployment_checks_are_clean(shop):
    checked = shop.command("check", "--deploy", "--fail-level", "WARNING")

    assert "no issues (2 silenced)" in checked.stdout  # those that ask HSTS to bind subdomains


def test_a_login_is_secure_and_is_traced_to_the_visitors_own_address(shop):
    form = visit(shop, "GET", "/admin/login/")
    cookie = form.headers["Set-Cookie"]
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
    fields = urlencode({"csrfmiddlewaretoken": token, "username": "nobody", "password": "wrong"})
    headers = FORGED | {
        "Cookie": cookie.partition(";")[0],
        "Origin": shop.origin,
        "Content-Type": "application/x-www-form-urlencoded",
    }

    refusal = visit(shop, "POST", "/admin/login/", fields, headers)

    assert "Secure" in cookie
    assert "max-age" in form.headers["Strict-Transport-Security"]
    assert refusal.status == 200
    assert shop.sql("default", "SELECT ip_address FROM axes_accessattempt") == [(VISITOR,)]


def test_links_lead_to_the_public_address(shop):
    def call(method, path, body, **headers):
        headers |= {"Authorization": f"Api-Key {shop.key}", "Content-Type": "application/json"}
        return json.loads(visit(shop, method, path, json.dumps(body), headers).text)

    call("PUT", "/api/products/BOOK/", {"name": "Book", "price": "19.99"})
    call("PUT", "/api/stock/BOOK/", {"on_hand": 1})
    placed = call("POST", "/api/orders/", order({"BOOK": 1}, "pm_3ds"), Prefer="wait=10")
    path = f"/api/orders/{placed['id']}/"

    assert eventually(lambda: call("GET", path, {})["action_url"]).startswith(f"{shop.origin}/")
    assert call("GET", "/api/", {})["orders"] == f"{shop.origin}/api/orders/"


def test_forwarded_headers_count_only_from_a_trusted_proxy(shop):
    reply = visit(shop, "GET", "/admin/login/", headers=FORGED, through_nginx=False)

    assert (reply.status, reply.headers["Location"]) == (301, f"{shop.origin}/admin/login/")
