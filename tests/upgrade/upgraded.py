"""A shop that has been upgraded from a recorded release, and the people who come back to it."""

import requests

from tests.admin.staff import filled
from tests.support.servers import eventually

DISPUTES = {"dispute-open": "open", "dispute-won": "won", "dispute-lost": "lost"}


class Upgraded:
    def __init__(self, shop, notes, receiver):
        self.shop, self.notes, self.receiver = shop, notes, receiver
        self.orders = notes["orders"]
        shop.use_key(notes["key"])

    def browser(self, name=None):
        """With the cookies that the earlier release set."""
        session = requests.Session()
        session.trust_env = False
        session.cookies.update(self.notes["cookies"].get(name, {}))
        return session

    def page(self, path, by=None):
        reply = self.browser(by).get(self.shop.url + path)
        assert (reply.status_code, reply.history) == (200, []), (path, reply.text)
        return reply

    def api(self, kind, name):
        return self.shop.get(f"/api/{kind}/{self.orders[name]['id']}/").json()

    def admin_url(self, name, action="change"):
        return f"/admin/orders/order/{self.api('orders', name)['number']}/{action}/"

    def submit(self, path, by=None, **typed):
        """Open the form at this address, and send it."""
        browser, url = self.browser(by), self.shop.url + path
        form = browser.get(url, allow_redirects=False)
        assert form.status_code == 200, path
        reply = browser.post(url, filled(form) | typed, allow_redirects=False)
        assert reply.status_code in (302, 303), reply.text

    def operate(self, action, name, **typed):
        self.submit(self.admin_url(name, f"do/{action}"), "ann", reason="Upgraded.", **typed)

    def at_gateway(self, name):
        """(paid, refunded) by the sandbox's own ledger."""
        payment = self.api("payments", name)
        paid = "SELECT amount FROM sandbox_sandboxpayment WHERE reference = %s AND state = 'paid'"
        back = (
            "SELECT amount FROM sandbox_sandboxrefund WHERE payment_id = %s AND state <> 'failed'"
        )
        return tuple(
            sum(amount for (amount,) in self.shop.sql("sandbox", rows, payment.get("reference")))
            for rows in (paid, back)
        )

    def let_the_bank_decide(self):
        """While the shop was stopped. The first release's sandbox knew no disputes at all."""
        decide = """
            INSERT INTO sandbox_sandboxdispute (reference, payment_id, amount, state)
            VALUES (%s, %s, 5299, %s) ON CONFLICT (reference) DO UPDATE SET state = excluded.state
        """
        for name, state in DISPUTES.items():
            reference = self.api("payments", name)["reference"]
            self.shop.sql("sandbox", decide, reference.replace("sbx_", "sbx_dp_"), reference, state)

    def settle(self, differences):
        """Wait until `differences()` finds none, or else fail with them."""
        try:
            eventually(lambda: not differences())
        except TimeoutError:
            raise AssertionError(differences()) from None


def missing(old, new, path=""):
    """Where `new` lacks or changes something of `old`. It may add fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [m for k in old for m in missing(old[k], new.get(k, "absent"), f"{path} {k}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [m for n, each in enumerate(old) for m in missing(each, new[n], f"{path} {n}")]
    return [] if old == new else [f"{path}: {old!r} became {new!r}"]
