import re
from typing import Any
from uuid import UUID

from django.db.models import Count, prefetch_related_objects
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from orders import cancelling, placing, quoting, waiting
from orders.api.filters import OrderFilter
from orders.api.input import (
    EXAMPLE,
    EstimateSerializer,
    PurchaseSerializer,
    read_estimate,
    read_purchase,
)
from orders.api.output import JournalEntrySerializer, OrderSerializer, QuoteSerializer, show_order
from orders.models import Order, Status
from shop.api.access import caller
from shop.api.fields import IDEMPOTENCY_KEY, idempotency_key
from shop.db.locks import patient

VIEW = ("orders.view_order",)
WAIT = re.compile(r'(?:^|[,;])\s*wait\s*=\s*"?0*([0-9]{1,9})', re.IGNORECASE)
PREFER = OpenApiParameter(
    "Prefer",
    location=OpenApiParameter.HEADER,
    description="`wait=N` holds the reply, up to 10 s, until the order settles or needs the buyer.",
)
EXAMPLES = [OpenApiExample("A laptop", EXAMPLE, request_only=True)]


class Orders(generics.GenericAPIView[Order]):
    requires = {"GET": VIEW}
    queryset = Order.objects.all()
    serializer_class: type[serializers.BaseSerializer[Any]] = OrderSerializer
    lookup_field = "id"


class OrderList(Orders, generics.ListAPIView[Order]):
    """Orders, newest first.

    POST stores an order and starts its checkout. Lack of stock or a declined card is not an error
    of the request: the order ends `cancelled`, with a `reason`.
    """

    requires = {"GET": VIEW, "POST": ("orders.add_order",)}
    filterset_class = OrderFilter
    example = EXAMPLE

    @property
    def ordering(self) -> tuple[str, ...]:
        """A span of time is read in its index's order, or every newer order would be looked at."""
        by_time = self.request.query_params.keys() & {"created_after", "created_before"}
        return ("-created_at", "-number") if by_time else ("-number",)

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        prefetch_related_objects([order for order in page or () if order.return_count], "returns")
        return page

    @extend_schema(
        request=PurchaseSerializer,
        responses={201: OrderSerializer, 200: OrderSerializer},
        parameters=[IDEMPOTENCY_KEY, PREFER],
        examples=EXAMPLES,
    )
    def post(self, request: Request) -> Response:
        key = idempotency_key(request) or ""
        purchase = _permitted(read_purchase(request.data), request)
        order, new = placing.place(purchase, caller=caller(request), key=key)
        if wait := WAIT.search(request.META.get("HTTP_PREFER", "")):
            order = waiting.wait_for(order, int(wait[1]))
        headers = {"Location": f"{request.path}{order.id}/"}
        return Response(show_order(order), 201 if new else 200, headers=headers)


class OrderDetail(Orders, generics.RetrieveAPIView[Order]):
    """One order."""


class Timeline(Orders):
    """Every attempt, decision and request in an order's life, oldest first."""

    pagination_class = None
    filter_backends = ()

    @extend_schema(responses=JournalEntrySerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        return Response(JournalEntrySerializer(self.get_object().timeline, many=True).data)


class Summary(Orders):
    """How many orders have each status."""

    @extend_schema(
        operation_id="orders_summary",
        responses={200: {"type": "object", "additionalProperties": {"type": "integer"}}},
    )
    def get(self, request: Request) -> Response:
        counts = dict(Order.objects.values_list("status").annotate(count=Count("*")))
        return Response(dict.fromkeys(Status.values, 0) | counts)


class Cancel(Orders):
    """Asks for the order to be cancelled and undone. Safe to repeat; 409 once it is dispatched."""

    requires = {"POST": ("orders.cancel_order",)}
    serializer_class = serializers.Serializer

    @extend_schema(request=None, responses={202: OrderSerializer})
    @patient
    def post(self, request: Request, id: UUID) -> Response:
        cancelling.cancel(self.get_object(), actor=caller(request))
        return Response(show_order(self.get_object()), 202)


class Quotes(generics.GenericAPIView[Order]):
    """What an order with this body would cost. Needs only `items`. Holds and stores nothing."""

    requires = {"POST": ("orders.add_order",)}
    serializer_class = EstimateSerializer
    example = EXAMPLE

    @extend_schema(responses=QuoteSerializer, examples=EXAMPLES)
    def post(self, request: Request) -> Response:
        purchase = _permitted(read_estimate(request.data), request)
        return Response(QuoteSerializer(quoting.quote(purchase.basket)).data)


def _permitted(purchase: placing.Purchase, request: Request) -> placing.Purchase:
    """Naming a price is for those who may change the catalog's."""
    for index, item in enumerate(purchase.items):
        if item.unit_price is not None and not request.user.has_perms(("catalog.change_product",)):
            raise PermissionDenied(f"items.{index}.unit_price needs a key with the scope `manage`.")
    return purchase
