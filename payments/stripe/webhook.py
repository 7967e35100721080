"""Where Stripe posts its events."""

import logging

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from payments.stripe import events

logger = logging.getLogger(__name__)


@csrf_exempt
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    if not settings.SHOP_STRIPE_WEBHOOK_SECRET:
        raise Http404
    import stripe

    try:
        event = stripe.Webhook.construct_event(
            request.body,
            request.headers.get("Stripe-Signature"),
            settings.SHOP_STRIPE_WEBHOOK_SECRET,
        )
        events.take(event.to_dict())
    except stripe.SignatureVerificationError:  # its message can quote part of the secret
        return _refuse("The signature is too old, or does not match SHOP_STRIPE_WEBHOOK_SECRET.")
    except ValueError, LookupError, TypeError, AttributeError:
        return _refuse("The body is not a snapshot event.")
    return HttpResponse(status=204)


def _refuse(why: str) -> HttpResponse:
    logger.warning("A Stripe webhook was refused: %s", why)
    return HttpResponse(why, status=400, content_type="text/plain")
