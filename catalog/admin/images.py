"""Images: on their product's or group's page, and in a list for those that failed."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from catalog import fetching, image_files, images
from catalog.admin.fields import LabelledRows
from catalog.models import Image
from shop.admin.base import ReadOnlyAdmin
from shop.admin.operations import On, OperationForm, operation
from shop.errors import Invalid
from shop.values.number_fields import CountField


class ImageForm(forms.ModelForm[Image]):
    upload = forms.FileField(
        label="File",
        required=False,
        help_text=image_files.LIMITS,
        widget=forms.FileInput({"accept": "image/jpeg,image/png,image/webp,image/gif"}),
    )
    position = CountField(label="Position", required=False, min_value=0, max_value=9999)

    class Meta:
        labels = {"source_url": "Or its address"}
        help_texts = {"alt": "What it shows, for those who cannot see it."}

    def clean_upload(self) -> tuple[str, image_files.Files] | None:
        if not (upload := self.cleaned_data["upload"]):
            return None
        upload.seek(0)
        try:
            return image_files.render(upload.read(image_files.MAX_BYTES + 1))
        except Invalid as error:
            raise forms.ValidationError(str(error)) from None

    def clean_source_url(self) -> str:
        if url := str(self.cleaned_data["source_url"]):
            URLValidator(["http", "https"])(url)
        return url

    def clean_position(self) -> int:
        """Without one, it stays where its row is."""
        position: int | None = self.cleaned_data["position"]
        return int(str(self.prefix).rpartition("-")[2]) if position is None else position

    def clean(self) -> None:
        upload, url = self.cleaned_data.get("upload"), self.cleaned_data.get("source_url")
        if upload and url and "source_url" in self.changed_data:
            raise forms.ValidationError("Give a file or an address, not both.")
        if not (self.errors or upload or url or self.instance.name):
            raise forms.ValidationError("Choose a file, or give an address to fetch it from.")

    def save(self, commit: bool = True) -> Image:
        if rendered := self.cleaned_data["upload"]:
            images.replace_with_files(self.instance, *rendered)
        elif self.instance.source_url and "source_url" in self.changed_data:
            images.replace_from_source(self.instance)
        return super().save(commit)


@admin.display(description="Image")
def preview(image: Image) -> str:
    if image.state in images.STORED:
        url = image_files.url(image.name, "tile")
        return format_html('<img class="preview" src="{}" alt="" loading="lazy">', url)
    if image.state == Image.State.FAILED:
        return f"Failed. {image.error}"
    return "Being fetched" if image.pk else ""


class ImageInline(admin.TabularInline[Image, Any]):
    """Whoever may see or change a product or a group may do so with its images."""

    model = Image
    form = ImageForm
    formset = LabelledRows
    fields = [preview, "upload", "source_url", "alt", "position"]  # type: ignore[list-item]
    readonly_fields = [preview]  # type: ignore[list-item]
    extra = 1
    max_num = images.MAX_IMAGES

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields if self.has_change_permission(request, obj) else [preview, "alt"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        owner = self.admin_site.get_model_admin(self.parent_model)
        return owner.has_change_permission(request) or (
            not obj and owner.has_add_permission(request)
        )

    has_add_permission = has_delete_permission = has_change_permission


@admin.register(Image)
class ImageAdmin(ReadOnlyAdmin[Image]):
    fields = list_display = ("source_url", "owner", "state", "error")
    list_filter = ["state"]
    list_per_page = 50
    list_select_related = ["product", "group"]
    ordering = ["-pk"]
    sortable_by = ()

    @admin.display(description="Of")
    def owner(self, image: Image) -> str:
        owner: Any = image.product or image.group
        page = reverse(f"admin:catalog_{owner._meta.model_name}_change", args=[owner.pk])
        return format_html('<a href="{}">{}</a>', page, owner)

    @operation(
        "Try again",
        permission="catalog.change_image",
        on=On.SELECTION,
        form=OperationForm,
        offered=lambda image: image.state == Image.State.FAILED,
    )
    def retry(self, selection: QuerySet[Image], *, actor: str) -> str:
        """Fetch the images that failed once more. The others are left alone."""
        return f"Images to be tried again: {fetching.retry(selection)}."
