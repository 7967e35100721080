"""Parts of the forms: options and categories as staff type and read them, and inline rows."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.forms.models import BaseInlineFormSet

from catalog import tax_classes
from catalog.categories import tidy_categories
from catalog.models import STANDARD_TAX_CLASS, Product
from catalog.options import read_options, write_options
from shop.errors import Invalid


class ListAsText(forms.CharField):
    """A list that is edited as text. Text that was left alone keeps the list exactly."""

    write: Callable[[Any], str]
    read: Callable[[str], list[Any]]

    def prepare_value(self, value: Any) -> Any:
        return self.write(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return str(self.prepare_value(initial) or "").split() != str(data or "").split()

    def clean(self, value: Any) -> list[Any]:
        try:
            return self.read(super().clean(value))
        except Invalid as error:
            raise forms.ValidationError(str(error)) from None


class OptionsField(ListAsText):
    write, read = staticmethod(write_options), staticmethod(read_options)

    def __init__(self) -> None:
        super().__init__(required=False, help_text="Such as “Size: M; Colour: Red”.")


class CategoriesField(ListAsText):
    write = staticmethod("\n".join)
    read = staticmethod(lambda text: tidy_categories(text.splitlines()))

    def __init__(self) -> None:
        super().__init__(
            required=False,
            widget=forms.Textarea({"rows": 2, "class": "vLargeTextField"}),
            help_text="One on each line, such as “Clothing > Tops”.",
        )


class TaxClassField(forms.ChoiceField):
    """A choice, so that it cannot be mistyped."""

    def __init__(self) -> None:
        super().__init__(initial=STANDARD_TAX_CLASS, help_text="Tax rates can add more classes.")


def offer_tax_classes(form: Any) -> None:
    """The row's own among them, even if no rate names it."""
    names = dict.fromkeys([*tax_classes.known(), form["tax_class"].initial])
    form.fields["tax_class"].choices = [(name, name) for name in names]


class LabelledRows(BaseInlineFormSet[Any, Any, Any]):
    """A table's inputs have only their column's heading, which a screen reader does not say."""

    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        row = getattr(form.instance, "sku", "")
        for name, field in form.fields.items():
            field.widget.attrs["aria-label"] = f"{field.label or name} {row}".strip()


@admin.display(description="options")
def options(product: Product) -> str:
    return write_options(product.options)


@admin.display(description="categories")
def categories(product: Product) -> str:
    return ", ".join(product.categories)


READ_ONLY = {"options": options, "categories": categories}
