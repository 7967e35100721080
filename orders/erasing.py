"""The erasure saga. It has no undo: whatever forbids it is looked for before it starts."""

from collections.abc import Callable, Sequence

from inventory import contract as inventory
from orders import erasure_steps as steps
from orders.models import Erasure
from payments import contract as payments
from promotions import contract as promotions
from saga import Answers, Done, Flow, Step
from saga.outcomes import Outcome
from saga.requests import Requests
from shipping import contract as shipping
from shop.privacy import Buyer, mail_files, traces


def step(name: str, erase: Callable[[Buyer], Outcome | None]) -> Step[Erasure]:
    """Erasing twice is erasing once, so no step needs a barrier."""

    def do(erasures: Sequence[Erasure]) -> Answers:
        return {each.id: erase(each.buyer) or Done() for each in erasures}

    return Step(name, do=do, command=lambda erasure: erasure)


# Each source of a copy comes before the copy: an order before its events, an outbox before its
# deliveries, and deliveries before the points and the mail that they bring about.
STEPS = [
    step("erase_orders", steps.orders),
    step("erase_payments", payments.erase),
    step("erase_shipping", shipping.erase),
    step("erase_inventory", inventory.erase),
    step("erase_deliveries", steps.deliveries),
    step("erase_promotions", promotions.erase),
    step("erase_staff_records", steps.staff_records),
    step("erase_sessions", traces.erase_sessions),
    step("erase_mail", mail_files.erase),
    Step("erase_request", do=steps.own_journal, command=lambda erasure: erasure),
]


class Erasing(Flow[Erasure]):
    def can_compensate(self, saga: Erasure) -> bool:
        """Its start is its point of no return, even if a plugin's step comes first."""
        return False


ERASURE = Erasing("erasure", Erasure, STEPS, extended_by="ERASURE_STEPS")
requests = Requests(ERASURE)
