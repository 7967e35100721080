from django.urls import path

from payments.sandbox.page import hosted_page

urlpatterns = [path("<slug:reference>/", hosted_page, name="sandbox-page")]
