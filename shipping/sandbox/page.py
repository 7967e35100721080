from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from shipping.models import Label
from shipping.sandbox.models import SandboxLabel
from shop.values import addresses


@require_safe
@never_cache
def image(request: HttpRequest, reference: UUID) -> HttpResponse:
    """Drawn from our own row, so that the sandbox keeps nobody's address."""
    sold = SandboxLabel.objects.exclude(state=SandboxLabel.State.QUOTED)
    row = get_object_or_404(sold, pk=reference)
    label = get_object_or_404(Label, pk=row.label_id)
    valid = label.status in (Label.Status.READY, Label.Status.USED)
    context = {"row": row, "lines": addresses.lines(label.shipment.address) if valid else ["VOID"]}
    return render(request, "shipping/sandbox_label.svg", context, content_type="image/svg+xml")
