"""Values that break careless code, and a way to send many and report every crash at once."""

import traceback
from html.parser import HTMLParser
from urllib.parse import urlencode

FORM = "application/x-www-form-urlencoded"

TEXTS = ["a\x00b", "\ud800", "x" * 3000, "ß" * 64, "a\r\nb'\"%_\\{0}<"]
NUMBERS = ["9" * 30, "9" * 5000, str(2**31), "-1", "NaN", "sNaN", "-Infinity", "1e999999999", "²"]
DATES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01", "9999-12-31"]
STRINGS = ["", *TEXTS, *NUMBERS, *DATES]
JSON_VALUES = [*STRINGS, None, True, 2**63, -(10**30), 1e308, 0.5, [], [[None]], {}, {"a": {}}]


def encode(fields):
    """A lone surrogate goes out as the three bytes that a careless client would send."""
    return urlencode(fields, doseq=True, errors="surrogatepass")


class Sender:
    """On leaving the block, fails with each distinct crash and the first request that caused it."""

    def __init__(self, client):
        self.client, self.crashes, self.statuses = client, {}, set()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        assert not self.crashes, "\n".join(f"{k}\n    {v}" for k, v in self.crashes.items())

    def send(self, method, url, body="", content_type=FORM, **environ):
        request = f"{method} {url[:150]} {body[-200:]!a} {environ!a:.150}"
        try:
            environ["CONTENT_TYPE"] = content_type  # the client leaves it out when there is no body
            reply = self.client.generic(method, url, body, content_type, **environ)
            reply.getvalue()
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self.crashes.setdefault(f"{error!r:.60} in {frame.name}", request)
            return None
        if reply.status_code >= 500:
            self.crashes.setdefault(f"{reply.status_code} from {url.partition('?')[0]}", request)
        self.statuses.add(reply.status_code)
        return reply

    def get(self, url, query):
        return self.send("GET", f"{url}?{encode(query)}")

    def post(self, url, fields):
        return self.send("POST", url, encode(fields))


class Fields(HTMLParser):
    """What a page's forms would send, with something plausible typed in each empty required box."""

    def __init__(self, html):
        super().__init__()
        self.values, self.kinds, self._open = {}, {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        name, kind = given.get("name"), given.get("type", tag)
        if tag == "option" and ("selected" in given or not self.values.get(self._open)):
            self.values[self._open] = given.get("value", "")
        if tag not in ("input", "select", "textarea") or name in (None, "csrfmiddlewaretoken"):
            return
        if kind in ("submit", "file"):
            return
        self._open = name
        self.kinds[name] = "date" if "vDateField" in given.get("class", "") else kind
        if tag != "select" and (kind not in ("checkbox", "radio") or "checked" in given):
            self.values[name] = given.get("value", "1" if "required" in given else "")
            if kind == "checkbox":
                self.values[name] = given.get("value", "on")
