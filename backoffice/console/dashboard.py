"""What the home page shows. Each figure comes with the address of its list."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.contrib.auth.decorators import permission_required
from django.db.models import Count, Min
from django.http import HttpRequest
from django.template.response import TemplateResponse

from backoffice.console import chart, setting_up
from backoffice.console.finding import orders_url, placed_between
from backoffice.outages import read
from orders import reasons
from orders.audit import schedule
from orders.checkout import CHECKOUT
from orders.models import UNSETTLED, AuditRun, Order, Return, Status
from saga import failures
from saga.flows import Flow, registered
from shop import health
from shop.admin import columns
from shop.admin.pages import render
from shop.background import heartbeat
from shop.db import clock
from shop.delivery import relay
from shop.directory import number_orders
from shop.events.outbox import outboxes
from shop.mail import alerts
from shop.models import Delivery

ORDERS_SHOWN, EVENTS_SHOWN = 8, 50
OUTBOX_LATE_AFTER = timedelta(seconds=health.EVENTS_LATE_SECONDS)
ROLES: tuple[heartbeat.Role, ...] = ("worker", "beat")


@dataclass(frozen=True, slots=True)
class Figure:
    label: str
    count: int
    url: str


def context(period_name: str) -> dict[str, Any]:
    now = clock.now()
    period_name = period_name if period_name in chart.PERIODS else "day"
    report = health.report()
    other_flows = [read(partial(_needy, f)) for f in registered().values() if f is not CHECKOUT]
    needy = any(flow.value and flow.value["count"] for flow in other_flows)
    outbox = _outbox_lag(now)
    dead_letters = Delivery.objects.filter(status=Delivery.Status.DEAD).count()
    return {
        "now": now,
        "periods": chart.PERIODS,
        "period": chart.PERIODS[period_name],
        "orders": read(
            lambda: _unsettled() | _settled(chart.PERIODS[period_name], now) | _audits()
        ),
        "other_flows": other_flows,
        "all_well": not (report.problems or outbox["down"] or dead_letters or needy),
        "failures": _failures(),
        "outbox": outbox,
        "dead_letters": dead_letters,
        "heartbeats": [
            {"role": role, "seen": heartbeat.last_seen(role), "alive": heartbeat.is_alive(role)}
            for role in ROLES
        ],
        "problems": _problems(report),
        "to_set_up": read(setting_up.remaining).value,
        "mail_problem": alerts.server_problem(),
    }


def _problems(report: health.Report) -> list[str]:
    """Those that the page does not find out by itself."""
    return [
        sentence
        for (kind, name), sentence in report.problems.items()
        if kind != "outboxes"
        and not (kind in ROLES and report.states["broker", ""] == health.DOWN)  # it has their news
        and not (name in outboxes() and report.states[kind, name] == health.DOWN)
    ]


def _failures() -> list[tuple[failures.Failure, str]]:
    """A flow whose database is down has a banner of its own."""
    readings = (read(partial(failures.of, flow)) for flow in registered().values())
    return [(each, _failing_url(each.flow)) for found in readings for each in found.value or ()]


def _failing_url(flow: Flow[Any]) -> str:
    return columns.list_url(flow.model._meta.label_lower.replace(".", "_"), attention="failing")


def _needy(flow: Flow[Any]) -> dict[str, Any]:
    needy = flow.model._default_manager.filter(needs_attention=True).order_by("number")
    oldest = list(needy[:ORDERS_SHOWN])
    return {"opts": flow.model._meta, "oldest": oldest, "count": needy.count() if oldest else 0}


def _requests() -> dict[str, Any]:
    waiting = Return.objects.filter(status=Return.Status.REQUESTED).order_by("number")
    oldest = list(waiting.select_related("order")[:ORDERS_SHOWN])
    return {"oldest": oldest, "count": waiting.count() if oldest else 0}


def _unsettled() -> dict[str, Any]:
    rows = Order.objects.filter(status__in=UNSETTLED).values("status")
    found = {row["status"]: row for row in rows.annotate(count=Count("*"), first=Min("number"))}
    return {
        "needy": _needy(CHECKOUT),
        "requests": _requests(),
        "unsettled": [
            _of_status(status, found[status]["count"] if status in found else 0)
            for status in UNSETTLED
        ],
        "oldest": Order.objects.filter(pk__in=[row["first"] for row in found.values()]).first(),
    }


def _settled(period: chart.Period, now: datetime) -> dict[str, Any]:
    edges = period.edges(now)
    drawn, placed = chart.draw(period, edges), placed_between(edges[0], edges[-1])
    cancelled = Order.objects.filter(
        status=Status.CANCELLED, number__gte=drawn.first_number
    ).exclude(reason_code="")
    counts = cancelled.values_list("reason_code").annotate(count=Count("*"))
    counts = counts.order_by("-count", "reason_code")
    return {
        "chart": drawn,
        "settled": [_of_status(each, drawn.total(each), placed=placed) for each in chart.SERIES],
        "reasons": [
            Figure(
                reasons.label(code),
                count,
                orders_url(status__exact=Status.CANCELLED, reason=code, placed=placed),
            )
            for code, count in counts
        ],
    }


def _of_status(status: Status, count: int, **filters: str) -> Figure:
    return Figure(str(status.label), count, orders_url(status__exact=status, **filters))


def _audits() -> dict[str, Any]:
    return {"audit": schedule.last_finished(), "latest_audit": AuditRun.objects.last()}


def _outbox_lag(now: datetime) -> dict[str, Any]:
    oldest = {name: read(partial(relay.oldest_waiting, name)) for name in outboxes()}
    lag = now - min((each.value for each in oldest.values() if each.value), default=now)
    return {
        "seconds": max(round(lag.total_seconds()), 0),
        "late": lag > OUTBOX_LATE_AFTER,
        "down": [name for name, each in oldest.items() if each.outage],
    }


@permission_required("orders.view_order", raise_exception=True)
def outbox_view(request: HttpRequest) -> TemplateResponse:
    def waiting(name: str) -> list[Any]:
        events = outboxes()[name]._default_manager.filter(relayed=False)
        number_orders(shown := list(events.order_by("id")[:EVENTS_SHOWN]))
        return [(event, columns.order_link(event)) for event in shown]

    page = {
        "title": "Events waiting in outboxes",
        "shown": EVENTS_SHOWN,
        "outboxes": {name: read(partial(waiting, name)) for name in outboxes()},
    }
    return render(request, "admin/outbox.html", page)
