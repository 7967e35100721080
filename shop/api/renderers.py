import json
import re
from typing import Any

from django.utils.html import escape, linebreaks
from django.utils.safestring import mark_safe
from rest_framework.mixins import ListModelMixin
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BrowsableAPIRenderer
from rest_framework.request import Request

from shop.errors import Invalid


def in_a_browser(request: Request) -> bool:
    return isinstance(getattr(request, "accepted_renderer", None), BrowsableRenderer)


class Negotiation(DefaultContentNegotiation):
    def filter_renderers(self, renderers: Any, format: str) -> Any:
        """DRF would answer 404, as if the resource were missing."""
        formats = dict.fromkeys(renderer.format for renderer in renderers)
        if format not in formats:
            raise Invalid(f"Give {' or '.join(formats)}.", field="format")
        return super().filter_renderers(renderers, format)


class BrowsableRenderer(BrowsableAPIRenderer):
    """A view with an `example` gets it as a ready JSON form: HTML forms cannot hold lists."""

    renderer_context: Any

    def get_description(self, view: Any, status_code: int) -> str:
        """Docstrings are also the schema's Markdown, of which they use paragraphs and code."""
        text = re.sub(r"(?<!\n)\n(?!\n)", " ", escape(view.get_view_description()))
        return mark_safe(linebreaks(re.sub(r"`(.+?)`", r"<code>\1</code>", text)))

    def get_rendered_html_form(self, data: Any, view: Any, method: str, request: Any) -> Any:
        if hasattr(view, "example") and method in ("POST", "PUT"):
            return None
        return super().get_rendered_html_form(data, view, method, request)

    def get_raw_data_form(self, data: Any, view: Any, method: str, request: Any) -> Any:
        form: Any = super().get_raw_data_form(data, view, method, request)
        shows_an_object = method == "PUT" and self.renderer_context["response"].status_code < 300
        shows_an_object &= not isinstance(view, ListModelMixin)
        if form is None:
            return None
        if refused := self._refused_body(request, method):
            form.initial["_content"] = refused
        elif hasattr(view, "example") and not shows_an_object:
            form.initial["_content"] = json.dumps(view.example, indent=2)
        else:
            return form
        form.fields["_content"].widget.attrs["rows"] = form.initial["_content"].count("\n") + 2
        return form

    def _refused_body(self, request: Any, method: str) -> str:
        refused = request.method == method and self.renderer_context["response"].status_code >= 400
        return getattr(request, "typed_body", b"").decode(errors="replace") if refused else ""
