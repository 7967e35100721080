"""What Shop relies on from any gateway, as tests that a gateway's author inherits.

    class TestAcme(GatewayContract):
        name, good_method, declined_method, challenged_method = "acme", "ok", "no", "3ds"

        def buyer_pays(self, reference): ...

It runs under pytest, or beside `unittest.TestCase` as a second base. It imports neither.
"""

from datetime import datetime, timedelta
from uuid import UUID, uuid4

from payments import gateway
from payments.gateway import (
    Charge,
    DisputeState,
    Gateway,
    NoSuchPayment,
    RefundState,
    RemotePayment,
    RemoteRefund,
    State,
)
from shop.db import clock

ON_ITS_PAGE = ""  # the payment method of a buyer who pays on the provider's page
AMOUNT = 1999


class GatewayContract:
    name: str  # as in SHOP_PAYMENTS
    good_method: str
    declined_method: str
    challenged_method: str  # one whose bank wants to hear from the buyer
    currency = "USD"

    def buyer_pays(self, reference: str) -> None:
        """Pay on the provider's page, or pass the challenge. Do nothing if neither is open."""
        raise NotImplementedError

    def let_pass(self, time: timedelta) -> None:
        """Move the provider's clock, if the test can."""

    @property
    def gateway(self) -> Gateway:
        return gateway.named(self.name)

    def open(self, method: str) -> RemotePayment:
        self.charge = Charge(
            order_id=uuid4(),
            order_number=1,
            amount=AMOUNT,
            currency=self.currency,
            payment_method=method,
            email="buyer@example.com",
            return_url="http://127.0.0.1/orders/1/",
        )
        later = clock.now() + timedelta(minutes=30)
        self.reference = self.gateway.open(self.charge, expires_at=later).reference
        return self.gateway.read(self.reference)

    def attempt(self, method: str) -> RemotePayment:
        self.open(method)
        return self.confirm()

    def pay(self, method: str) -> RemotePayment:
        self.attempt(method)
        self.buyer_pays(self.reference)
        return self.gateway.read(self.reference)

    def confirm(self) -> RemotePayment:
        return self.gateway.confirm(self.reference, self.charge)

    def cancel(self) -> RemotePayment:
        return self.gateway.cancel(self.reference)

    def refund(self, amount: int, key: UUID | None = None) -> RemoteRefund:
        return self.gateway.refund(self.reference, key=key or uuid4(), amount=amount)

    def disputes(self) -> list[tuple[str, DisputeState, int]]:
        found = gateway.disputes_of(self.gateway, self.reference)
        return [(each.reference, each.state, each.amount) for each in found]

    def books(self, since: datetime | None = None) -> list[tuple[int, int, int]]:
        """The latest payment in the ledger: paid, refunded and withdrawn."""
        ours = (e for e in self.gateway.ledger(since=since) if e.order_id == self.charge.order_id)
        return [(entry.paid, entry.refunded, entry.withdrawn) for entry in ours]

    def test_opening_moves_no_money(self) -> None:
        opened = self.open(self.good_method)

        assert (opened.state, opened.amount, opened.currency) == (State.OPEN, AMOUNT, self.currency)
        assert opened.order_id == self.charge.order_id
        assert self.books() == []

    def test_confirming_twice_charges_once(self) -> None:
        assert [self.attempt(self.good_method).state, self.confirm().state] == [State.PAID] * 2
        assert self.books() == [(AMOUNT, 0, 0)]
        assert self.disputes() == []

    def test_a_decline_says_why_and_is_not_tried_again(self) -> None:
        declined = self.attempt(self.declined_method)

        assert (declined.state, bool(declined.message)) == (State.DECLINED, True)
        assert self.confirm().state is State.DECLINED
        assert self.books() == []

    def test_a_payment_that_needs_the_buyer_waits_for_them(self) -> None:
        for method in (ON_ITS_PAGE, self.challenged_method):
            waiting = self.attempt(method)
            assert (waiting.state, waiting.action_url[:4]) == (State.NEEDS_BUYER, "http")
            assert self.books() == []

            self.buyer_pays(self.reference)
            done = self.gateway.read(self.reference)
            assert (done.state, done.action_url) == (State.PAID, "")
            assert (done.reference, done.order_id) == (waiting.reference, self.charge.order_id)

    def test_a_cancel_stops_a_late_confirm(self) -> None:
        self.open(self.good_method)

        assert [self.cancel().state, self.confirm().state] == [State.CANCELLED] * 2
        assert self.books() == []

    def test_a_cancel_stops_the_buyer_and_can_be_repeated(self) -> None:
        for method in (ON_ITS_PAGE, self.challenged_method, self.declined_method):
            self.attempt(method)
            first = self.cancel()
            self.buyer_pays(self.reference)

            assert [first.state, self.cancel().state] == [State.CANCELLED] * 2
            assert self.books() == []

    def test_a_cancel_that_is_too_late_says_so(self) -> None:
        for method in (ON_ITS_PAGE, self.good_method):
            self.pay(method)

            assert self.cancel().state is State.PAID

    def test_a_key_refunds_once_however_old(self) -> None:
        for method in (ON_ITS_PAGE, self.good_method):
            paid = self.pay(method)
            first = self.refund(500, key := uuid4())
            self.let_pass(timedelta(days=3))

            assert (first.state, first.key, first.amount) == (RefundState.SUCCEEDED, key, 500)
            assert self.refund(500, key) == first
            assert self.gateway.refunds(self.reference) == [first]
            assert self.gateway.refunds(paid.charge_reference or self.reference) == [first]
            assert self.books() == [(AMOUNT, 500, 0)]

    def test_refunds_never_pass_the_amount(self) -> None:
        for method in (ON_ITS_PAGE, self.good_method):
            self.pay(method)
            states = [self.refund(amount).state for amount in (1000, 1000, 999, 1)]

            assert states == [RefundState.SUCCEEDED, RefundState.FAILED] * 2
            assert self.books() == [(AMOUNT, AMOUNT, 0)]

    def test_what_is_unpaid_cannot_be_refunded(self) -> None:
        for method in (ON_ITS_PAGE, self.good_method):
            self.open(method)

            assert self.refund(AMOUNT).state is RefundState.FAILED

    def test_the_ledger_keeps_to_its_window(self) -> None:
        self.attempt(self.good_method)
        now, hour = clock.now(), timedelta(hours=1)

        assert (self.books(now - hour), self.books(now + hour)) == ([(AMOUNT, 0, 0)], [])

    def test_an_unknown_reference_is_an_error_and_never_a_state(self) -> None:
        try:
            found = self.gateway.read("nobody")
        except NoSuchPayment:
            return
        raise AssertionError(f"Expected NoSuchPayment, and got {found}.")


class DisputesContract(GatewayContract):
    """The same and more, for a gateway whose payments can be disputed."""

    def bank_disputes(self, reference: str, amount: int) -> str:
        """Withdraw this much, and return the dispute's reference."""
        raise NotImplementedError

    def bank_decides(self, dispute: str, *, won: bool) -> None:
        raise NotImplementedError

    def test_money_that_a_bank_has_withdrawn_cannot_be_refunded(self) -> None:
        for method in (ON_ITS_PAGE, self.good_method):
            self.pay(method)
            dispute = self.bank_disputes(self.reference, 500)
            assert self.disputes() == [(dispute, DisputeState.OPEN, 500)]
            assert self.refund(AMOUNT).state is RefundState.FAILED

            self.bank_decides(dispute, won=False)
            assert self.disputes() == [(dispute, DisputeState.LOST, 500)]
            assert self.refund(AMOUNT).state is RefundState.FAILED
            assert self.books() == [(AMOUNT, 0, 500)]

    def test_money_that_the_shop_has_won_back_can_be_refunded(self) -> None:
        self.pay(self.good_method)
        self.bank_decides(dispute := self.bank_disputes(self.reference, AMOUNT), won=True)

        assert self.disputes() == [(dispute, DisputeState.WON, AMOUNT)]
        assert self.refund(AMOUNT).state is RefundState.SUCCEEDED
        assert self.books() == [(AMOUNT, AMOUNT, 0)]
