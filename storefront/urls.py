from django.urls import include, path

from storefront.views import branding, cart, catalogue, checkout, invoices, media, orders, pages

app_name = "storefront"

one_order = [
    path("", orders.order, name="order"),
    path("latest/", orders.latest, name="latest"),
    path("onward/", orders.go_onward, name="onward"),
    path("pay/", orders.pay, name="pay"),
    path("cancel/", orders.cancel, name="cancel"),
    path("return/", orders.ask_to_return, name="return"),
]

urlpatterns = [
    path("", catalogue.catalogue, name="catalogue"),
    path("products/<str:sku>/", catalogue.product, name="product"),
    path("groups/<str:handle>/", catalogue.group, name="group"),
    path("categories/<path:category>/", catalogue.catalogue, name="category"),
    path("media/products/<str:name>", media.image),
    path("media/products/<str:size>/<str:name>.webp", media.image),
    path("brand/<slug:accent>.css", branding.colours, name="colours"),
    path("brand/<slug:digest>.png", branding.logo, name="logo"),
    path("cart/", cart.cart, name="cart"),
    path("cart/add/", cart.add, name="add"),
    path("cart/set/", cart.update, name="set"),
    path("checkout/", checkout.checkout, name="checkout"),
    path("invoices/<slug:number>/<slug:secret>/", invoices.invoice, name="invoice"),
    path("pages/<slug:slug>/", pages.page, name="page"),
    path("terms/<int:number>/", pages.terms, name="terms"),
    path("orders/", orders.mine, name="orders"),
    path("orders/<uuid:id>/<slug:secret>/", include(one_order)),
]
