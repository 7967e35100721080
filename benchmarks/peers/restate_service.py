"""Restate, with every step a durable `run`. Running this module serves the handler."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import django
import orjson
import restate
from django.apps import apps
from django.conf import settings

if not apps.ready:
    django.setup()

from benchmarks.peers import steps

service, kept = restate.Service("Checkout"), threading.local()


@service.handler()
async def run(context: restate.Context, order: dict) -> None:
    async def perform(name: str, *, undo: bool) -> str:
        label = f"{'undo' if undo else 'do'} {name}"
        return await context.run_typed(label, steps.perform, message=order, name=name, undo=undo)

    for name in steps.FORWARD:
        if refusal := await perform(name, undo=False):
            for earlier in steps.undos(name):
                await perform(earlier, undo=True)
            break
    await context.run_typed("settle", steps.settle, message=order, refusal=refusal)


def start(order: steps.Message) -> None:
    if not hasattr(kept, "ingress"):
        kept.ingress = HTTPConnection(os.environ["RESTATE_ADDRESS"])
    headers = {"Content-Type": "application/json"}
    kept.ingress.request("POST", "/Checkout/run/send", orjson.dumps(order), headers)
    reply = kept.ingress.getresponse()
    body = reply.read()
    assert reply.status == 202, body


async def serve() -> None:
    from hypercorn import Config
    from hypercorn.asyncio import serve

    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(settings.PEER_THREADS))
    config = Config.from_mapping(
        bind=[f"127.0.0.1:{os.environ['PEER_PORT']}"],
        h2_max_concurrent_streams=2000,
        keep_alive_max_requests=10**9,
        workers=2,  # only so that several of these processes may share the port
    )
    await serve(restate.app([service]), config)


if __name__ == "__main__":
    asyncio.run(serve())
