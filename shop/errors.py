"""How a context says no to a caller. The API, pages and admin each show these in their own way."""


class Rejected(Exception):
    """The request changed nothing. The message is fit to show to whoever made it."""

    code = "rejected"

    def __init__(self, message: str, *, field: str = "", for_buyers: str = "") -> None:
        """`for_buyers` has names and prices where the message has codes for a program."""
        super().__init__(message)
        self.field, self.for_buyers = field, for_buyers or message

    def by_field(self) -> dict[str, str]:
        return {self.field: str(self)}


class Invalid(Rejected):
    """The input is wrong. `field` is a dotted path into it, such as "items.0.sku"."""

    code = "invalid"


class Conflict(Rejected):
    """The input is fine, but the state of things does not allow it."""

    code = "conflict"


class Gone(Rejected):
    """What was asked for was once there, and has not been kept."""

    code = "gone"


class KeyReused(Rejected):
    """An idempotency key came again with a different request."""

    code = "idempotency_key_reused"

    def __init__(self) -> None:
        super().__init__(
            "This key was already used for a different request.", field="Idempotency-Key"
        )


def describe(error: BaseException) -> str:
    """One storable line. PostgreSQL quotes the failing row on later lines, so those are cut."""
    first_line = str(error).partition("\n")[0][:500]
    return f"{type(error).__name__}: {''.join(c for c in first_line if c.isprintable())}"


def quoted(text: str) -> str:
    """What someone typed, short and safe to put in a message."""
    return repr(text if len(text) <= 70 else f"{text[:69]}…")
