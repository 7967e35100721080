import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from shop.settings import notifications

pytestmark = pytest.mark.embedded


def read(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    return runpy.run_path(notifications.__file__)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://mail.example.com", (25, False, False, "")),
        ("smtp+tls://ann:p%40ss@mail.example.com", (587, True, False, "p@ss")),
        ("smtp+ssl://mail.example.com", (465, False, True, "")),
        ("smtps://mail.example.com:465", (465, False, True, "")),
    ],
)
def test_the_url_chooses_the_port_and_the_kind_of_tls(monkeypatch, url, expected):
    found = read(monkeypatch, "SHOP_EMAIL_URL", url)
    names = ("PORT", "USE_TLS", "USE_SSL", "HOST_PASSWORD")

    assert tuple(found[f"EMAIL_{name}"] for name in names) == expected


def test_a_bad_url_is_named_without_its_password(monkeypatch):
    with pytest.raises(ImproperlyConfigured, match="SHOP_EMAIL_URL") as error:
        read(monkeypatch, "SHOP_EMAIL_URL", "smtp://ann:hunter2/@mail.example.com")

    assert "hunter2" not in str(error.value)


def test_the_sender_must_be_an_address_and_is_given_the_shops_name(monkeypatch):
    found = read(monkeypatch, "SHOP_FROM_EMAIL", "orders@example.com")

    assert found["DEFAULT_FROM_EMAIL"] == "Shop <orders@example.com>"
    with pytest.raises(ImproperlyConfigured, match="SHOP_FROM_EMAIL"):
        read(monkeypatch, "SHOP_FROM_EMAIL", "orders")


@pytest.mark.parametrize(
    ("url", "folder"),
    [
        ("filemail:///var/mail/shop", "/var/mail/shop"),
        ("filemail:///var/c++/my%20shop", "/var/c++/my shop"),
        ("filemail://mail/shop", "mail/shop"),
    ],
)
def test_a_folder_for_mail_is_taken_as_written(monkeypatch, url, folder):
    assert read(monkeypatch, "SHOP_EMAIL_URL", url)["EMAIL_FILE_PATH"] == folder


def test_the_senders_domain_may_have_letters_beyond_ascii(monkeypatch):
    found = read(monkeypatch, "SHOP_FROM_EMAIL", "orders@straße.example")

    assert found["DEFAULT_FROM_EMAIL"] == "Shop <orders@xn--strae-oqa.example>"
