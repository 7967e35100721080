from uuid import uuid4

import pytest
from django.contrib.auth.models import Permission, User
from django.db import transaction

from orders.models import OutboxEvent
from shop.events.event import Subscriber
from tests.support.receivers import MailServer, Receiver


@pytest.fixture
def receiver(settings):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def smtp(settings):
    server = MailServer()
    settings.EMAIL_BACKEND = "shop.mail.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    server.start()
    yield server
    server.stop()


@pytest.fixture
def staff(empty_databases):
    def make(name, *codenames, **fields):
        fields = {"email": f"{name}@example.com", "is_staff": True} | fields
        user = User.objects.create_user(name, **fields)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        return user

    return make


@pytest.fixture
def publish(world):
    """Commits an event for each dict of data, and returns their ids."""

    def commit(*data, type="test.happened"):
        events = [OutboxEvent.about(uuid4(), type, **each) for each in data]
        with transaction.atomic(using="orders"):
            OutboxEvent.publish(events)
        return [event.id for event in events]

    return commit


@pytest.fixture
def subscribe(settings, monkeypatch):
    """Adds a subscriber to `test.happened`, and returns the list of ids that it has taken."""
    added = []
    monkeypatch.setattr("tests.support.added_subscribers", lambda: added, raising=False)
    settings.SHOP_SUBSCRIBERS = [*settings.SHOP_SUBSCRIBERS, "tests.support.added_subscribers"]

    def add(name="test", before=lambda events: None, **options):
        taken = []

        def handle(events):
            before(events)
            taken.extend(event.id for event in events)

        added.append(Subscriber(name=name, types={"test.happened"}, handle=handle, **options))
        return taken

    return add
