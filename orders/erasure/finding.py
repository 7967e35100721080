"""A buyer is an e-mail address, in any case and either spelling of its domain."""

from collections.abc import Iterator, Sequence
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Q, Value
from django.db.models.functions import Lower
from django.db.models.lookups import In

from orders.models import Order
from shop.errors import Invalid, quoted
from shop.privacy import Buyer
from shop.values import addresses, emails


def spellings(email: str) -> list[str]:
    try:
        validate_email(email := email.strip())
        return emails.spellings(email)
    except ValidationError, ValueError:
        raise Invalid(f"{quoted(email)} is not an e-mail address.", field="email") from None


def orders_of(email: str) -> list[Order]:
    """Those placed with this address, or with it for a customer id. Oldest first."""
    forms = spellings(email)
    by_email = Q(In(Lower("email"), [Lower(Value(form)) for form in forms]))
    by_customer = Q(customer__in=forms) & ~Q(customer="")
    found = Order.objects.filter(by_email | by_customer)
    # Sorted here: asked for an order, a planner may walk the whole primary key to get it.
    return sorted((order for order in found if not order.erased_at), key=lambda o: o.number)


def buyer_of(email: str, orders: Sequence[Order]) -> Buyer:
    ids = [order.id for order in orders]
    forms = sorted({*spellings(email), *(order.email for order in orders)})
    customers = sorted({order.customer for order in orders if order.customer}.union(forms))
    others = Order.objects.exclude(customer="").exclude(id__in=ids)
    # An id that someone else orders under is not theirs to take away.
    own = [c for c in customers if not others.filter(customer=c, erased_at=None).exists()]
    erased_while_shared = others.filter(customer__in=own)
    ids += erased_while_shared.values_list("id", flat=True)
    return Buyer(
        emails=forms,
        orders=[str(id) for id in ids],
        details=sorted({*own, *(detail for order in orders for detail in _details(order))} - {""}),
        aliases={customer: f"erased:{uuid4().hex}" for customer in own},
    )


def _details(order: Order) -> Iterator[str]:
    for address in filter(None, (order.address, order.billing_address)):
        yield from (text for part, text in address.items() if part not in addresses.PLACE)
        yield from address["name"].split()
    yield from (order.phone, order.tax_id, order.reference, order.gateway_customer)
    if order.caller.startswith("visitor:"):
        yield order.caller
