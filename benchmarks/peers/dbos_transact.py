"""DBOS Transact, in the web process, with no queue in between: its quickest way to start."""

import os

from dbos import DBOS
from django.conf import settings

from benchmarks.peers import steps

DBOS(
    config={
        "name": "shop",
        "system_database_url": os.environ["SHOP_DATABASE_URL"].replace("postgres:", "postgresql:")
        + "_dbos",
        "executor_id": str(os.getpid()),
        "max_executor_threads": settings.PEER_THREADS,
        "log_level": "ERROR",
    }
)

perform = DBOS.step(retries_allowed=True, max_attempts=10)(steps.perform)
settle = DBOS.step(retries_allowed=True, max_attempts=10)(steps.settle)


@DBOS.workflow()
def checkout(order: steps.Message) -> None:
    steps.checkout(order, perform, settle)


def start(order: steps.Message) -> None:
    DBOS.start_workflow(checkout, order)


DBOS.launch()
