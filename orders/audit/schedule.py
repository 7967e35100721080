"""The audit that beat runs: one at a time, at a gentle pace, and alerting only on what is new."""

import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet

from orders.audit.sweep import PAGE, audit
from orders.models import AuditRun, Order
from shop.background.trigger import stopping, task_trigger
from shop.celery import every
from shop.db import clock
from shop.db.connections import release_connections
from shop.errors import describe
from shop.models import Alert

Status = AuditRun.Status

FINDINGS_KEPT, FINDINGS_ALERTED = 1000, 20
RUNS_KEPT_FOR = timedelta(days=90)
PRESUMED_DEAD_AFTER = timedelta(minutes=15)
# It shares a worker with sagas, so it rests this many seconds for each second of work.
REST_RATIO = 3


class Interrupted(Exception):
    pass


@every(settings.SHOP_AUDIT_SECONDS)
def run_audit() -> None:
    previous = last_finished()
    if (run := _begin(previous)) is None:
        return
    try:
        _sweep(run)
        Alert.about("audit", _alerts(run, previous))
    except Interrupted as why:
        _running(run).update(status=Status.FAILED, error=str(why))
        return
    except Exception as error:
        _fail(run, describe(error))
        raise
    _running(run).update(
        status=Status.FINISHED,
        updated_at=clock.now(),
        finding_count=run.finding_count,
        findings=run.findings,
    )
    AuditRun.objects.filter(started_at__lt=run.started_at - RUNS_KEPT_FOR).delete()


trigger = task_trigger(run_audit.name)


def last_finished() -> AuditRun | None:
    return AuditRun.objects.filter(status=Status.FINISHED).order_by("pk").last()


def _begin(previous: AuditRun | None) -> AuditRun | None:
    """None if another is running."""
    now = clock.now()
    silent = AuditRun.objects.filter(
        status=Status.RUNNING, updated_at__lt=now - PRESUMED_DEAD_AFTER
    )
    silent.update(status=Status.FAILED, error="Its worker stopped answering.")
    try:
        with transaction.atomic(using="orders"):
            return AuditRun.objects.create(gateway_since=_gateway_since(previous, now))
    except IntegrityError:
        return None


def _gateway_since(previous: AuditRun | None, now: datetime) -> datetime:
    """The window moves on only past a clean audit, so a finding never ages out of sight."""
    if previous and previous.finding_count:
        return previous.gateway_since
    start = previous.started_at if previous else now
    return start - timedelta(days=settings.SHOP_AUDIT_GATEWAY_DAYS)


def _sweep(run: AuditRun) -> None:
    working_since = time.monotonic()

    def progress(count: int) -> None:
        nonlocal working_since
        checked = F("orders_checked") + count
        if not _running(run).update(orders_checked=checked, updated_at=clock.now()):
            raise Interrupted("Another audit has taken its place.")
        release_connections()
        worked = time.monotonic() - working_since
        if stopping.wait(REST_RATIO * worked if count == PAGE else 0):
            raise Interrupted("Its worker was shut down.")
        working_since = time.monotonic()

    for finding in audit(gateway_since=run.gateway_since, progress=progress):
        run.finding_count += 1
        if run.finding_count <= FINDINGS_KEPT:
            run.findings.append({"order_id": str(finding.order_id or ""), "text": str(finding)})


def numbered(findings: list[dict[str, str]]) -> list[tuple[int | None, str]]:
    """Each stored finding's order number, and its text with that in place of the id."""
    ids = [finding["order_id"] for finding in findings if finding["order_id"]]
    orders = Order.objects.filter(id__in=ids).values_list("id", "number")
    numbers = {str(id): number for id, number in orders}
    return [
        (number, each["text"].replace(each["order_id"], str(number)) if number else each["text"])
        for each in findings
        for number in [numbers.get(each["order_id"])]
    ]


def _alerts(run: AuditRun, previous: AuditRun | None) -> list[str]:
    known = {finding["text"] for finding in previous.findings} if previous else set()
    new = [finding for finding in run.findings if finding["text"] not in known]
    messages = [text for _, text in numbered(new[:FINDINGS_ALERTED])]
    grown_by = run.finding_count - (previous.finding_count if previous else 0)
    if (more := max(len(new), grown_by) - len(messages)) > 0:
        messages.append(f"The audit has {more} more new findings. `shop audit` lists them all.")
    return messages


def _fail(run: AuditRun, error: str) -> None:
    _running(run).update(status=Status.FAILED, error=error)
    before = AuditRun.objects.filter(pk__lt=run.pk).last()
    if before is None or before.error != error:
        Alert.about("audit", [f"The audit could not finish. {error}"])


def _running(run: AuditRun) -> QuerySet[AuditRun]:
    return AuditRun.objects.filter(pk=run.pk, status=Status.RUNNING)
