"""The oracle's look at invoices and the books, against what the provider and the people know."""

from collections import Counter, defaultdict
from datetime import date

from orders import books
from orders.models import Invoice


class Bookkeeper:
    def __init__(self):
        self.issued, self.booked = defaultdict(list), Counter()
        self.numbers = defaultdict(list)
        for each in Invoice.objects.order_by("pk"):
            self.issued[each.order_id].append(each)
            self.numbers[each.kind].append(int(each.number.rpartition("-")[2]))
        for entry in books.entries(date(2000, 1, 1), date(2999, 1, 1)):
            self.booked[entry.order] += entry.gross

    def gaps(self):
        for kind, numbers in self.numbers.items():
            if numbers != list(range(1, len(numbers) + 1)):
                yield f"invoices: those of kind {kind} are numbered {numbers}"

    def complaints(self, order, *, was_confirmed, sold, kept):
        """`sold` is what the buyer has bought in the end, and `kept` what the shop has."""
        issued, left = self.issued[order.id], Counter()
        invoiced = [each.total for each in issued if each.kind == "invoice"]
        if invoiced != [order.total] * was_confirmed:
            yield f"invoices: it has {invoiced}, and a total of {order.total}"
        for each in issued:
            sign = 1 if each.kind == "invoice" else -1
            for line in each.lines:
                left[line["percent"], "net"] += sign * line["net"]
                left[line["percent"], "tax"] += sign * line["tax"]
        if left.total() != sold or min(left.values(), default=0) < 0:
            yield f"invoices: its credit notes leave {dict(left)}, not {sold}"
        if self.booked[order.number] != kept:
            yield f"books: they show {self.booked[order.number]}, and the shop has {kept}"
