"""One Celery chain for each order, on Shop's own app: connections are reused, results ignored."""

from celery import Task, chain

from benchmarks.peers import steps
from shop.celery import app

RETRIED = {"base": Task, "autoretry_for": (Exception,), "retry_backoff": True, "max_retries": 10}


@app.task(bind=True, **RETRIED)
def perform(task: Task, order: steps.Message, name: str, undo: bool) -> None:
    if refusal := steps.perform(order, name, undo):
        task.request.chain = None
        undos = (perform.si(order, earlier, True) for earlier in steps.undos(name))
        chain(*undos, settle.si(order, refusal))()


@app.task(**RETRIED)
def settle(order: steps.Message, refusal: str) -> None:
    steps.settle(order, refusal)


def start(order: steps.Message) -> None:
    chain(*(perform.si(order, name, False) for name in steps.FORWARD), settle.si(order, ""))()
