from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.conf import settings


class PeersConfig(AppConfig):
    name = "benchmarks.peers"

    def ready(self) -> None:
        """Hand each stored order to the peer, in place of Shop's engine."""
        from benchmarks.peers import steps
        from orders import checkout, placing
        from saga.chains import engine_of
        from shop.db.connections import release_connections

        place = placing.place

        def place_and_start(*args: Any, **kwargs: Any) -> Any:
            order, new = place(*args, **kwargs)
            release_connections()
            import_module(f"benchmarks.peers.{settings.PEER}").start(steps.message(order))
            return order, new

        placing.place = place_and_start
        engine_of(checkout.CHECKOUT).start = lambda orders, store: store(orders)
