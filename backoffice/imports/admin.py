"""Import and export in the admin: upload, preview, confirm, result. Workers read the files."""

from tempfile import TemporaryFile
from typing import Any
from uuid import UUID

from django.apps import apps
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.views.decorators.http import require_POST

from backoffice.imports import exporting, tasks
from backoffice.imports.forms import AgainForm, UploadForm
from backoffice.imports.importing import KINDS
from catalog.contract import uploads

SEE_PRODUCTS = ("catalog.view_product", "catalog.change_product")
SEE_STOCK = ("inventory.view_stock", "inventory.adjust_stock")


# The model only gives these pages their place in the menu. They reach it through the contract.
@admin.register(apps.get_model("catalog", "Upload"))
class ImportAdmin(admin.ModelAdmin[Any]):
    def has_module_permission(self, request: HttpRequest) -> bool:
        return bool(_kinds(request)) or _has_any(request, SEE_PRODUCTS)

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_module_permission(request)}

    def get_urls(self) -> list[URLPattern]:
        pages: list[tuple[str, Any, str]] = [
            ("", self.start, "changelist"),
            ("export.<str:format>", self.export, "export"),
            ("<uuid:upload_id>/", self.show, "show"),
            ("<uuid:upload_id>/confirm/", require_POST(self.confirm), "confirm"),
        ]
        return [
            path(route, self.admin_site.admin_view(view), name=f"catalog_upload_{name}")
            for route, view, name in pages
        ]

    def start(self, request: HttpRequest) -> HttpResponse:
        if not self.has_module_permission(request):
            raise PermissionDenied
        sent = (request.POST, request.FILES) if request.method == "POST" else ()
        form = UploadForm(*sent, kinds=_kinds(request))
        if form.is_valid():
            file = form.cleaned_data["file"]
            return _check(request, form, file.name, file.read())
        context = {
            "title": "Import and export",
            "form": form if _kinds(request) else None,
            "uploads": uploads.latest(_kinds(request), limit=20),
            "may_export": _has_any(request, SEE_PRODUCTS),
        }
        return self._page(request, "start", context)

    def show(self, request: HttpRequest, upload_id: UUID) -> HttpResponse:
        upload = _found(request, upload_id)
        sent = request.POST if request.method == "POST" else None
        initial = {"kind": upload.kind, **upload.options}
        form = AgainForm(sent, kinds=_kinds(request), initial=initial)
        if form.is_valid():
            return _check(request, form, upload.name, uploads.content(upload.id))
        report = upload.report
        context = {
            "title": f"{KINDS[upload.kind].label} from {upload.name}",
            "upload": upload,
            "form": form,
            "changing": report.get("created", 0) + report.get("updated", 0),
            "offer_stock": "stock" in report.get("left", ()) and "stock" in _kinds(request),
        }
        page = self._page(request, "upload", context)
        if upload.queued or upload.running:
            page["Refresh"] = "1"
        return page

    def confirm(self, request: HttpRequest, upload_id: UUID) -> HttpResponse:
        uploads.confirm(_found(request, upload_id).id, actor=_actor(request))
        tasks.trigger.notify()
        return redirect("admin:catalog_upload_show", upload_id)

    def export(self, request: HttpRequest, format: str) -> FileResponse:
        if not _has_any(request, SEE_PRODUCTS):
            raise PermissionDenied
        if format not in exporting.WRITERS:
            raise Http404
        file = TemporaryFile()  # noqa: SIM115 (the response closes it)
        exporting.export(file, format=format, with_stock=_has_any(request, SEE_STOCK))
        file.seek(0)
        name = f"products-{timezone.localdate()}.{format}"
        return FileResponse(file, as_attachment=True, filename=name)

    def _page(self, request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
        context |= self.admin_site.each_context(request) | {"opts": self.opts}
        return TemplateResponse(request, f"admin/imports/{name}.html", context)


def _check(request: HttpRequest, form: AgainForm, name: str, content: bytes) -> HttpResponse:
    kind, options = form.cleaned_data["kind"], form.options()
    upload_id = uploads.add(content, kind=kind, name=name, options=options, actor=_actor(request))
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


def _actor(request: HttpRequest) -> str:
    return f"staff:{request.user}"
