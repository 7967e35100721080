"""Where EasyPost posts its events. It signs no time, so each must be harmless to replay."""

import logging
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from shipping.tracking import Scan, report_scan

logger = logging.getLogger(__name__)

SIGNATURE = "X-Hmac-Signature"
SCANS = {
    "in_transit": Scan.ON_ITS_WAY,
    "out_for_delivery": Scan.ON_ITS_WAY,
    "available_for_pickup": Scan.ON_ITS_WAY,
    "delivered": Scan.DELIVERED,
    "return_to_sender": Scan.UNDELIVERABLE,
    "failure": Scan.UNDELIVERABLE,
}


@csrf_exempt
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    if not (secret := settings.SHOP_EASYPOST_WEBHOOK_SECRET):
        raise Http404
    from easypost.errors.general.signature_verification_error import SignatureVerificationError
    from easypost.util import validate_webhook

    signature = request.headers.get(SIGNATURE, "")
    try:
        event = validate_webhook(request.body, {SIGNATURE: signature * signature.isascii()}, secret)
        tracking_number, scan = _scan(event)
    except SignatureVerificationError:
        return _refuse("The signature does not match SHOP_EASYPOST_WEBHOOK_SECRET.")
    except ValueError, LookupError, TypeError, AttributeError:
        return _refuse("The body is not an event.")
    if scan:
        report_scan("easypost", tracking_number, scan)
    return HttpResponse(status=204)


def _scan(event: dict[str, Any]) -> tuple[str, Scan | None]:
    if not event["description"].startswith("tracker."):
        return "", None
    tracker = event["result"]
    return tracker["tracking_code"].strip(), SCANS.get(tracker["status"])


def _refuse(why: str) -> HttpResponse:
    logger.warning("An EasyPost webhook was refused: %s", why)
    return HttpResponse(why, status=400, content_type="text/plain")
