"""What the buyer sees at the double: a hosted payment page, or a 3-D Secure challenge."""

from html import escape

from tests.gateways.double.api import Reply
from tests.gateways.double.params import decode

GOOD_CARD, DECLINED_CARD = "4242424242424242", "4000000000000002"
PAGE = """<!doctype html><html lang="en"><title>Stripe double</title><link rel="icon" href="data:,">
<h1>Stripe double</h1>{}</html>"""
CARD_FORM = """<p>{amount_total} {currency}, in Stripe's units</p><p role="alert">{alert}</p>
<form method="post"><label>Card number <input name="card"></label> <button>Pay</button></form>
<a href="{back}">Back</a>"""
CHALLENGE = f"""<form method="post"><button name="card" value="{GOOD_CARD}">Complete</button>
<button name="card" value="{DECLINED_CARD}">Fail</button></form>"""


def visit(account, id, form):
    page, alert = account.objects.get(id), ""
    if page is None or account.get(id)["status"] not in ("open", "requires_action"):
        return _html("<p>This page has expired.</p>", 410)
    challenge = page.get("next_action")
    if form:
        good = decode(form)["card"].replace(" ", "") == GOOD_CARD
        account.pay(id, good=good)
        if good or challenge:
            back = challenge["redirect_to_url"]["return_url"] if challenge else page["success_url"]
            return Reply(303, "", {"Location": back})
        alert = "Your card was declined."
    if challenge:
        return _html(CHALLENGE)
    return _html(CARD_FORM.format(**page, alert=alert, back=escape(page["cancel_url"])))


def _html(content, status=200):
    return Reply(status, PAGE.format(content), {"Content-Type": "text/html; charset=utf-8"})
