from django.urls import path

from orders.api import addresses, erasures, feed, invoices, pages, returns, views

urlpatterns = [
    path("orders/", views.OrderList.as_view(), name="orders"),
    path("orders/summary/", views.Summary.as_view(), name="summary"),
    path("orders/<uuid:id>/", views.OrderDetail.as_view(), name="order"),
    path("orders/<uuid:id>/timeline/", views.Timeline.as_view(), name="timeline"),
    path("orders/<uuid:id>/cancel/", views.Cancel.as_view(), name="cancel"),
    path("orders/<uuid:id>/address/", addresses.OrderAddress.as_view(), name="address"),
    path("orders/<uuid:id>/returns/", returns.OrderReturns.as_view(), name="order-returns"),
    path("returns/", returns.ReturnList.as_view(), name="returns"),
    path("returns/<uuid:id>/", returns.ReturnDetail.as_view(), name="return"),
    path("returns/<uuid:id>/approve/", returns.Approve.as_view(), name="approve"),
    path("returns/<uuid:id>/reject/", returns.Reject.as_view(), name="reject"),
    path("orders/<uuid:id>/invoices/", invoices.OrderInvoices.as_view(), name="invoices"),
    path("seller/", invoices.SellerDetail.as_view(), name="seller"),
    path("events/", feed.Events.as_view(), name="events"),
    path("pages/", pages.PageList.as_view(), name="pages"),
    path("pages/<str:slug>/", pages.PageDetail.as_view(), name="page"),
    path("erasures/", erasures.ErasureList.as_view(), name="erasures"),
    path("erasures/<uuid:id>/", erasures.ErasureDetail.as_view(), name="erasure"),
    path("customer-exports/", erasures.CustomerExport.as_view(), name="customer-exports"),
    path("quotes/", views.Quotes.as_view(), name="quotes"),
]
