from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from shop.api.access import KeyHolder, caller
from shop.api.fields import IDEMPOTENCY_KEY, TimeField, idempotency_key
from shop.events.types import TYPES
from shop.models import ApiKey, WebhookEndpoint
from shop.webhooks import endpoints


class WebhookSerializer(serializers.ModelSerializer[WebhookEndpoint]):
    types = serializers.ListField(
        child=serializers.ChoiceField(TYPES),
        max_length=100,
        required=False,
        help_text="The event types to send. Empty for every type.",
    )
    created_at = TimeField(read_only=True)

    class Meta:
        model = WebhookEndpoint
        fields = ["id", "url", "description", "types", "enabled", "created_at"]
        read_only_fields = ["enabled"]


class NewWebhookSerializer(WebhookSerializer):
    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class Webhooks(generics.GenericAPIView[WebhookEndpoint]):
    requires = {
        "GET": ("shop.view_webhookendpoint",),
        "POST": ("shop.add_webhookendpoint",),
        "DELETE": ("shop.delete_webhookendpoint",),
    }
    queryset = WebhookEndpoint.objects.all()

    def check_permissions(self, request: Request) -> None:
        """Every key may view everything else, but an endpoint's URL can be a credential."""
        super().check_permissions(request)
        user: object = request.user
        if isinstance(user, KeyHolder) and user.scope != ApiKey.Scope.MANAGE:
            self.permission_denied(request, "Webhooks need a key with the scope `manage`.")

    def get_serializer_class(self) -> type[WebhookSerializer]:
        return NewWebhookSerializer if self.request.method == "POST" else WebhookSerializer


class WebhookList(Webhooks, generics.ListAPIView[WebhookEndpoint]):
    """The endpoints that events are posted to, oldest first."""

    ordering = "id"

    @extend_schema(
        parameters=[IDEMPOTENCY_KEY],
        responses={201: NewWebhookSerializer, 200: NewWebhookSerializer},
    )
    def post(self, request: Request) -> Response:
        """Adds an endpoint. Only this reply, and a retry's, shows its `secret`."""
        fields = NewWebhookSerializer().run_validation(request.data)
        key = idempotency_key(request) or ""
        endpoint, new = endpoints.add(**fields, actor=caller(request), key=key)
        return Response(NewWebhookSerializer(endpoint).data, 201 if new else 200)


class WebhookDetail(Webhooks, generics.RetrieveDestroyAPIView[WebhookEndpoint]):
    """An endpoint. Deleting it drops whatever has not yet been delivered to it."""

    lookup_field = "id"

    def perform_destroy(self, instance: WebhookEndpoint) -> None:
        endpoints.delete(instance, actor=caller(self.request))


urlpatterns = [
    path("webhooks/", WebhookList.as_view(), name="webhooks"),
    path("webhooks/<uuid:id>/", WebhookDetail.as_view(), name="webhook"),
]
