"""The published contract for gateways, on the two that come with Shop."""

import subprocess
import sys
from uuid import uuid4

import pytest

from payments.contract import DisputesContract, DisputeState, State
from payments.sandbox import ledger
from payments.sandbox.gateway import SandboxGateway
from payments.sandbox.models import SandboxDispute
from tests.gateways import support

pytestmark = pytest.mark.embedded


class TestSandbox(DisputesContract):
    name = "sandbox"
    good_method, declined_method, challenged_method = "pm_ok", "pm_declined", "pm_3ds"

    @pytest.fixture(autouse=True)
    def _world(self, world):
        self.let_pass = world.clock.shift

    def buyer_pays(self, reference):
        ledger.move(reference, [State.NEEDS_BUYER], State.PAID)

    def bank_disputes(self, reference, amount):
        return ledger.dispute(reference, amount, DisputeState.OPEN).pk

    def bank_decides(self, dispute, *, won):
        SandboxDispute.objects.filter(pk=dispute).update(state="won" if won else "lost")

    def test_control_the_contract_fails_a_gateway_that_forgets_keys(self, monkeypatch):
        real = SandboxGateway.refund
        monkeypatch.setattr(
            SandboxGateway,
            "refund",
            lambda self, reference, key, amount: real(self, reference, key=uuid4(), amount=amount),
        )
        with pytest.raises(AssertionError):
            self.test_a_key_refunds_once_however_old()


class TestStripe(DisputesContract):
    name = "stripe"
    good_method, declined_method = support.GOOD, support.DECLINED
    challenged_method = support.CHALLENGED

    @pytest.fixture(autouse=True)
    def _double(self, world, double):
        self.let_pass, self.account = world.clock.shift, double.account

    def buyer_pays(self, reference):
        self.account.pay(reference)

    def bank_disputes(self, reference, amount):
        intent = self.account.get(reference).get("payment_intent", reference)
        return self.account.dispute(intent, amount=amount)["id"]

    def bank_decides(self, dispute, *, won):
        self.account.move_dispute(dispute, "won" if won else "lost")


def test_the_contract_needs_no_test_runner():
    script = (
        "import sys, django; django.setup(); from payments.contract import GatewayContract;"
        "print('pytest' in sys.modules)"
    )

    assert subprocess.check_output([sys.executable, "-c", script]) == b"False\n"
