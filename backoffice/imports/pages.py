"""Import and export in the admin: upload, preview, confirm, result. Workers read the files."""

from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import Any
from uuid import UUID

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from backoffice.imports import exporting, tasks
from backoffice.imports.forms import AgainForm, MatchForm, UploadForm
from backoffice.imports.importing import KINDS
from backoffice.imports.report import CHANGING
from catalog.contract import uploads
from shop.admin.operations import actor
from shop.admin.pages import render

TITLE = "Import and export"
SEE_PRODUCTS = ("catalog.view_product", "catalog.change_product")
SEE_STOCK = ("inventory.view_stock", "inventory.adjust_stock")


def urls(site: admin.AdminSite) -> list[URLPattern]:
    pages: list[tuple[str, Any, str]] = [
        ("", start, "changelist"),
        ("export.<str:format>", export, "export"),
        ("<uuid:upload_id>/", show, "show"),
        ("<uuid:upload_id>/confirm/", require_POST(confirm), "confirm"),
    ]
    return [
        path(f"catalog/upload/{route}", site.admin_view(view), name=f"catalog_upload_{name}")
        for route, view, name in pages
    ]


def add_to_menu(request: HttpRequest, menu: list[dict[str, Any]]) -> None:
    """Under Catalog, also for someone who has no other page there."""
    if not _may_open(request):
        return
    if not (catalog := next((app for app in menu if app["app_label"] == "catalog"), None)):
        url = reverse("admin:app_list", args=["catalog"])
        catalog = {"name": "Catalog", "app_label": "catalog", "app_url": url, "models": []}
        menu.append(catalog)
    url = reverse("admin:catalog_upload_changelist")
    entry = {"name": TITLE, "object_name": "Upload", "admin_url": url, "view_only": True}
    catalog["models"].insert(0, entry)


def start(request: HttpRequest) -> HttpResponse:
    if not _may_open(request):
        raise PermissionDenied
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(*sent, kinds=_kinds(request))
    if form.is_valid():
        file = form.cleaned_data["file"]
        return _check(request, form.cleaned_data["kind"], form.options(), file.name, file.read())
    context = {
        "title": TITLE,
        "form": form if _kinds(request) else None,
        "uploads": uploads.latest(_kinds(request), limit=20),
        "may_export": _has_any(request, SEE_PRODUCTS),
    }
    return render(request, "admin/imports/start.html", context)


def show(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = _found(request, upload_id)
    sent = request.POST if request.method == "POST" else None
    initial = {"kind": upload.kind, **upload.options}
    form = AgainForm(sent, kinds=_kinds(request), initial=initial)
    report, matches = upload.report, upload.options.get("columns", {})
    matching = MatchForm(sent, headings=report.get("headings", ()), matches=matches)
    if form.is_valid() and matching.is_valid():
        kind, options = form.cleaned_data["kind"], form.options() | matching.options()
        # Rows that an earlier preview called unchanged stay out: the shop has moved, not the file.
        same = (kind, options) == (upload.kind, upload.options)
        plan = uploads.plan(upload.id) if same else None
        return _check(request, kind, options, upload.name, uploads.content(upload.id), plan)
    context = {
        "title": f"{KINDS[upload.kind].label} from {upload.name}",
        "upload": upload,
        "form": form,
        "matching": matching,
        "changing": sum(report.get(count, 0) for count in CHANGING),
        "offer_stock": "stock" in _kinds(request)
        and any(c in report.get("left", ()) for c in KINDS["stock"].columns),
    }
    page = render(request, "admin/imports/upload.html", context)
    if upload.queued or upload.running:
        page["Refresh"] = "1"
    return page


def confirm(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    if uploads.confirm(_found(request, upload_id).id, actor=actor(request)):
        tasks.trigger.notify()
    elif (upload := _found(request, upload_id)).state in ("confirmed", "importing", "done"):
        messages.info(request, f"Already done: {upload.actor} confirmed this import.")
    return redirect("admin:catalog_upload_show", upload_id)


def export(request: HttpRequest, format: str) -> FileResponse:
    if not _has_any(request, SEE_PRODUCTS):
        raise PermissionDenied
    if format not in exporting.FORMATS:
        raise Http404
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    exporting.export(file, format=format, with_stock=_has_any(request, SEE_STOCK))
    file.seek(0)
    name = f"products-{timezone.localdate()}.{format}"
    return FileResponse(file, as_attachment=True, filename=name)


def _check(
    request: HttpRequest,
    kind: str,
    options: Mapping[str, Any],
    name: str,
    content: bytes,
    plan: Mapping[str, str] | None = None,
) -> HttpResponse:
    upload_id = uploads.add(
        content, kind=kind, name=name, options=options, plan=plan, actor=actor(request)
    )
    tasks.trigger.notify()
    return redirect("admin:catalog_upload_show", upload_id)


def _found(request: HttpRequest, upload_id: UUID) -> uploads.Upload:
    if (upload := uploads.find(upload_id)) is None:
        raise Http404
    if upload.kind not in _kinds(request):
        raise PermissionDenied
    return upload


def _kinds(request: HttpRequest) -> list[str]:
    return [name for name, kind in KINDS.items() if request.user.has_perms(kind.permissions)]


def _has_any(request: HttpRequest, permissions: tuple[str, ...]) -> bool:
    return any(map(request.user.has_perm, permissions))


def _may_open(request: HttpRequest) -> bool:
    return bool(_kinds(request)) or _has_any(request, SEE_PRODUCTS)
