"""Settings as people type them."""

import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from shop.settings import shipping

pytestmark = pytest.mark.embedded


def read(monkeypatch, name, text):
    monkeypatch.setenv(name, text)
    return runpy.run_path(shipping.__file__)[name]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("SHOP_BOX_CM", "40 X 30 x 7.5", (40, 30, 7.5)),
        ("SHOP_EASYPOST_SERVICES", "USPS, fast = UPS:Ground,", {"": "USPS", "fast": "UPS:Ground"}),
        ("SHOP_SENDER", '{"line1": "1", "country": "US"}', {"line1": "1", "country": "US"}),
    ],
)
def test_a_value_is_read(monkeypatch, name, text, value):
    assert read(monkeypatch, name, text) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("SHOP_BOX_CM", "40x30"),
        ("SHOP_BOX_CM", "40x30x0"),
        ("SHOP_EASYPOST_SERVICES", "USPS,UPS"),
        ("SHOP_EASYPOST_SERVICES", "fast="),
        ("SHOP_SENDER", "9 Dock Rd"),
        ("SHOP_SENDER", '{"line1": "1", "country": "US", "zip": "1"}'),
    ],
)
def test_one_that_will_not_do_is_named(monkeypatch, name, text):
    with pytest.raises(ImproperlyConfigured, match=name):
        read(monkeypatch, name, text)
