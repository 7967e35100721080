from collections.abc import Mapping

from django.conf import settings
from django.urls import reverse

from shipping.carriers import CarrierError, CarrierRefusal, Consignment, Postage, Quote
from shipping.sandbox.models import SandboxLabel
from shop import switches
from shop.network import pretend

State = SandboxLabel.State

MOST_GRAMS = 70_000


class SandboxCarrier:
    def objection(self, address: Mapping[str, str]) -> str:
        if switches.is_down("carrier"):
            raise ConnectionError("The sandbox carrier is switched off.")
        refused = address["line1"] == "REFUSE"
        return "The carrier does not deliver to this address." if refused else ""

    def open(self, consignment: Consignment) -> Quote:
        with pretend.network("carrier", raises=CarrierError):
            if consignment.grams > MOST_GRAMS:
                raise CarrierRefusal(f"A parcel may weigh at most {MOST_GRAMS // 1000} kg.")
            row = SandboxLabel.objects.create(
                label_id=consignment.label_id, grams=consignment.grams
            )
        price = f"{5 + row.grams // 1000} {settings.SHOP_CURRENCY}"
        return Quote(reference=str(row.reference), service="Sandbox Ground", price=price)

    def buy(self, reference: str, rate: str) -> Postage:
        with pretend.network("carrier", raises=CarrierError):
            SandboxLabel.objects.filter(pk=reference, state=State.QUOTED).update(state=State.BOUGHT)
            return _postage(SandboxLabel.objects.get(pk=reference))

    def read(self, reference: str) -> Postage | None:
        with pretend.network("carrier", raises=CarrierError):
            row = SandboxLabel.objects.get(pk=reference)
        return None if row.state == State.QUOTED else _postage(row)

    def void(self, reference: str) -> None:
        with pretend.network("carrier", raises=CarrierError):
            SandboxLabel.objects.filter(pk=reference, state=State.BOUGHT).update(state=State.VOIDED)


def _postage(row: SandboxLabel) -> Postage:
    url = reverse("sandbox-label", args=[row.reference])
    return Postage(tracking_number=row.tracking_number, url=url, voided=row.state == State.VOIDED)
