"""An operation is a change that staff confirm on a page of its own, under its own permission.

    class OrderAdmin(ReadOnlyAdmin[Order]):
        @operation("Retry now", permission="orders.retry_order", on=On.SELECTION)
        def retry(self, orders: QuerySet[Order], *, actor: str, reason: str) -> str:
            '''The docstring is shown on the page, above the form.'''
            return f"Retrying {recovery.retry(...)} orders."

The method gets its target, the actor and the form's cleaned data, and returns a message. If it
raises `Rejected`, the form comes back with that error. Its page is `admin:orders_order_retry`.
It runs at most once for each form, and only if what the form showed still holds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from inspect import getdoc
from typing import Any

from django import forms
from django.http import HttpRequest

from shop.errors import KeyReused, Rejected
from shop.values.number_fields import CountField

MAX_CHANGE = 1_000_000_000


class On(Enum):
    OBJECT = auto()  # a button on the object's page; the target is the object
    SELECTION = auto()  # that button, and an action in the list; the target is a queryset
    NOTHING = auto()  # a button above the list; the target is None


class OperationForm(forms.Form):
    """Knows its target, and says what the person is agreeing to."""

    required_css_class = "required"

    keyed = False  # the method takes the form's `key`, and does nothing for one that it has seen
    names_subject = ""  # without a target: the field that holds the key of the row to change
    pins_selection = True  # a selection must still be the same rows

    def __init__(self, *args: Any, target: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.target = target

    @property
    def summary(self) -> str:
        """Shown above the fields."""
        return ""

    @property
    def details(self) -> list[str]:
        """Listed below the summary. For a selection, they stand in for its rows' names."""
        return []

    def pinned(self) -> object:
        """What must not have changed when the form is sent. It is compared by its `repr`."""
        fields = [(str(field.label), str(field.help_text)) for field in self]
        return [self.summary, self.details, fields]

    def reject(self, error: Rejected) -> None:
        message = str(error)
        if isinstance(error, KeyReused):
            message = "This form was already sent with other values. Open it afresh."
        self.add_error(error.field if error.field in self.fields else None, message)


class ReasonForm(OperationForm):
    reason = forms.CharField(max_length=500, widget=forms.Textarea({"rows": 2, "cols": 60}))


class RetryForm(ReasonForm):
    pins_selection = False  # once an outage is over, rows leave the list while the page is read


class OnceForm(ReasonForm):
    """For a method that stores the key with its effect. After a crash it can simply run again."""

    keyed = True


class AdjustmentForm(OnceForm):
    change = CountField(
        min_value=-MAX_CHANGE, max_value=MAX_CHANGE, help_text="Such as 12 to add, or -3 to remove."
    )

    field_order = ["change", "reason"]

    def clean_change(self) -> int:
        if not (change := int(self.cleaned_data["change"])):
            raise forms.ValidationError("Zero would change nothing.")
        return change


@dataclass(frozen=True)
class Operation:
    method: Callable[..., str]
    title: str
    permission: str
    on: On
    form: type[OperationForm]
    offered: Callable[[Any], object]

    @property
    def name(self) -> str:
        return self.method.__name__

    @property
    def explanation(self) -> str:
        return " ".join((getdoc(self.method) or "").split())

    def allows(self, request: HttpRequest) -> bool:
        return request.user.has_perm(self.permission)


def operation(
    title: str,
    *,
    permission: str,
    on: On = On.OBJECT,
    form: type[OperationForm] = ReasonForm,
    offered: Callable[[Any], object] = lambda obj: True,
) -> Callable[[Callable[..., str]], Operation]:
    """`offered` only decides whether an object's page shows the button. The method must check."""
    return lambda method: Operation(method, title, permission, on, form, offered)


def actor(request: HttpRequest) -> str:
    """The name that journals give to whoever is logged in, here as in the API."""
    return f"staff:{request.user}"
