"""A browser without JavaScript: it sends only the fields that a page gave it, and those typed."""

from html.parser import HTMLParser

from django.test import Client
from django.urls import reverse

DETAILS = {
    "email": "ada@example.com",
    "country": "US",
    "name": "Ada Buyer",
    "line1": "1 Main St",
    "city": "Austin",
    "region": "texas",
    "postal_code": " 78701 ",
}


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status = response, response.status_code
        self.path = response.request["PATH_INFO"]
        self.html = response.content.decode()
        self.fields, self._words = {}, []
        self.feed(self.html)
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "input" and given["type"] in ("radio", "checkbox"):
            if "checked" in given:
                self.fields[given["name"]] = given.get("value", "on")
        elif tag == "input":
            self.fields[given["name"]] = given.get("value", "")
        elif tag == "select":
            self._select = given["name"]
        elif tag == "option" and "selected" in given:
            self.fields[self._select] = given["value"]

    def handle_data(self, data):
        self._words.append(data)

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return f"<{self.status} {self.path}: {self.text}>"


class Shopper:
    def __init__(self, address="192.0.2.1"):
        self.client = Client(
            enforce_csrf_checks=True, REMOTE_ADDR=address, HTTP_HOST="127.0.0.1:8000"
        )

    def open(self, url, **query):
        self.page = Page(self.client.get(url, query, follow=True))
        return self.page

    def send(self, url, page=None, **typed):
        fields = (page or self.page).fields | typed
        self.page = Page(self.client.post(url, fields, follow=True))
        return self.page

    def add(self, sku, quantity=1):
        self.open(reverse("storefront:product", args=[sku]))
        return self.send("/cart/add/", quantity=quantity)

    def review(self, **typed):
        """Fill in the checkout, and ask for the total."""
        self.open("/checkout/")
        return self.send("/checkout/", **DETAILS | typed, update="")

    def check_out(self, **typed):
        self.review(**typed)
        return self.send("/checkout/")

    def choose(self, choice, page=None):
        """On the sandbox's page."""
        page = page or self.page
        assert page.path.startswith("/sandbox/"), page
        return self.send(page.path, page, choice=choice)

    def buy(self, sku, quantity=1, **typed):
        self.add(sku, quantity)
        self.check_out(**typed)
        return self.choose("pay")

    @property
    def cart(self):
        self.client.get("/cart/")
        return self.client.session.get("cart", {})
