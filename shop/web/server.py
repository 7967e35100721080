"""The web server: Granian's supervisor, and worker processes that end when it does."""

import multiprocessing
import os
import pkgutil
import socket
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

from django.core.checks import run_checks
from django.core.management import CommandError
from django.db import connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from shop.background.worker import FIT_TO_TRADE, GRACE_SECONDS
from shop.cli import collect_garbage_less_often, share_one_heap

HEADER_SECONDS = 20  # also how long an idle connection is kept


class Supervisor(Granian):  # type: ignore[misc,valid-type]
    def signal_handler_interrupt(self, *args: Any, **kwargs: Any) -> None:
        """A second signal, as when `make` passes one on, would deadlock inside the first."""
        if not self.interrupt_signal:
            super().signal_handler_interrupt(*args, **kwargs)


def served_url(host: str, port: int) -> str:
    host = "127.0.0.1" if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def require_free(host: str, port: int) -> None:
    """Granian would share a busy port with its owner, and each would get half the requests."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}: {error}") from None


def require_fit_to_trade(databases: list[str]) -> None:
    if errors := run_checks(
        tags=[FIT_TO_TRADE], include_deployment_checks=True, databases=databases
    ):
        raise CommandError("\n".join(error.msg for error in errors))


def serve(*, host: str, port: int, workers: int, greeting: str) -> None:
    """Prints the greeting once requests are being answered."""
    os.environ["SHOP_SERVED_URL"] = served_url(host, port)
    for connection in connections.all(initialized_only=True):  # the supervisor needs none
        connection.close()
        if connection.vendor == "postgresql":
            connection.close_pool()  # type: ignore[attr-defined]
    threading.Thread(target=_greet, args=(host, port, greeting), daemon=True).start()
    Supervisor(
        "shop.rsgi:application",
        address=host,
        port=port,
        interface=Interfaces.RSGI,
        workers=workers,
        http=HTTPModes.http1,  # Granian gives HTTP/2 no deadlines, and proxies do not need it
        http1_settings=HTTP1Settings(header_read_timeout=HEADER_SECONDS * 1000),
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=GRACE_SECONDS + 15,
        log_level=LogLevels.error,
    ).serve(target_loader=_load)


def _greet(host: str, port: int, greeting: str) -> None:
    for _ in range(600):
        try:
            with closing(HTTPConnection(host, port, timeout=60)) as probe:
                probe.request("GET", "/health/live/")
                probe.getresponse()
        except OSError:
            time.sleep(0.1)
        else:
            print(greeting, flush=True)
            return


def _load(target: str) -> Any:
    """Runs in each worker process."""
    share_one_heap()
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    application = pkgutil.resolve_name(target)
    collect_garbage_less_often()
    return application


def _end_with_supervisor() -> None:
    """After a `kill -9`, an orphan would keep the port from the supervisor's replacement."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)
