"""What a buyer has had back, by every road, and is still owed. Nothing else works this out."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Balance:
    """One payment's sums, in minor units."""

    charged: int = 0
    promised: int = 0  # by a cancellation, returns, and refunds that others made at the gateway
    refunded: int = 0  # through the gateway, by anyone, or by hand
    under_way: int = 0  # refunds that may yet be paid, those taken over among them
    withdrawn: int = 0  # by the buyer's bank, in disputes that are open or lost
    # Of that, what had paid no debt when a later refund was promised, which is then on top of it.
    set_apart: int = 0

    @property
    def in_full(self) -> Balance:
        """As it is for an order that is called off, even before its charge's undo has run."""
        return replace(self, promised=self.charged)

    @property
    def back(self) -> int:
        return self.refunded + self.withdrawn

    @property
    def due(self) -> int:
        """All that must go back, or has."""
        return min(self.promised + self.set_apart, self.charged)

    @property
    def owed(self) -> int:
        """What a bank has withdrawn is not owed again, unless the shop wins it back."""
        return max(self.due - self.back, 0)

    @property
    def payable(self) -> int:
        """What a new refund may pay: only a failure frees an amount for another try."""
        return max(self.owed - self.under_way, 0)

    @property
    def refundable(self) -> int:
        """What may still be promised."""
        return max(self.charged - max(self.due, self.back + self.under_way), 0)

    @property
    def overpaid(self) -> int:
        """Refunded twice, or charged back after a refund."""
        return max(self.refunded - self.promised, self.back - self.charged, 0)
