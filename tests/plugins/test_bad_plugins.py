"""A bad plugin stops start-up, with one line that names it."""

import subprocess

import pytest
from django.core.exceptions import ImproperlyConfigured

from orders.checkout import CHECKOUT
from tests.plugins.writing import write
from tests.support.live import CELERY, ROOT, SHOP, LiveShop

pytestmark = pytest.mark.embedded

FAULTS = {
    "CHECKOUT_STEPS = [Step('a')]": "needs either before= or after=",
    "CHECKOUT_STEPS = [Step('a', before='charge', after='charge')]": "either before= or after=",
    "CHECKOUT_STEPS = [Step('a', before='pay')]": "The steps are reserve_stock, redeem_coupon",
    "CHECKOUT_STEPS = [Step('a', after='confirm')]": "cannot follow confirm",
    "CHECKOUT_STEPS = [Step('charge', after='charge')]": "two steps called charge",
    "CHECKOUT_STEPS = [Step('Fraud check', before='charge')]": "cannot name a step",
    f"CHECKOUT_STEPS = [Step('{'a' * 33}', before='charge')]": "up to 32",
    "CHECKOUT_STEPS = [Step('a', do='screen', before='charge')]": "must be functions",
    "CHECKOUT_STEPS = [Step('a', before='charge', point_of_no_return=True)]": "could never run",
    "CHECKOUT_STEPS = [Step('a', before='charge', guards_cancellation=True)]": "Only one step",
    "CHECKOUT_STEPS = Step('a', before='charge')": "must be a list of Step",
    "CHECKOUT_STEP = []": "has CHECKOUT_STEP, where Shop reads CHECKOUT_STEPS",
    "GATEWAYS = [dict]": "must be a dict",
    "GATEWAYS = {'acme': 'acme.Gateway'}": "must be a class",
    "GATEWAYS = {'acme': dict}": "lacks open, confirm",
    "GATEWAYS = {'Acme Pay': lambda: 1}": "cannot be a name",
    "GATEWAYS = {'stripe': dict}": "payments has 'stripe' in GATEWAYS already",
    "CARRIERS = {'acme': dict}": "lacks",
    "SUBSCRIBERS = [print]": "must be a list of Subscriber",
    "SUBSCRIBERS = [Subscriber(name='a', types=['order.paid'], handle=print)]": "'order.paid'",
    "SUBSCRIBERS = [Subscriber(name='a', types=None, handle=print)] * 2": "a name of its own",
    "REASONS = {'out_of_stock': 'Gone.'}": "its own codes",
    "FLOWS = [Flow('checkout', Order, [Step('a')])]": "a flow called checkout already",
    "FLOWS = [Flow('other', Order, [Step('a')])]": "needs a model of its own",
    "FLOWS = [Flow('other', dict, [Step('a')])]": "must be a subclass",
}


@pytest.mark.parametrize("source", FAULTS)
def test_a_wrong_declaration_is_named(start_with, source):
    with pytest.raises(ImproperlyConfigured, match=r"^The plugin acme cannot be used\.") as fault:
        start_with(fine="", acme=source)

    assert FAULTS[source] in str(fault.value)
    assert "\n" not in str(fault.value)


def test_steps_that_name_one_place_keep_the_order_of_their_plugins(start_with):
    steps = "CHECKOUT_STEPS = [Step('{0}1', before='charge'), Step('{0}2', after='charge')]"
    start_with(one=steps.format("a"), two=steps.format("b"))

    assert "spend_points a1 b1 charge a2 b2 create_shipment" in " ".join(CHECKOUT.by_name)


def test_a_gateway_that_no_plugin_offers_cannot_be_chosen(start_with, settings):
    settings.SHOP_PAYMENTS = "acme"
    with pytest.raises(ImproperlyConfigured, match="SHOP_PAYMENTS must be sandbox or stripe, not"):
        start_with()


@pytest.mark.parametrize(
    ("command", "modules", "words"),
    [
        ([*SHOP, "serve"], {"plugin": "import nowhere"}, "'nowhere' (plugin.py, line 1)"),
        ([*SHOP, "migrate"], {"models": "\nclass ("}, "(models.py, line 2)"),
        ([*CELERY, "worker"], {"plugin": "GATEWAYS = 1"}, "must be a dict"),
        ([*CELERY, "beat"], {"plugin": "1 / 0"}, "ZeroDivisionError"),
        ([*CELERY, "worker"], None, "no such package is installed"),
    ],
    ids=["serve", "migrate", "worker", "beat", "missing"],
)
def test_every_kind_of_process_stops_with_one_line(tmp_path, command, modules, words):
    if modules:
        write(tmp_path, "acme", **modules)
    shop = LiveShop(tmp_path, SHOP_PLUGINS="acme", PYTHONPATH=f"{ROOT}:{tmp_path}")
    done = subprocess.run(
        command, env=shop.environment, cwd=tmp_path, capture_output=True, text=True, timeout=120
    )

    (line,) = done.stderr.splitlines()
    assert (done.returncode, "acme" in line, words in line) == (1, True, True), line
