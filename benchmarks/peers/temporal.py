"""Temporal, with every step a local activity. Running this module starts a worker."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import django
from django.apps import apps
from django.conf import settings
from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

if not apps.ready:
    django.setup()

from benchmarks.peers import steps

perform, settle = activity.defn(steps.perform), activity.defn(steps.settle)

loop = asyncio.new_event_loop()
threading.Thread(target=loop.run_forever, daemon=True).start()
connecting = Client.connect(os.environ["TEMPORAL_ADDRESS"])
client = asyncio.run_coroutine_threadsafe(connecting, loop).result()


@workflow.defn
class Checkout:
    @workflow.run
    async def run(self, order: steps.Message) -> None:
        for name in steps.FORWARD:
            if refusal := await self.local(perform, order, name, False):
                for earlier in steps.undos(name):
                    await self.local(perform, order, earlier, True)
                break
        await self.local(settle, order, refusal)

    async def local(self, function: object, *args: object) -> str:
        limit = timedelta(seconds=30)
        return await workflow.execute_local_activity(
            function, args=args, start_to_close_timeout=limit
        )


def start(order: steps.Message) -> None:
    starting = client.start_workflow("Checkout", order, id=order["id"], task_queue="checkout")
    asyncio.run_coroutine_threadsafe(starting, loop).result()


async def work() -> None:
    await Worker(
        client,
        task_queue="checkout",
        workflows=[Checkout],
        activities=[perform, settle],
        activity_executor=ThreadPoolExecutor(settings.PEER_THREADS),
        max_concurrent_activities=settings.PEER_THREADS,
        max_concurrent_local_activities=settings.PEER_THREADS,
        max_concurrent_workflow_tasks=2 * settings.PEER_THREADS,
        workflow_runner=UnsandboxedWorkflowRunner(),
        no_remote_activities=True,
    ).run()


if __name__ == "__main__":
    asyncio.run_coroutine_threadsafe(work(), loop).result()
