"""Who sells, and the pages that staff have written: one query, which a page can do without."""

import json
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, JSONObject

from orders.models import Page, Seller
from shop.db.compiled import compiled_once
from shop.values import addresses
from storefront import outages


@dataclass(frozen=True, slots=True)
class Footer:
    seller: dict[str, Any] | None = None
    pages: list[dict[str, Any]] = field(default_factory=list)


def footer() -> Footer:
    try:
        rows = [json.loads(row) for (row,) in outages.read("orders", _rows)]
    except outages.Away:
        return Footer()
    pages = [row for row in rows if "slug" in row]
    seller = next((row for row in rows if "slug" not in row), None)
    if seller:
        seller["address"] = addresses.lines(json.loads(seller["address"]) | {"name": ""})
    return Footer(seller, sorted(pages, key=lambda page: (page["position"], page["title"])))


@compiled_once
def _rows() -> QuerySet[Any, Any]:
    link = JSONObject(slug="slug", title="title", position="position")
    address = Cast("address", TextField())  # SQLite would nest it as text in any case
    identity = JSONObject(name="name", address=address, tax_id="tax_id", email="email")
    pages = Page.objects.filter(published=True).order_by().values_list(link, flat=True)
    return pages.union(Seller.objects.values_list(identity, flat=True), all=True)
