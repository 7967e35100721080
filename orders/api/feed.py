from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from orders import feed
from orders.models import OutboxEvent
from shop.api.pagination import Pages
from shop.errors import Invalid
from shop.webhooks.messages import cloud_event
from shop.webhooks.shapes import ORDER_EVENT

PARAMETERS = [
    OpenApiParameter("after", description="The last reply's `cursor`. Else from the oldest event."),
    OpenApiParameter("limit", int, description=f"At most {Pages.max_page_size}."),
]


@extend_schema_field(ORDER_EVENT)
class EventField(serializers.Field[Any, Any, Any, Any]):
    def to_representation(self, value: OutboxEvent) -> dict[str, Any]:
        return cloud_event(value.event)


class EventPageSerializer(serializers.Serializer[Any]):
    results = serializers.ListField(child=EventField(), source="events")
    cursor = serializers.CharField(help_text="Store it, and send it as `after`.")


class Events(APIView):
    """The `order.*` events of the last 30 days, as CloudEvents.

    Following `cursor` gives each event once. A page with no results means that you are up to date.
    A cursor whose next events are no longer kept gives 410.
    """

    requires = {"GET": ("orders.view_order",)}

    @extend_schema(parameters=PARAMETERS, responses=EventPageSerializer)
    def get(self, request: Request) -> Response:
        if request.query_params.get("after") == "":
            raise Invalid("Give a cursor, or leave this out.", field="after")
        limit = Pages().get_page_size(request) or Pages.page_size
        page = feed.read(request.query_params.get("after", ""), limit=limit)
        return Response(EventPageSerializer(page).data)
