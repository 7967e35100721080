"""The names that the contexts' pages show for each other's things."""

from collections.abc import Collection, Iterator, Mapping
from uuid import UUID

from catalog import contract as catalog
from orders import search
from orders.models import Order
from shop.db import bulk
from shop.directory import Directory, Found
from shop.values import skus as lines


class Names(Directory):
    def order_numbers(self, ids: Collection[UUID]) -> Mapping[UUID, int]:
        orders = bulk.having(Order, "id", ids)
        return dict(orders.values_list("id", "number")) if ids else {}

    def order_id(self, typed: str) -> UUID | None:
        orders = Order.objects.filter(search.identified_by(typed))
        return orders.values_list("id", flat=True).first()

    def product_names(self, skus: Collection[str]) -> Mapping[str, str]:
        products = catalog.stored_values(skus, ["name", "options"])
        return {sku: lines.label(product) for sku, product in products.items()}

    def find_products(self, search: str) -> Found:
        return catalog.find_products(search)

    def skus_on_sale(self) -> Iterator[list[str]]:
        return catalog.skus_on_sale()

    def method_names(self) -> Mapping[str, str]:
        return {method.code: method.name for method in catalog.price_list(()).methods}
