"""What a buyer is told about a return. The refund has a letter of its own, once it is paid."""

from django.utils.translation import gettext as _

from orders.models import Order, Return, Seller
from shop.events.event import Event
from shop.values import addresses, money

TYPES = {"order.return_requested", "order.returned", "order.return_rejected"}


def words(event: Event, order: Order) -> tuple[str, list[str]] | None:
    """The subject and paragraphs. Mail can be late, so this goes by how the return stands now."""
    if "return_id" not in event.data:
        return None
    each = Return.objects.get(id=event.data["return_id"])
    names = order.item_names
    facts = {
        "order": order.number,
        "number": each.number,
        "amount": money.display(each.amount, each.currency),
        "points": each.points,
        "items": ", ".join(f"{n} x {names[sku]}" for sku, n in each.units().items()),
        "unsent": ", ".join(f"{n} x {names[sku]}" for sku, n in each.units(unsent=True).items()),
        "sent": ", ".join(f"{n} x {names[sku]}" for sku, n in each.units(unsent=False).items()),
        "reason": each.rejection,
    }
    match event.type:
        case "order.return_requested" if each.status == each.Status.REQUESTED:
            seller = Seller.current() if order.ships else None
            facts["address"] = seller and ", ".join([seller.name, *addresses.lines(seller.address)])
            lines = _requested(order, seller)
        case "order.returned" if each.items:
            lines = _accepted(each)
        case "order.return_rejected" if each.by_buyer:
            lines = _rejected(each)
        case _:
            return None
    subject, *paragraphs = (line % facts for line in lines if line)
    return subject, paragraphs


def _requested(order: Order, seller: Seller | None) -> list[str]:
    return [
        _("Your request for a return from order %(order)s"),
        _("You have asked to return %(items)s."),
        _("Send them to %(address)s.") * bool(seller),
        _("Please put a note of return number %(number)s in the parcel.") * order.ships,
        _("If all is well with the items, we will refund %(amount)s."),
    ]


def _accepted(each: Return) -> list[str]:
    returned = bool(each.units(unsent=False))
    return [
        _("Your return from order %(order)s is accepted")
        if returned
        else _("A change to order %(order)s"),
        _("We have accepted your return of %(sent)s.") * returned,
        _("We will not be sending %(unsent)s.") * bool(each.units(unsent=True)),
        _("We are refunding %(amount)s, and will write again when it is paid.") * bool(each.amount),
        _("The %(points)s points that you spent go back to your balance.") * bool(each.points),
    ]


def _rejected(each: Return) -> list[str]:
    return [
        _("We cannot accept your return from order %(order)s"),
        _("You asked to return %(items)s. We are sorry, but we cannot accept this."),
        "%(reason)s" if each.rejection else _("Please ask again."),
    ]
