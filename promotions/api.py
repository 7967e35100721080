from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from promotions import editing, points
from promotions.models import DISCOUNTS, Account, Coupon, canonical
from shop.api.access import caller
from shop.api.fields import IDEMPOTENCY_KEY, DayOrTimeField, MoneyField, idempotency_key
from shop.api.views import Upsert, url_key
from shop.db.locks import patient
from shop.errors import Conflict
from shop.values import times
from shop.values.money import MAX_AMOUNT


class CouponSerializer(serializers.ModelSerializer[Coupon]):
    amount_off = MoneyField(required=False, allow_null=True)
    minimum_order = MoneyField(required=False)
    valid_from = DayOrTimeField(times.start_of, required=False, allow_null=True)
    valid_until = DayOrTimeField(
        times.end_of,
        required=False,
        allow_null=True,
        help_text="A date alone means the end of that day, in the shop's zone.",
    )

    class Meta:
        model = Coupon
        exclude = ["id"]
        read_only_fields = ["code"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Giving one kind of discount replaces the other."""
        coupon = self.instance or Coupon()
        if any(attrs.get(kind) is not None for kind in DISCOUNTS):
            attrs = dict.fromkeys(DISCOUNTS) | attrs
        faults, after = editing.faults(coupon, attrs), vars(coupon) | attrs
        discounts = sum(after[kind] is not None for kind in DISCOUNTS)
        if discounts > 1 or not (discounts or after["free_shipping"]):
            faults["percent_off"] = "Give either percent_off or amount_off, or only free_shipping."
        if faults:
            raise serializers.ValidationError(faults)
        if attrs.get("max_uses") is not None and attrs["max_uses"] < (uses := coupon.uses):
            raise Conflict(f"The coupon has been used {uses} times already.", field="max_uses")
        return attrs


class CouponList(generics.ListAPIView[Coupon]):
    """Every coupon, by code."""

    requires = {"GET": ("promotions.view_coupon",)}
    queryset = Coupon.objects.all()
    serializer_class = CouponSerializer
    ordering = "code"


class CouponDetail(Upsert):
    """A coupon. PUT creates or updates it; optional fields left out keep their value."""

    requires = CouponList.requires | {"PUT": ("promotions.add_coupon", "promotions.change_coupon")}
    queryset = Coupon.objects.all()
    serializer_class = CouponSerializer
    lookup_field = "code"
    example = {"percent_off": "10", "max_uses": 100}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.kwargs["code"] = canonical(kwargs["code"])
        super().initial(request, *args, **kwargs)


class AccountSerializer(serializers.Serializer[Account]):
    customer = serializers.CharField()
    balance = serializers.IntegerField()


class PointsAdjustmentSerializer(serializers.Serializer[Any]):
    change = serializers.IntegerField(min_value=-MAX_AMOUNT, max_value=MAX_AMOUNT)
    reason = serializers.CharField(max_length=500)


class Points(generics.GenericAPIView[Account]):
    """A customer's loyalty points."""

    requires = {"GET": ("promotions.view_account",)}
    serializer_class = AccountSerializer

    def get(self, request: Request, customer: str) -> Response:
        account = Account.objects.filter(customer=customer).first() or Account(customer=customer)
        return Response(AccountSerializer(account).data)


class PointsAdjustments(generics.GenericAPIView[Account]):
    """Grants or removes points, with a reason. Answers with the balance."""

    requires = {"POST": ("promotions.adjust_account",)}
    serializer_class = PointsAdjustmentSerializer

    @extend_schema(
        parameters=[IDEMPOTENCY_KEY], responses={200: AccountSerializer, 201: AccountSerializer}
    )
    @patient
    def post(self, request: Request, customer: str) -> Response:
        new = points.adjust(
            url_key(Account, "customer", customer),
            **PointsAdjustmentSerializer().run_validation(request.data),
            actor=caller(request),
            key=idempotency_key(request) or "",
        )
        account = Account.objects.get(customer=customer)
        return Response(AccountSerializer(account).data, 201 if new else 200)


urlpatterns = [
    path("coupons/", CouponList.as_view(), name="coupons"),
    path("coupons/<str:code>/", CouponDetail.as_view(), name="coupon"),
    path("points/<str:customer>/", Points.as_view(), name="points"),
    path("points/<str:customer>/adjustments/", PointsAdjustments.as_view(), name="adjust-points"),
]
