"""What every flow gets without a line of its own: a list, a page for each saga, and a retry."""

from typing import Any, cast

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.functional import cached_property

from backoffice.console import columns, drawing
from backoffice.console.finding import AttentionFilter, flow_of, words
from saga.flows import Flow, registered
from saga.models import Saga
from saga.requests import Requests
from shop.admin.base import ReadOnlyAdmin
from shop.admin.columns import brief
from shop.admin.operations import On, ReasonForm, RetryForm, operation
from shop.admin.pages import render
from shop.errors import Conflict

PERMISSION = "orders.retry_order"


class DismissForm(ReasonForm):
    """Only the flags that were read are dismissed."""

    @cached_property
    def flags(self) -> dict[str, str]:
        flagged = self.target.causes.filter(flagged=True).order_by("cause")
        return dict(flagged.values_list("cause", "message"))

    @property
    def details(self) -> list[str]:
        return list(self.flags.values())

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"flags": list(self.flags)}


class SagaAdmin(ReadOnlyAdmin[Any]):
    list_display = ["__str__", "state", "situation"]
    list_filter = [AttentionFilter, "phase"]
    ordering = ["-number"]
    sortable_by = ()
    page_template = "admin/saga/page.html"

    @property
    def flow(self) -> Flow[Any]:
        return flow_of(self.model)

    def has_view_permission(self, request: HttpRequest, obj: Saga | None = None) -> bool:
        """Whoever is alerted can look."""
        return request.user.has_perm(PERMISSION) or super().has_view_permission(request, obj)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return columns.with_first_cause(super().get_queryset(request))

    @admin.display(description="status")
    def state(self, saga: Any) -> str:
        return columns.badge(saga.phase, saga.get_phase_display())

    def situation(self, saga: Saga) -> str:
        return columns.situation(saga) or brief(saga.reason)

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **kw: Any) -> HttpResponse:
        if request.method == "POST":
            raise PermissionDenied
        saga = self.found(request, object_id)
        page = drawing.context(saga, whole_timeline=request.GET.get("timeline") == "whole") | {
            "title": str(saga),
            "flow": words(self.flow.name),
            "opts": self.opts,
            "buttons": self.buttons(request, saga),
        }
        return render(request, self.page_template, page)

    @operation(
        "Retry now",
        permission=PERMISSION,
        on=On.SELECTION,
        form=RetryForm,
        offered=lambda s: s.due_at,
    )
    def retry(self, sagas: QuerySet[Saga], *, actor: str, reason: str) -> str:
        """Whatever each is waiting on is tried at once. No step ever takes effect twice."""
        ids = list(sagas.values_list("id", flat=True))
        if not (count := Requests(self.flow).retry(ids, actor=actor, reason=reason)):
            raise Conflict("There is nothing to retry.")
        return f"Retrying {count:,} of {len(ids):,}."

    @operation(
        "Dismiss flag",
        permission=PERMISSION,
        form=DismissForm,
        offered=lambda saga: saga.causes.filter(flagged=True).exists(),
    )
    def dismiss(self, saga: Saga, *, flags: list[str], actor: str, reason: str) -> str:
        """It stops needing attention, unless a step is stuck. Nothing else changes."""
        unflag = Requests(self.flow).unflag
        if not sum(unflag([saga.id], cause=cause, actor=actor, reason=reason) for cause in flags):
            raise Conflict(f"{saga} has no flag to dismiss.")
        return "The flag is dismissed."


def story(request: HttpRequest, saga: Saga) -> dict[str, Any]:
    """What admin/saga/card.html shows of any saga, on its order's page."""
    page = cast(SagaAdmin, admin.site.get_model_admin(type(saga)))
    return drawing.context(saga, whole_timeline=request.GET.get("timeline") == "whole") | {
        "flow": page.flow.name,
        "url": page.url("change", saga) if page.has_view_permission(request) else "",
        "buttons": page.buttons(request, saga),
    }


def register_the_rest() -> None:
    for flow in registered().values():
        if not admin.site.is_registered(flow.model):
            admin.site.register(flow.model, SagaAdmin)
