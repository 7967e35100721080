from django.urls import path

from shipping.easypost import webhook
from shipping.sandbox import page

urlpatterns = [
    path("easypost/webhook/", webhook.receive, name="easypost-webhook"),
    path("sandbox/<uuid:reference>/", page.image, name="sandbox-label"),
]
