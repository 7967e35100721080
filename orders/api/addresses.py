from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from orders import delivery
from orders.api.input import AddressSerializer
from orders.api.output import OrderSerializer, show_order
from orders.api.views import VIEW, Orders
from shop.api.access import caller
from shop.db.locks import patient


class OrderAddress(Orders):
    """Where an order is sent. PUT corrects it, and voids its labels.

    409 once a parcel has left, or if the country or the tax would change.
    """

    requires = {"GET": VIEW, "PUT": ("orders.readdress_order",)}
    serializer_class = AddressSerializer

    def get(self, request: Request, id: UUID) -> Response:
        return Response(self.get_object().address)

    @extend_schema(responses=OrderSerializer)
    @patient
    def put(self, request: Request, id: UUID) -> Response:
        order, address = self.get_object(), AddressSerializer().run_validation(request.data)
        delivery.correct_address(order, address, actor=caller(request))
        return Response(show_order(self.get_object()))
