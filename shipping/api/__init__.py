from django.urls import path

from shipping.api import views

urlpatterns = [
    path("shipments/", views.ShipmentList.as_view(), name="shipments"),
    path("shipments/<uuid:order_id>/", views.ShipmentDetail.as_view(), name="shipment"),
    path("shipments/<uuid:order_id>/dispatch/", views.Dispatch.as_view(), name="dispatch"),
    path("shipments/<uuid:order_id>/deliver/", views.Deliver.as_view(), name="deliver"),
    path(
        "shipments/<uuid:order_id>/parcels/<int:number>/",
        views.ParcelDetail.as_view(),
        name="parcel",
    ),
    path("shipments/<uuid:order_id>/labels/", views.Labels.as_view(), name="labels"),
    path("shipments/<uuid:order_id>/labels/<uuid:id>/", views.LabelDetail.as_view(), name="label"),
    path("shipments/<uuid:order_id>/labels/<uuid:id>/void/", views.Void.as_view(), name="void"),
]
