"""Where staff set the shop's logo and accent colour."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.html import format_html

from catalog import contract as catalog
from shop import branding
from shop.admin.base import ShopAdmin
from shop.errors import Invalid
from shop.models import Branding


class BrandingForm(forms.ModelForm[Branding]):
    new_logo = forms.FileField(
        required=False,
        widget=forms.FileInput({"accept": "image/jpeg,image/png,image/webp,image/gif"}),
        help_text=f"{catalog.IMAGE_LIMITS} It is shown on white, in place of the shop's name.",
    )
    remove_logo = forms.BooleanField(required=False)

    class Meta:
        model = Branding
        fields = ["accent"]
        widgets = {"accent": forms.ColorInput}
        help_texts = {"accent": "For buttons and links. Their text is shaded to stay readable."}

    def clean_accent(self) -> str:
        return str(self.cleaned_data["accent"]).lower()

    def clean_new_logo(self) -> bytes:
        if not (upload := self.cleaned_data["new_logo"]):
            return b""
        try:
            return catalog.small_png(upload.read(), branding.LOGO_PIXELS)
        except Invalid as error:
            raise forms.ValidationError(str(error)) from None


@admin.register(Branding)
class BrandingAdmin(ShopAdmin[Branding]):
    form = BrandingForm
    readonly_fields = ["logo_now"]

    def get_fields(self, request: HttpRequest, obj: Branding | None = None) -> Any:
        if not self.has_change_permission(request, obj):
            return ["accent", "logo_now"]
        return ["accent", "logo_now", "new_logo", *(["remove_logo"] if obj and obj.logo else [])]

    @admin.display(description="Logo")
    def logo_now(self, stored: Branding) -> str:
        if not (logo := branding.logo_of(stored)):
            return "None, so the shop's name is shown."
        image = '<img src="{}" width="{}" height="{}" alt="The logo" style="background: #fff">'
        return format_html(image, logo.url, logo.width, logo.height)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Branding | None = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is only one, so its list is its page."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        stored, _ = Branding.objects.get_or_create(pk=Branding.ONLY)
        return HttpResponseRedirect(self.url("change", stored))

    def save_model(self, request: HttpRequest, obj: Branding, form: Any, change: bool) -> None:
        if form.cleaned_data["new_logo"] or form.cleaned_data["remove_logo"]:
            obj.logo = form.cleaned_data["new_logo"]
        super().save_model(request, obj, form, change)
        transaction.on_commit(branding.reread, using="default")
