from django.urls import path

from orders.api import views

urlpatterns = [
    path("orders/", views.OrderList.as_view(), name="orders"),
    path("orders/summary/", views.Summary.as_view(), name="summary"),
    path("orders/<uuid:id>/", views.OrderDetail.as_view(), name="order"),
    path("orders/<uuid:id>/timeline/", views.Timeline.as_view(), name="timeline"),
    path("orders/<uuid:id>/cancel/", views.Cancel.as_view(), name="cancel"),
    path("quotes/", views.Quotes.as_view(), name="quotes"),
]
