"""Labels through EasyPost's SDK. It has no idempotency keys, but sells one label a shipment."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from math import ceil
from typing import Any

from django.conf import settings
from django.utils.functional import cached_property

from shipping.carriers import CarrierError, CarrierRefusal, Consignment, Postage, Quote
from shipping.easypost import params
from shop.network import deadline, http

# Statuses with which it refuses a request outright, and codes that leave a purchase in doubt.
REFUSALS = {400, 401, 402, 403, 404, 422}
IN_DOUBT = {
    "SHIPMENT.POSTAGE.EXISTS",
    "SHIPMENT.POSTAGE.NO_RESPONSE",
    "SHIPMENT.POSTAGE.TIMED_OUT",
    "SHIPMENT.PURCHASE.IN_PROGRESS",
}
VOIDED = {"submitted", "refunded", "not_applicable"}  # the last is from carriers that bill on scan


class EasyPostCarrier:
    def objection(self, address: Mapping[str, str]) -> str:
        return ""  # checkout never waits for a carrier

    def open(self, consignment: Consignment) -> Quote:
        shipment = self._call(lambda api: api.create(**params.shipment(consignment)))
        rate = _cheapest(shipment, params.service_for(consignment.method))
        return Quote(
            reference=shipment["id"],
            rate=rate["id"],
            service=f"{rate['carrier']} {rate['service']}",
            price=f"{rate['rate']} {rate.get('currency') or ''}".strip(),
        )

    def buy(self, reference: str, rate: str) -> Postage:
        try:
            shipment = self._call(lambda api: api.buy(reference, rate={"id": rate}))
        except CarrierRefusal:  # it may have a way of saying "bought already" that we do not know
            if postage := self.read(reference):
                return postage
            raise
        if not (postage := _postage(shipment)):
            raise CarrierError("EasyPost's answer has no label yet.")
        return postage

    def read(self, reference: str) -> Postage | None:
        try:
            return _postage(self._call(lambda api: api.retrieve(reference)))
        except CarrierRefusal as refusal:  # such as a revoked key: it says nothing of the label
            raise CarrierError(refusal) from None

    def void(self, reference: str) -> None:
        shipment = self._call(lambda api: api.refund(reference))
        if (status := shipment.get("refund_status")) not in VOIDED:
            raise CarrierRefusal(f"EasyPost gives the refund's status as {status}.")

    @cached_property
    def _client(self) -> Any:
        from easypost.easypost_client import EasyPostClient

        base = settings.SHOP_EASYPOST_API_BASE.removesuffix("/v2")
        client = EasyPostClient(
            settings.SHOP_EASYPOST_API_KEY,
            timeout=ceil(settings.SHOP_CARRIER_TIMEOUT_SECONDS),
            **({"api_base": f"{base}/v2"} if base else {}),
        )
        # It takes no session, and its own has retries and no deadline over a whole exchange.
        client._requests_session = http.session(connections=settings.SHOP_GATEWAY_CONCURRENCY)
        return client

    def _call(self, call: Callable[[Any], Any]) -> dict[str, Any]:
        from easypost.errors.general.easypost_error import EasyPostError

        try:
            with deadline.within(settings.SHOP_CARRIER_TIMEOUT_SECONDS):
                return dict(call(self._client.shipment).to_dict())
        except EasyPostError as error:
            status, code = getattr(error, "http_status", None), getattr(error, "code", None)
            if status in REFUSALS and code not in IN_DOUBT:
                raise CarrierRefusal(_words(error)) from None
            raise CarrierError(_words(error)) from None


def _postage(shipment: Mapping[str, Any]) -> Postage | None:
    """Its `status` can still be "unknown" after a purchase, so only the label tells."""
    if not (label := shipment.get("postage_label")):
        return None
    return Postage(
        tracking_number=shipment["tracking_code"],
        url=label["label_url"],
        voided=shipment.get("refund_status") in VOIDED,
    )


def _cheapest(shipment: Mapping[str, Any], service: str) -> Mapping[str, Any]:
    """Never another service than the configured one, which the buyer may have paid for."""
    if not (rates := shipment.get("rates")):
        said = " ".join(str(each.get("message")) for each in shipment.get("messages") or ())
        raise CarrierRefusal(f"EasyPost has no rate for this parcel. {said}".strip())
    names = [f"{rate['carrier']}:{rate['service']}" for rate in rates]
    fitting = [
        rate
        for rate, name in zip(rates, names, strict=True)
        if service.lower() in ("", name.lower(), *name.lower().split(":"))
    ]
    if not fitting:
        raise CarrierRefusal(f"EasyPost has no rate for {service}. It offers {', '.join(names)}.")
    return dict(min(fitting, key=lambda rate: Decimal(rate["rate"])))


def _words(error: Any) -> str:
    faults = [
        f"{each.get('field', '')} {each.get('message', '')}" if isinstance(each, dict) else each
        for each in getattr(error, "errors", None) or ()
    ]
    text = " ".join(map(str, ["EasyPost:", error.message, *faults]))
    return " ".join("".join(c if c.isprintable() else " " for c in text[:500]).split())
