from django.conf import settings
from django.core.management import call_command

from shop.celery import app, every
from shop.delivery import pruning, relay, worker
from shop.events.outbox import outboxes
from shop.mail import alerts, files
from shop.models import Receipt


@app.task
def relay_outbox(context: str) -> None:
    if relay.relay(context):
        relay_outbox.delay(context)  # to the back of the queue, so that a backlog starves nobody


@every(5 * settings.SHOP_SWEEP_SECONDS)
def drain_outboxes() -> None:
    """A task each, so that a database that is down delays only its own events."""
    for context in outboxes():
        relay_outbox.delay(context)


@every(2 * settings.SHOP_SWEEP_SECONDS)
def resume_deliveries() -> None:
    worker.notify_those_with_work_due()


@every(3 * settings.SHOP_SWEEP_SECONDS)
def mail_alerts() -> None:
    alerts.mail_digest()


@every(24 * 3600)
def prune_sessions() -> None:
    call_command("clearsessions")
    Receipt.prune()


@every(3600)
def prune_events() -> None:
    pruning.prune()


@every(3600)
def prune_mail_files() -> None:
    files.prune()
