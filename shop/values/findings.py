"""What an audit reports."""

from dataclasses import dataclass
from uuid import UUID


@dataclass(frozen=True, slots=True)
class Finding:
    message: str
    order_id: UUID | None = None
    subject: str = ""  # for what is not about an order, such as "SKU LAPTOP"

    def __str__(self) -> str:
        return f"{self.subject or f'Order {self.order_id}'}: {self.message}"
