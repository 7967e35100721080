from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from orders.models import Page
from shop.api.access import PUBLIC
from shop.api.views import Upsert


class PageSerializer(serializers.ModelSerializer[Page]):
    html = serializers.CharField(source="text.html", read_only=True, help_text="Safe to show.")
    terms_version = serializers.IntegerField(
        source="version_id", read_only=True, allow_null=True, help_text="Send it with an order."
    )

    class Meta:
        model = Page
        fields = [
            *("slug", "title", "kind", "body", "format", "published", "position"),
            *("html", "terms_version"),
        ]
        read_only_fields = ["slug"]


class Pages(generics.GenericAPIView[Any]):
    serializer_class = PageSerializer

    def get_queryset(self) -> QuerySet[Page]:
        """Drafts are for those who may view pages."""
        user = getattr(self.request, "user", None)
        if user and user.is_staff and user.has_perms(("orders.view_page",)):
            return Page.objects.all()
        return Page.objects.filter(published=True)


class PageList(Pages, generics.ListAPIView[Page]):
    """The pages that staff have written, by slug."""

    requires = {"GET": PUBLIC}
    ordering = "slug"


class PageDetail(Pages, Upsert):
    """A page. PUT creates or updates it; optional fields left out keep their value."""

    requires = {"GET": PUBLIC, "PUT": ("orders.add_page", "orders.change_page", "orders.view_page")}
    lookup_field = "slug"
    example = {"title": "Terms of sale", "kind": "terms", "body": "We deliver within a week."}
