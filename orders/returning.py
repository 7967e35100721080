"""The return saga. It can be refused until it is accepted, and then only goes forward."""

from inventory import contract as inventory
from orders import return_steps as steps
from orders.invoices import crediting
from orders.models import Return
from saga import Flow, Step
from saga.requests import Requests
from shipping import contract as shipping


def itself(each: Return) -> Return:
    return each


def was_paid(each: Return) -> bool:
    """Steps are fixed at the start, when a request's own amount is only an estimate."""
    return each.order.total > 0


STEPS: list[Step[Return]] = [
    Step("await_approval", do=steps.await_approval, command=itself, applies=lambda r: r.by_buyer),
    Step(
        "withdraw_units",
        do=shipping.withdraw_units,
        undo=shipping.restore_units,
        command=steps.withdrawal,
        applies=lambda r: bool(r.units(unsent=True)),
    ),
    Step("accept", do=steps.accept, point_of_no_return=True),
    Step("record_debt", do=steps.record_debt, command=itself, applies=was_paid),
    Step(
        "restock",
        do=inventory.restock,
        command=lambda r: inventory.Restock(r.id, r.order_id, r.items),
        applies=lambda r: bool(r.items),
    ),
    Step(
        "settle_points",
        do=steps.settle_points,
        command=itself,
        applies=lambda r: bool(r.order.customer),
    ),
    Step("credit_note", do=crediting.credit_returns, command=itself, applies=was_paid),
    Step("await_refund", do=steps.await_refund, command=itself),
]

RETURN = Flow("return", Return, STEPS, announce=steps.announce)
requests = Requests(RETURN)
