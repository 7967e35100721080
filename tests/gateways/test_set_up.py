"""Starting with Stripe, and what keeps these tests honest about it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import stripe
from django.conf import settings as test_settings

from payments import gateway
from payments.gateway import GatewayError
from payments.stripe.apps import stripe_is_configured
from payments.stripe.errors import Rejection
from payments.stripe.events import AFTERMATH, PROGRESS
from shop.network import deadline
from tests.gateways.double import Double
from tests.gateways.support import GOOD
from tests.support.live import LiveShop

pytestmark = pytest.mark.embedded

INTENT = {"amount": 900, "currency": "usd"}


@pytest.mark.parametrize(
    ("name", "value", "hint"),
    [
        ("SHOP_STRIPE_SECRET_KEY", "", "Set SHOP_STRIPE_SECRET_KEY"),
        ("SHOP_STRIPE_SECRET_KEY", "pk_test_publishable", "starts with sk_ or rk_"),
        ("SHOP_STRIPE_SECRET_KEY", "sk_live_real", "is for test doubles"),
        ("SHOP_STRIPE_WEBHOOK_SECRET", "sk_test_misplaced", "starts whsec_"),
        ("SHOP_STRIPE_API_BASE", "127.0.0.1", "must start with http"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not(double, settings, name, value, hint):
    assert stripe_is_configured() == []
    setattr(settings, name, value)

    (error,) = stripe_is_configured()
    assert hint in error.msg
    assert not value or value not in error.msg


def test_the_server_does_not_start_without_a_key(tmp_path):
    with LiveShop(tmp_path, SHOP_PAYMENTS="stripe") as shop:
        shop.command("migrate")
        refusal = shop.command("serve", "--port", str(shop.port), check=False)

    assert refusal.returncode == 1
    assert "Set SHOP_STRIPE_SECRET_KEY" in refusal.stderr


def test_a_shop_on_the_sandbox_never_loads_the_sdk(tmp_path):
    script = (
        "import sys, django; django.setup(); import shop.urls, payments.tasks as tasks;"
        "import payments.stripe.tasks as polling;"
        "polling.poll_events(); tasks.read_gateway_events(); print('stripe' in sys.modules)"
    )
    environment = LiveShop(tmp_path, DJANGO_SETTINGS_MODULE="shop.settings").environment

    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"False\n"


def test_the_manual_names_the_events_to_forward_and_each_that_the_shop_reads():
    manual = Path("docs/stripe.md").read_text()

    assert re.findall(r"`stripe listen (\S+) --forward-to", manual) == ["--all-snapshot"]
    assert [type for type in PROGRESS | AFTERMATH if f"`{type}`" not in manual] == []


def test_an_account_with_managed_payments_can_use_stripes_page(world, double):
    double.account.managed_payments = True

    assert world.buy(payment_method="").action_url.startswith(double.url)


def test_a_test_has_no_key_unless_it_has_the_double():
    assert test_settings.SHOP_STRIPE_SECRET_KEY == ""


def test_without_a_key_nothing_is_sent(double, settings):
    settings.SHOP_STRIPE_SECRET_KEY = ""

    with pytest.raises(GatewayError, match="SHOP_STRIPE_SECRET_KEY is not set"):
        gateway.named("stripe").read("pi_1")
    assert double.requests == []


def test_every_address_of_the_sdk_is_the_doubles(double):
    addresses = gateway.named("stripe").api._requestor._options.base_addresses

    assert set(addresses.values()) == {double.url}


def test_a_request_to_any_other_address_fails_the_test_unsent(double, settings):
    with Double() as other:
        settings.SHOP_STRIPE_API_BASE = other.url
        with pytest.raises(pytest.fail.Exception, match="not the double's address"):
            gateway.named("stripe").read("pi_1")

    assert other.requests == []


def test_telemetry_is_off(world, double):
    world.buy(payment_method=GOOD)
    headers = double.requests[-1].headers

    assert "X-Stripe-Client-Telemetry" not in headers
    assert not {"platform", "telemetry_id"} & set(json.loads(headers["X-Stripe-Client-User-Agent"]))


@pytest.mark.parametrize(
    ("params", "complaint"),
    [
        (INTENT | {"payment_method_types": ["card"]}, "unknown parameter: payment_method_types"),
        (INTENT | {"automatic_payment_methods": {"on": True}}, "unknown parameter: on"),
        ({"amount": 900}, "Missing required param: currency"),
    ],
)
def test_the_double_takes_only_what_the_sdks_types_list(double, params, complaint):
    provider = gateway.named("stripe")

    with pytest.raises(Rejection, match=complaint):
        provider.client.call(lambda: provider.api.payment_intents.create(params))


def test_the_double_keeps_a_500_and_its_parameters_for_a_day(world, double):
    def create(params=INTENT):
        intents = gateway.named("stripe").api.payment_intents
        with deadline.within(10):
            return intents.create(params, {"idempotency_key": "k"})

    double.plan("create_intent", "500")
    for _ in range(2):
        with pytest.raises(stripe.APIError):
            create()
    with pytest.raises(stripe.IdempotencyError):
        create(INTENT | {"amount": 901})

    world.clock.shift(24 * 3600)
    assert create().id == create().id
