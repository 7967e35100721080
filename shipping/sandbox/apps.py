from django.apps import AppConfig


class SandboxCarrierConfig(AppConfig):
    name = "shipping.sandbox"
    label = "sandbox_carrier"
