"""A group with its variants, their prices and their stock, on one page."""

import re
from copy import deepcopy
from typing import Any

from django import forms
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest

from catalog import finding, tiles, variants
from catalog.admin import fields
from catalog.admin.images import ImageInline
from catalog.admin.products import ProductForm
from catalog.admin.stock import PageStock, StockedAdmin, without_unseen_stock
from catalog.models import Product, ProductGroup
from catalog.stockroom import stockroom
from shop.admin.columns import readable
from shop.directory import Found
from shop.errors import Invalid
from shop.values.money import MoneyFormField

VARIANTS_A_PAGE = 40  # with the images, within the 1,000 fields that a request may have
SHARED = ("categories", "ships", "tax_class")  # each variant has its own, and this page sets all
EDITING = ("catalog.change_productgroup", "catalog.change_product")
MAKING = ("new_options", "new_price")


class GroupForm(forms.ModelForm[ProductGroup]):
    categories = fields.CategoriesField()
    ships = forms.BooleanField(
        required=False, initial=True, help_text="Not a download, a ticket or a service."
    )
    tax_class = fields.TaxClassField()
    new_options = forms.CharField(
        label="Make variants",
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "vLargeTextField"}),
        help_text="One option a line, such as “Size: S, M, L”. Missing combinations are added.",
    )
    new_price = MoneyFormField(label="Their price", required=False)

    class Meta:
        help_texts = {"handle": "Part of its page's address. It cannot be changed later."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.stored_name = self.instance.name
        if self.instance.pk and (first := in_order(self.instance).first()):
            self.initial |= {name: getattr(first, name) for name in SHARED}  # type: ignore[operator]
        fields.offer_tax_classes(self)

    def clean_new_options(self) -> dict[str, list[str]]:
        lines = [line.partition(":") for line in self.cleaned_data["new_options"].splitlines()]
        choices = {
            name: [value for value in values.split(",") if value.strip()]
            for name, _, values in lines
            if (name + values).strip()
        }
        if not all(choices.values()):
            raise forms.ValidationError("Write each option with its values: “Size: S, M, L”.")
        try:
            variants.combined(choices)
        except Invalid as error:
            raise forms.ValidationError(str(error)) from None
        return choices

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("new_options") and self.cleaned_data.get("new_price", 0) is None:
            self.add_error("new_price", "The new variants need a price.")

    def shared(self) -> dict[str, Any]:
        """What a new variant takes from its group."""
        last = in_order(self.instance).last()
        own = {"name": self.instance.name, "position": last.position if last else 0}
        return own | {name: self.cleaned_data[name] for name in SHARED}

    def save_variants(self) -> None:
        group, typed = self.instance, self.cleaned_data
        group.variants.filter(name=self.stored_name).update(name=group.name)
        group.variants.update(**{name: typed[name] for name in SHARED if name in self.changed_data})
        if typed.get("new_options"):
            existing = list(in_order(group))
            new = variants.missing(group.handle, typed["new_options"], existing)
            same = self.shared() | {"group": group, "price": typed["new_price"]}
            Product.objects.bulk_create(Product(sku=s, options=o, **same) for s, o in new.items())


def in_order(group: ProductGroup) -> QuerySet[Product]:
    return group.variants.order_by("position", "pk")


class VariantFormSet(fields.LabelledRows):
    def clean(self) -> None:
        super().clean()
        deletable = self.initial_forms if self.can_delete else []
        ticked = [form.instance.sku for form in deletable if form["DELETE"].data]
        if ticked and (kept := stockroom().keeping(ticked)):
            raise forms.ValidationError(list(kept.values()))


class VariantForm(ProductForm):
    categories = tax_class = None  # type: ignore[assignment]


class VariantInline(admin.TabularInline[Product, ProductGroup]):
    model = Product
    form = VariantForm
    formset = VariantFormSet
    template = "admin/catalog/variants.html"
    fields = [
        *("sku", "options", "price", "compare_at_price", "on_hand", "counted", "weight_grams"),
        *("position", "active"),
    ]
    ordering = ["position", "pk"]
    extra = 0
    show_change_link = True
    verbose_name = "variant"

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        names = without_unseen_stock(request, self.fields)
        if obj is None or request.user.has_perms(EDITING):
            return names
        return [fields.READ_ONLY.get(name) or readable(self.opts, name, request) for name in names]

    def has_add_permission(self, request: HttpRequest, obj: Any) -> bool:  # type: ignore[override]
        return super().has_add_permission(request, obj) and self.has_change_permission(request, obj)

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        """For one page of the variants. A form that is sent says which ones it showed."""
        names = without_unseen_stock(request, self.fields)
        formset: Any = super().get_formset(request, obj, fields=names, **kwargs)
        rows = list(in_order(obj).values_list("pk", "sku")) if obj else []
        self.page = Paginator(rows, VARIANTS_A_PAGE).get_page(request.GET.get("variants"))
        sent = {id for name, id in request.POST.items() if re.fullmatch(r"variants-\d+-id", name)}
        self.shown = dict([row for row in rows if str(row[0]) in sent] or self.page.object_list)
        formset.form.page_stock = PageStock(request.user, self.shown.values())
        return formset


@admin.register(ProductGroup)
class GroupAdmin(StockedAdmin):
    form = GroupForm
    fields = ["name", "handle", "description", "description_format", *SHARED, *MAKING]
    inlines = [VariantInline, ImageInline]
    list_display = ["name", "handle", "variant_count"]
    search_fields = ["handle", "name"]
    ordering = ["handle"]

    def find(self, request: HttpRequest, search: str) -> Found:
        return finding.find_groups(search)

    def skus(self, obj: ProductGroup) -> list[str]:
        return list(obj.variants.values_list("sku", flat=True))

    def get_queryset(self, request: HttpRequest) -> Any:
        each = Product.objects.filter(group=OuterRef("pk")).values("group").annotate(n=Count("*"))
        return super().get_queryset(request).annotate(variant_count=Subquery(each.values("n")))

    @admin.display(description="Variants")
    def variant_count(self, group: Any) -> int:
        return int(group.variant_count or 0)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or self.has_change_permission(request, obj):
            return self.fields
        return [name for name in self.fields if name not in (*SHARED, *MAKING)]

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        """What is typed there changes products, and so takes their permissions."""
        form = super().get_form(request, obj, *args, **kwargs)
        form.base_fields = deepcopy(form.base_fields)
        for names, permission in [(SHARED, "change_product"), (MAKING, "add_product")]:
            for name in names:
                form.base_fields[name].disabled = not request.user.has_perm(f"catalog.{permission}")
        return form

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["handle"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else {"handle": ["name"]}

    def get_formset_kwargs(self, request: HttpRequest, obj: Any, inline: Any, prefix: str) -> Any:
        kwargs = super().get_formset_kwargs(request, obj, inline, prefix)
        if isinstance(inline, VariantInline):
            kwargs["queryset"] = kwargs["queryset"].filter(pk__in=inline.shown)
        return kwargs

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        rows = [row for formset in formsets for row in formset if isinstance(row, VariantForm)]
        shared = form.shared()
        for row in rows:
            if not row.instance.pk:
                vars(row.instance).update({k: shared[k] for k in shared.keys() - row.changed_data})
        with tiles.reindexing(handles=[form.instance.handle]):
            super().save_related(request, form, formsets, change)
            form.save_variants()
        self.save_stock(request, rows)
