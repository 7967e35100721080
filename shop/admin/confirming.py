"""An operation's page does exactly what it showed, once.

The page carries a key, a fingerprint of what it showed, and a mark of when it was opened. They are
checked while the operation's subject is held, so of two people who confirm at once, one is second.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from shop.admin import receipts, sending
from shop.admin.operations import Operation, OperationForm
from shop.errors import Conflict, Rejected
from shop.models import Receipt

CHECK_AGAIN = (
    "Nothing was done this time. This page shows what is true now: "
    "confirm again if you still mean it."
)


@dataclass
class Confirmation:
    """One request to an operation's page."""

    request: HttpRequest
    page: Any  # the ModelAdmin
    operation: Operation
    find: Callable[[], Any]  # reads the target afresh
    back: str

    def open(self) -> OperationForm:
        self.key = sending.key_to_open(self.request)
        return self._form(None)

    def send(self) -> OperationForm | None:
        """None if it is done, now or before. Otherwise the form, saying why not."""
        self.key = sending.parse_key(self.request.POST.get(sending.KEY)) or uuid4()
        self.form = self._form(self.request.POST)
        receipt = sending.draft(self.request, self.key, self._subject(self.form))
        try:
            with receipts.turn(receipt, repeatable=self.form.keyed):
                if not (earlier := sending.spent(self.key)):
                    return self._attempt(receipt)
        except receipts.Repeated as repeat:
            earlier = repeat.earlier
        except Rejected as error:
            self.form.reject(error)
            return self.form
        return self._sent_again(earlier, same=earlier.values == receipt.values)

    def carried(self, form: OperationForm) -> list[tuple[str, Any]]:
        return [(sending.KEY, self.key), ("_shown", self._shown(form)), ("_after", self.mark)]

    def _form(self, data: Any) -> OperationForm:
        self.mark = receipts.newest()  # first, so that the page shows all that came before it
        return self.operation.form(data, target=self.find())

    def _attempt(self, receipt: Receipt) -> OperationForm | None:
        self.form = form = self._form(self.request.POST)  # the last holder may have changed it
        self._check(receipt, form)
        if not form.is_valid():
            return form
        arguments = form.cleaned_data | ({"key": self.key} if form.keyed else {})
        message = self.operation.method(self.page, form.target, actor=receipt.actor, **arguments)
        receipts.finish(receipt, message, self.back)
        messages.success(self.request, message)
        return None

    def _check(self, receipt: Receipt, form: OperationForm) -> None:
        sent = self.request.POST
        after = sent.get("_after", "")
        if sent.get(sending.KEY) != str(self.key) or not after.isdecimal() or len(after) > 18:
            raise Conflict(f"This form was incomplete. {CHECK_AGAIN}")
        if other := receipts.overtaking(receipt, after=int(after)):
            what = other.message or "It was interrupted, and may have taken effect."
            raise Conflict(f"{other.actor} acted after you opened this form. {what} {CHECK_AGAIN}")
        if sent.get("_shown") != self._shown(form):
            raise Conflict(f"This has changed since you opened the form. {CHECK_AGAIN}")

    def _sent_again(self, earlier: Receipt, *, same: bool) -> OperationForm | None:
        """With other values it may be meant as a second operation, so what was typed is kept."""
        done = earlier.state == Receipt.State.DONE
        if done and (same or not self.form.is_valid()):
            sending.say_again(self.request, earlier)
            return None
        self.key, form = uuid4(), self._form(self.request.POST)
        other = f"This form was already sent with other values: {earlier.message}"
        form.reject(Conflict(f"{other} {CHECK_AGAIN}" if done else sending.outcome(earlier)))
        return form

    def _shown(self, form: OperationForm) -> str:
        if isinstance(form.target, QuerySet):
            rows = _keys(form.target) if form.pins_selection else []
            return sending.fingerprint([rows, form.pinned()])
        offered = form.target is not None and bool(self.operation.offered(form.target))
        return sending.fingerprint([str(form.target), offered, form.pinned()])

    def _subject(self, form: OperationForm) -> str:
        """The same for one row, whether it is reached from its page, from the list or by name."""
        if isinstance(form.target, Model):
            name = form.target.pk
        elif isinstance(form.target, QuerySet):
            keys = _keys(form.target)
            name = keys[0] if len(keys) == 1 else sending.fingerprint(keys)
        else:
            form.is_valid()
            name = form.cleaned_data.get(form.names_subject)
        return f"{self.page.opts.label_lower}:{name or self.operation.name}"


def _keys(selection: QuerySet[Any]) -> list[Any]:
    return list(selection.order_by("pk").values_list("pk", flat=True))
