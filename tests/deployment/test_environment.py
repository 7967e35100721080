"""Each variable is taken as it is written, or refused in one line."""

import json
import subprocess
import sys

import pytest
from django.core.cache.backends.redis import RedisCache

from tests.support.live import LiveShop
from tests.support.ports import free_port
from tests.support.proxy import Proxy
from tests.support.servers import Redis, require

pytestmark = pytest.mark.embedded

CONNECT = """
from shop.celery import app
with app.connection_for_write() as broker:
    broker.ensure_connection(max_retries=0).default_channel.client.ping()
"""


@pytest.fixture
def python(tmp_path):
    def run(*arguments, **variables):
        environment = LiveShop(tmp_path).environment | variables
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def setting(python):
    def read(*names, **variables):
        values = f"[getattr(settings, name, False) for name in {names}]"
        done = python(
            "-c",
            f"import json; from shop import settings; print(json.dumps({values}))",
            **variables,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return read


class TlsRedis(Redis):
    """Its certificate is for 127.0.0.1, and so not for localhost."""

    def prepare(self):
        self.tls_port, self.certificate = free_port(), self.directory / "cert.pem"
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem"
        subject = ["-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1"]
        command = [*certify.split(), *subject]
        subprocess.run(command, cwd=self.directory, check=True, capture_output=True)

    def command(self):
        tls = "--tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no --tls-port"
        return [*super().command(), *tls.split(), str(self.tls_port)]


def test_the_broker_checks_its_servers_certificate(python):
    require("redis-server", "openssl")
    with TlsRedis() as redis:

        def connect(host, query="", **variables):
            url = f"rediss://{host}:{redis.tls_port}/0{query}"
            return python("-c", CONNECT, SHOP_REDIS_URL=url, **variables)

        trusted = {"SSL_CERT_FILE": str(redis.certificate)}
        assert "self-signed certificate" in connect("127.0.0.1").stderr
        assert "Hostname mismatch" in connect("localhost", **trusted).stderr
        assert connect("127.0.0.1", f"?ssl_ca_certs={redis.certificate}").returncode == 0


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SHOP_REDIS_URL", "amqp://ann:hunter2@127.0.0.1"),
        ("SHOP_REDIS_URL", "127.0.0.1:6379"),
        ("SHOP_REDIS_URL", "rediss://:hunter2@127.0.0.1?ssl_cert_reqs=yes"),
        ("SHOP_STOREFRONT", "ture"),
        ("SHOP_LOG_LEVEL", "loud"),
        ("SHOP_SANDBOX_FAILURE_RATE", "20"),
    ],
)
def test_a_value_that_cannot_be_used_gets_one_line(python, name, value):
    done = python("-c", "from shop.cli import main; main()", "check", **{name: value})

    assert done.returncode == 1
    assert done.stderr.startswith(f"shop: {name} must ")
    assert done.stderr.count("\n") == 1
    assert "hunter2" not in done.stderr


def test_a_dollar_sign_is_a_character_like_any_other(setting):
    values = {"SHOP_SECRET_KEY": "$HOME", "SHOP_NAME": "$5 Store"}

    assert setting("SECRET_KEY", "SHOP_NAME", **values) == ["$HOME", "$5 Store"]


def test_a_word_from_a_fixed_set_may_be_in_any_case_and_an_empty_one_is_unset(setting):
    values = {
        "OTEL_TRACES_EXPORTER": "OTLP",
        "OTEL_METRICS_EXPORTER": "None ",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "HTTP/Protobuf",
        "SHOP_STOREFRONT": "",
    }

    found = setting("SHOP_TRACES", "SHOP_METRICS", "SHOP_STOREFRONT", **values)

    assert found == [True, False, True]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [("", [False, False]), ("subdomains", [True, False]), ("preload", [True, True])],
)
def test_hsts_binds_only_the_shops_own_host_unless_asked(setting, asked, expected):
    names = ("SECURE_HSTS_SECONDS", "SECURE_HSTS_INCLUDE_SUBDOMAINS", "SECURE_HSTS_PRELOAD")

    found = setting(*names, SHOP_BASE_URL="https://example.com", SHOP_HSTS=asked)

    assert found == [365 * 24 * 3600, *expected]


def test_the_cache_answers_though_its_connection_has_gone_silent(setting):
    require("redis-server")
    with Redis() as redis, Proxy(redis.port) as proxy:
        url = proxy.instead_of(redis.url)
        (caches,) = setting("CACHES", SHOP_REDIS_URL=url)
        cache = RedisCache(url, caches["default"])
        cache.set("full:orders", True)
        proxy.silence()

        assert cache.get("full:orders") is True
