from shop.events.inbox import Inbox
from shop.events.outbox import Outbox


class OutboxEvent(Outbox):
    pass


class InboxEvent(Inbox):
    pass
