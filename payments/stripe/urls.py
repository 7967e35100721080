from django.urls import path

from payments.stripe import webhook

urlpatterns = [path("stripe/webhook/", webhook.receive, name="stripe-webhook")]
