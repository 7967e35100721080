from functools import partial

from django.apps import AppConfig, apps

from shop import plugins
from shop.db.bulk_fields import require_writable


class SagaConfig(AppConfig):
    name = "saga"

    def ready(self) -> None:
        """Registers the engine's tasks, and checks every flow and the tables that it writes."""
        from saga import barrier, chains, claims, models, outages  # noqa: F401
        from shop import health

        for engine in chains.engines():
            health.flows[engine.flow.name] = partial(claims.oldest_due, engine.flow)
        written = (models.Saga, models.Journal, models.Attention, barrier.Barrier)
        for model in apps.get_models():
            if issubclass(model, written):
                with plugins.blaming(model._meta.app_config.name):
                    require_writable(model)
