from collections import Counter
from typing import Any
from uuid import UUID

from django import forms
from django.utils.html import format_html

from shipping import fulfilment, holds, label_numbers
from shipping.models import MAX_TRACKING_LENGTH, Label, Parcel, Shipment
from shop.admin.operations import OperationForm, ReasonForm
from shop.values import addresses, skus
from shop.values.number_fields import CountField


class PackingForm(OperationForm):
    """Asks how much of each line goes in. It starts at all that can."""

    target: Shipment

    def __init__(self, *args: Any, target: Shipment) -> None:
        super().__init__(*args, target=target)
        self.skus = {}
        places = {sku: place for place, sku in enumerate(skus.count(target.items))}
        for line in skus.pick(target.items, self.on_offer()):
            name, most = f"units_{places[line['sku']]}", line["quantity"]
            self.skus[name] = line["sku"]
            self.fields[name] = CountField(
                label=skus.label(line),
                help_text=format_html("{}: {} left.", line["sku"], most),
                initial=most,
                min_value=0,
                max_value=most,
                required=False,
            )

    def on_offer(self) -> Counter[str]:
        return self.target.to_pack

    @property
    def summary(self) -> str:
        return f"To {', '.join(addresses.lines(self.target.address))}"

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        units = {sku: data.pop(name, None) for name, sku in self.skus.items()}
        asked = any(name in self.data for name in self.skus)
        return data | {"units": {sku: n for sku, n in units.items() if n} if asked else None}


class TrackingForm(OperationForm):
    """A number that another order's parcel has is more often a slip than one box for both."""

    target: Shipment

    tracking_number = forms.CharField(
        max_length=MAX_TRACKING_LENGTH,
        widget=forms.TextInput({"autofocus": True, "class": "vTextField"}),
    )
    # Holds the number that it agrees to, and is shown only once that has been queried.
    shared = forms.CharField(label="Use it anyway", required=False, widget=forms.HiddenInput)

    def pinned(self) -> object:
        """The query changes the fields, and must not make the form stale."""
        return [self.summary, self.details, self.target.to_pack]

    def clean_tracking_number(self) -> str:
        return label_numbers.as_printed(self.target, self.cleaned_data["tracking_number"])

    def clean(self) -> dict[str, Any]:
        data = super().clean() or {}
        agreed, number = data.pop("shared", ""), data.get("tracking_number", "")
        if number and (same := fulfilment.tracked_as(self.target, number)):
            self.add_error("tracking_number", f"{same} of this order has that number.")
        elif number and number != agreed and (doubt := self.doubt(number)):
            self.add_error("tracking_number", doubt)
            self.fields["shared"].widget = forms.CheckboxInput(
                {"value": number}, check_test=lambda value: False
            )
        return data

    def doubt(self, number: str) -> str:
        if twin := Parcel.objects.filter(tracking_number=number).first():
            order = twin.shipment.order_number or twin.shipment_id
            return f"{twin} of order {order} has that number."
        return ""


class DispatchForm(TrackingForm, PackingForm):
    """Starts at the oldest label, if there is one."""

    def __init__(self, *args: Any, target: Shipment) -> None:
        super().__init__(*args, target=target)
        self.labels = {label.tracking_number: label for label in target.ready_labels}
        if first := next(iter(self.labels.values()), None):
            self.initial["tracking_number"] = first.tracking_number
            self.initial.update({name: first.units[sku] for name, sku in self.skus.items()})

    @property
    def details(self) -> list[str]:
        return [_described(label) for label in self.labels.values()]

    def doubt(self, number: str) -> str:
        if earlier := fulfilment.once_tracked_as(self.target, number):
            now = earlier[0].tracking_number
            return f"{earlier[0]} left with that number, which was then corrected to {now}."
        if label_numbers.mistyped(self.target, number):
            return ""  # dispatching refuses it, whatever is agreed
        if self.labels and not label_numbers.label_numbered(self.target, number):
            why = "No label has that number. A label whose units leave without it is voided."
            return f"{super().doubt(number)} {why}".strip()
        return super().doubt(number)

    def clean(self) -> dict[str, Any]:
        anew = self.cleaned_data.get("shared") == self.cleaned_data.get("tracking_number")
        data = super().clean() | {"to": self.target.address, "anew": anew}
        if data.get("tracking_number") in self.labels and self.skus.keys().isdisjoint(
            self.changed_data
        ):
            data["units"] = None  # another label was scanned, and it knows what it is for
        return data


class LabelForm(PackingForm):
    keyed = True

    def on_offer(self) -> Counter[str]:
        return self.target.to_label

    def clean(self) -> dict[str, Any]:
        if not self.skus:
            raise forms.ValidationError("Nothing is left that has no label.")
        return super().clean()


class VoidForm(OperationForm):
    label = forms.TypedChoiceField(coerce=UUID, widget=forms.RadioSelect)

    def __init__(self, *args: Any, target: Shipment) -> None:
        super().__init__(*args, target=target)
        self.choices = [(str(label.pk), _described(label)) for label in target.standing_labels]
        self.fields["label"].choices = self.choices  # type: ignore[attr-defined]
        if len(self.choices) == 1:
            self.initial["label"] = self.choices[0][0]

    def pinned(self) -> object:
        return [id for id, _ in self.choices]


class ParcelForm(OperationForm):
    """Asks which parcel, if there is a choice."""

    target: Shipment

    parcel = forms.TypedChoiceField(coerce=int, widget=forms.RadioSelect)
    field_order = ["parcel"]

    def __init__(self, *args: Any, target: Shipment) -> None:
        super().__init__(*args, target=target)
        self.choices = [(p.number, f"{p}: {p.tracking_number}") for p in self.parcels()]
        if len(self.choices) > 1:
            self.fields["parcel"].choices = self.choices  # type: ignore[attr-defined]
        else:
            del self.fields["parcel"]

    def parcels(self) -> list[Parcel]:
        return self.target.sent_parcels

    @property
    def summary(self) -> str:
        return "" if "parcel" in self.fields or not self.choices else self.choices[0][1]

    def pinned(self) -> object:
        return self.choices

    def clean(self) -> dict[str, Any]:
        only = self.choices[0][0] if self.choices else None
        return {"parcel": only} | (super().clean() or {})


class DeliveryForm(ParcelForm):
    def parcels(self) -> list[Parcel]:
        return [parcel for parcel in super().parcels() if not parcel.delivered_at]


class CorrectionForm(ParcelForm, TrackingForm):
    pass


class ReleaseForm(ReasonForm):
    def __init__(self, *args: Any, target: Shipment) -> None:
        super().__init__(*args, target=target)
        self.holds = list(holds.standing(target.pk))

    @property
    def details(self) -> list[str]:
        return [str(hold) for hold in self.holds]

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"seen": [hold.pk for hold in self.holds]}


def _described(label: Label) -> str:
    return f"{label}, for {', '.join(f'{n} of {sku}' for sku, n in label.units.items())}"
