from django.urls import path
from rest_framework import generics, serializers

from payments.models import Payment
from shop.api.fields import MoneyField


class PaymentSerializer(serializers.ModelSerializer[Payment]):
    status = serializers.ChoiceField(Payment.Status.choices)
    amount = MoneyField()
    refunded = MoneyField()
    charged_back = MoneyField(source="withdrawn", help_text="In disputes that are open or lost.")
    owed = MoneyField(source="balance.owed", help_text="What the buyer is still to get back.")
    overpaid = MoneyField(source="balance.overpaid")

    class Meta:
        model = Payment
        fields = [
            "order_id",
            "status",
            "amount",
            "refunded",
            "charged_back",
            "owed",
            "overpaid",
            "currency",
            "gateway",
            "reference",
        ]


class PaymentDetail(generics.RetrieveAPIView[Payment]):
    """An order's payment. 404 if the order never reached that step."""

    requires = {"GET": ("payments.view_payment",)}
    queryset = Payment.objects.exclude(gateway="")  # those are only tombstones
    serializer_class = PaymentSerializer
    lookup_field = "order_id"


urlpatterns = [path("payments/<uuid:order_id>/", PaymentDetail.as_view(), name="payment")]
