"""Mail over STARTTLS and webhooks over HTTPS, on loopback."""

import pytest
from aiosmtpd.smtp import AuthResult

from shop.mail import alerts
from shop.models import Delivery, WebhookEndpoint
from tests.support.certificates import self_signed
from tests.support.receivers import Receiver

pytestmark = pytest.mark.embedded

OURS, ANOTHER_HOSTS = "IP:127.0.0.1", "DNS:elsewhere.invalid"
UNFIT = pytest.mark.parametrize(("name", "trusted"), [(OURS, False), (ANOTHER_HOSTS, True)])


@pytest.fixture
def certify(tmp_path, monkeypatch):
    def context_for(name, trusted=True):
        context, certificate = self_signed(tmp_path, name)
        if trusted:
            monkeypatch.setenv("SSL_CERT_FILE", certificate)
            monkeypatch.setattr("requests.adapters.DEFAULT_CA_BUNDLE_PATH", certificate)
        return context

    return context_for


@pytest.fixture
def logins(smtp, settings):
    settings.EMAIL_USE_TLS = True
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "shop", "sesame"
    return []


def restart(smtp, logins, **options):
    def authenticate(server, session, envelope, mechanism, given):
        logins.append((given.login, given.password, session.ssl is not None))
        return AuthResult(success=True)

    smtp.stop()
    smtp.start(authenticator=authenticate, **options)


def test_mail_and_its_password_travel_only_after_starttls(world, smtp, logins, certify):
    restart(smtp, logins, tls_context=certify(OURS), require_starttls=True)
    order = world.buy()

    assert smtp.subjects == [f"Order {order.number} is confirmed"]
    assert logins == [(b"shop", b"sesame", True)]


@UNFIT
def test_mail_waits_for_a_certificate_that_fits(world, smtp, logins, certify, name, trusted):
    restart(smtp, logins, tls_context=certify(name, trusted))
    world.buy()
    assert (smtp.messages, logins) == ([], [])
    assert "CERTIFICATE_VERIFY_FAILED" in alerts.server_problem()

    restart(smtp, logins, tls_context=certify(OURS))
    world.advance(60)
    assert len(smtp.messages) == 1


def test_mail_never_falls_back_to_plain_text(world, smtp, logins):
    restart(smtp, logins, auth_require_tls=False)
    world.buy()

    assert (smtp.messages, logins) == ([], [])
    assert "STARTTLS" in alerts.server_problem()


def test_a_webhook_arrives_over_https(world, settings, certify):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True
    with Receiver(tls=certify(OURS)) as receiver:
        WebhookEndpoint.objects.create(url=receiver.url, types=["order.confirmed"])
        order = world.buy()

    assert [post.event["subject"] for post in receiver.posts] == [str(order.id)]


@UNFIT
def test_no_webhook_goes_to_a_certificate_that_does_not_fit(
    world, settings, certify, name, trusted
):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True
    with Receiver(tls=certify(name, trusted)) as receiver:
        endpoint = WebhookEndpoint.objects.create(url=receiver.url, types=["order.confirmed"])
        world.buy()

    delivery = Delivery.objects.get(subscriber=endpoint.subscriber_name)
    assert (list(receiver.posts), delivery.status) == ([], "pending")
    assert "CERTIFICATE_VERIFY_FAILED" in delivery.error
