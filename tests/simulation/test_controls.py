"""Without any one guard, the simulation's oracle sees the harm that the guard prevents."""

import pytest

from tests.simulation import controls
from tests.simulation.faults import Rates
from tests.simulation.people import Habits
from tests.simulation.run import simulate

pytestmark = [pytest.mark.embedded, pytest.mark.slow, pytest.mark.usefixtures("empty_databases")]

IN_PARTS = Habits(cancelling=0.1, shipping=1, repeating=1, splitting=1)

# Any storm finds these in time. One that is made of the right faults finds them in a seed or two.
CASES = [
    (controls.no_barrier, Rates.only(lost_commit_reply=0.2), Habits(), "stock"),
    (
        controls.no_tombstone,
        Rates.only(pause=0.5, focus="inventory"),
        Habits(cancelling=0.9),
        "stock",
    ),
    (controls.no_fencing_token, Rates.only(pause=0.3), Habits(cancelling=0.8), "money stock"),
    (
        controls.no_payment_tombstone,
        Rates.only(straggler=0.5, pause=0.2, focus="gateway"),
        Habits(cancelling=0.9),
        "money",
    ),
    (controls.no_cancellation_guard, Rates.only(), Habits(cancelling=0.4, shipping=1), "parcel"),
    (controls.no_stock_condition, Rates.only(), Habits(), "oversold"),
    (
        controls.no_inbox,
        Rates.only(lost_commit_reply=0.4, focus="inventory"),
        Habits(shipping=1),
        "stock unsettled",
    ),
    (controls.no_provider_idempotency, Rates.only(lost_reply=0.4), Habits(shipping=1), "money"),
    (controls.no_disputes_in_the_balance, Rates.only(), Habits(0.8, disputing=0.8), "refund"),
    (controls.no_overpayment_alert, Rates.only(), Habits(0.8, disputing=0.8), "excess"),
    (controls.no_holds, Rates.only(), Habits(disputing=0.5), "parcel"),
    (
        controls.no_pinned_refund,
        Rates.only(),
        Habits(shipping=1, methods=(0, 0, 0, 1, 0, 0), repeating=1),
        "money",
    ),
    (controls.no_key_on_returns, Rates.only(), Habits(shipping=1, repeating=1), "money"),
    (
        controls.no_wait_for_returns,
        Rates.only(pause=0.2),
        Habits(cancelling=0.5, reducing=1),
        "stock points refund",
    ),
    (
        controls.no_check_on_the_order,
        Rates.only(),
        Habits(shipping=1, methods=(1, 3, 0, 0, 0, 0)),
        "returns",
    ),
    (controls.no_withdrawal, Rates.only(), Habits(shipping=1, reducing=1), "stock parcel"),
    (controls.no_limit_on_units, Rates.only(), Habits(shipping=1), "returns"),
    (controls.no_mark_on_the_event, Rates.only(), Habits(shipping=1), "money stock"),
    (controls.no_returns_in_points, Rates.only(), Habits(shipping=1, reducing=1), "points"),
    (controls.no_disputes_in_points, Rates.only(), Habits(shipping=1, disputing=0.8), "points"),
    (controls.no_single_reference, Rates.only(lost_reply=0.4), IN_PARTS, "postage"),
    (controls.no_count_of_purchases, Rates.only(lost_reply=0.6), IN_PARTS, "postage"),
    (controls.no_key_on_labels, Rates.only(), IN_PARTS, "postage"),
    (controls.no_revoking, Rates.only(), IN_PARTS, "postage"),
    (controls.no_check_of_the_label, Rates.only(), IN_PARTS, "postage"),
    (controls.no_pinned_address, Rates.only(), IN_PARTS, "address"),
    (controls.no_repeat_of_a_tracking_number, Rates.only(), IN_PARTS, "parcel"),
    (controls.no_lines_in_the_event, Rates.only(), IN_PARTS, "stock"),
    (controls.no_memory_of_credit_notes, Rates.only(), Habits(shipping=1), "invoices"),
]
NEED_MANY_SEEDS = {controls.no_pinned_refund, controls.no_check_on_the_order}


def case(control, *rest):
    marks = [pytest.mark.long] if control in NEED_MANY_SEEDS else []
    return pytest.param(control, *rest, id=control.__name__, marks=marks)


@pytest.mark.parametrize(("control", "rates", "habits", "harms"), [case(*each) for each in CASES])
def test_removing_a_guard_does_harm(control, rates, habits, harms):
    def complaints(seed):
        return simulate(seed, orders=40, rates=rates, habits=habits).complaints

    with control():
        harmed = (
            s for s in range(40) if any(c.split(":")[0] in harms.split() for c in complaints(s))
        )
        seed = next(harmed, None)

    assert seed is not None, "nothing noticed"
    assert complaints(seed) == [], "the same storm must be harmless with the guard in place"
