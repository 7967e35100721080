"""Logged-in staff, and forms sent as a browser would send them."""

from html.parser import HTMLParser
from uuid import uuid4

from django.contrib.auth.models import Group, Permission, User
from django.test import Client
from django.utils import timezone

from shop.models import Delivery


def login(*groups, name="ann", superuser=False, permissions=()):
    user = User.objects.create_user(name, is_staff=True, is_superuser=superuser)
    user.groups.set([Group.objects.get(name=group) for group in groups])
    for permission in permissions:
        app, codename = permission.split(".")
        user.user_permissions.add(
            Permission.objects.get(content_type__app_label=app, codename=codename)
        )
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def hidden(response):
    """The page's hidden inputs, by name."""
    values = {}

    class Inputs(HTMLParser):
        def handle_starttag(self, tag, attrs):
            attrs = dict(attrs)
            if tag == "input" and attrs.get("type") == "hidden":
                values.setdefault(attrs["name"], []).append(attrs.get("value", ""))

    Inputs().feed(response.text)
    return values


def filled(response):
    """All that a browser would send from the page's last form, if nobody touched it."""
    values = {}

    class Controls(HTMLParser):
        select = textarea = None

        def handle_starttag(self, tag, attrs):
            attrs = dict(attrs)
            name, kind = attrs.get("name"), attrs.get("type")
            if tag == "form":
                values.clear()
            elif tag == "select":
                self.select = name
            elif tag == "textarea":
                self.textarea = name
            elif tag == "option" and "selected" in attrs:
                values.setdefault(self.select, []).append(attrs["value"])
            elif tag == "input" and kind in ("checkbox", "radio"):
                if "checked" in attrs:
                    values.setdefault(name, []).append(attrs.get("value", "on"))
            elif tag == "input" and name and kind not in ("submit", "file"):
                values.setdefault(name, []).append(attrs.get("value", ""))

        def handle_data(self, text):
            if self.textarea:
                values[self.textarea] = ["\r\n".join(text.removeprefix("\n").splitlines())]
                self.textarea = None

    Controls().feed(response.text)
    return values


def choose(client, url, action, keys, *, across=False):
    """Tick rows in a list, pick an action and press Go."""
    data = {"action": action, "index": 0, "select_across": int(across), "_selected_action": keys}
    return client.post(url, data)


def errors(response):
    context = response.context
    form = context["adminform"].form if "adminform" in context else context["form"]
    return {field: " ".join(messages) for field, messages in form.errors.items()}


def send(client, url, **fields):
    """Open a form, fill it in and send it."""
    return client.post(url, hidden(client.get(url)) | fields)


def letters(count, *, subscriber="a webhook", status="dead"):
    """Dead letters."""
    fields = {"type": "order.confirmed", "data": {}, "occurred_at": timezone.now()}
    return Delivery.objects.bulk_create(
        Delivery(event_id=uuid4(), order_id=uuid4(), subscriber=subscriber, status=status, **fields)
        for _ in range(count)
    )
