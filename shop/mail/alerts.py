"""Mails alerts to operators: the first at once, and those that follow as a digest."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Count, QuerySet
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string

from shop.db import clock
from shop.mail import sending
from shop.models import Alert, Delivery, Digest
from shop.values.ids import new_id

DIGEST_INTERVAL = timedelta(minutes=5)
RETRY_INTERVAL = timedelta(seconds=30)
LISTED_OF_EACH_KIND = 20


def recipients() -> list[str]:
    staff = User.objects.with_perm(
        settings.SHOP_ALERT_PERMISSION, backend="django.contrib.auth.backends.ModelBackend"
    ).filter(is_staff=True)
    return sorted(set(staff.exclude(email="").values_list("email", flat=True)))


def missing_server() -> str:
    """In words for the dashboard, or empty if there is one."""
    if settings.EMAIL_BACKEND.endswith(".filebased.EmailBackend"):
        return f"Mail only goes to files in {settings.EMAIL_FILE_PATH}. Set SHOP_EMAIL_URL."
    if settings.EMAIL_BACKEND.endswith((".console.EmailBackend", ".dummy.EmailBackend")):
        return "Mail is not sent, because SHOP_EMAIL_URL names no mail server."
    return ""


def server_problem() -> str:
    """Why the mail server is not taking mail, or empty if it is."""
    held_up = Delivery.objects.filter(
        subscriber=sending.SUBSCRIBER,
        status=Delivery.Status.PENDING,
        error__startswith=sending.SERVER_FAILED,
    )
    errors = [*Digest.objects.values_list("error"), *held_up.values_list("error")[:1]]
    return next((error for (error,) in errors if error), "")


def mail_digest() -> None:
    """A failure here raises no alert, so a mail server that is down starts no loop."""
    now = clock.now()
    waiting = Alert.objects.filter(mailed_at=None)
    if not (waiting.exists() and _take_turn(now)):
        return
    # Empty if another worker mailed them between our look and our turn.
    addresses = recipients() if waiting.update(gathered=True) else []
    gathered = waiting.filter(gathered=True)
    mails = _mails(gathered, addresses) if addresses else {}
    failures = sending.send(mails)
    if len(failures) < len(mails):
        gathered.update(mailed_at=now)
        Digest.objects.update(error="")
    else:
        error = next((failure.error for failure in failures.values()), "")
        Digest.objects.update(error=error, due_at=clock.now() + RETRY_INTERVAL)


def _take_turn(now: datetime) -> bool:
    Digest.objects.get_or_create(pk=1, defaults={"due_at": now})
    return bool(Digest.objects.filter(due_at__lte=now).update(due_at=now + DIGEST_INTERVAL))


def _mails(alerts: QuerySet[Alert], addresses: list[str]) -> dict[UUID, sending.Mail]:
    """One each, so that one bad address keeps it from nobody else."""
    counts = dict(alerts.order_by("kind").values_list("kind").annotate(Count("pk")))
    groups = [
        {
            "title": kind.replace("_", " "),
            "count": count,
            "alerts": alerts.filter(kind=kind).order_by("pk")[:LISTED_OF_EACH_KIND],
            "more": max(count - LISTED_OF_EACH_KIND, 0),
        }
        for kind, count in counts.items()
    ]
    total = sum(counts.values())
    titles = ", ".join(str(group["title"]) for group in groups)
    subject = f"[{settings.SHOP_NAME}] {total} alert{pluralize(total)}: {titles}"
    text = render_to_string("email/alerts.txt", {"groups": groups, "url": settings.SHOP_BASE_URL})
    ids = {new_id(): address for address in addresses}
    return {id: sending.Mail(id, to=to, subject=subject, text=text) for id, to in ids.items()}
