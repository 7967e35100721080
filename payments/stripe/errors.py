"""The errors from Stripe that say more than that the outcome is unknown."""

from payments.gateway import GatewayError


class Rejection(GatewayError):
    """Stripe did nothing with this request. An earlier one may have worked, so read the object."""

    def __init__(self, message: str, *, code: str, param: str, by_card: bool) -> None:
        super().__init__(message)
        self.code, self.param, self.by_card = code, param, by_card


class StoredFailure(GatewayError):
    """This idempotency key once met a 500, and Stripe repeats that for as long as it keeps it."""
