from importlib import import_module

from django.apps import AppConfig


class SagaConfig(AppConfig):
    name = "saga"

    def ready(self) -> None:
        """Registers the engine's tasks, and checks every flow."""
        import_module("saga.chains").engines()
