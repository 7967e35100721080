"""Faults that tests put between the product and its providers or databases."""

from collections import Counter
from contextlib import ExitStack, contextmanager

from django.db import OperationalError, connections

from payments.gateway import GatewayError


class Killed(BaseException):
    """The process dies here: no `except Exception` in the product gets to run."""


class FaultyGateway:
    """Wraps a gateway. A hook runs once, as if the worker were frozen at that point."""

    def __init__(self, real):
        self.real, self.down = real, False
        self.calls = Counter()
        self.before, self.after = {}, {}

    def __getattr__(self, name):
        def call(*args, **kwargs):
            self.calls[name] += 1
            if self.down:
                raise GatewayError("The gateway is down.")
            self.before.pop(name, lambda: None)()
            reply = getattr(self.real, name)(*args, **kwargs)
            self.after.pop(name, lambda: None)()
            return reply

        return call


def die():
    raise Killed


@contextmanager
def databases_down(*aliases):
    """For this thread, every statement on these aliases fails as it does in an outage."""

    def refuse(execute, sql, params, many, context):
        raise OperationalError(f"The {context['connection'].alias} database is down.")

    with ExitStack() as stack:
        for alias in aliases:
            stack.enter_context(connections[alias].execute_wrapper(refuse))
        yield


@contextmanager
def statements():
    """Collects (alias, sql) for what this thread runs, BEGIN and COMMIT aside."""
    seen = []

    def note(execute, sql, params, many, context):
        if not sql.startswith(("BEGIN", "COMMIT")):
            seen.append((context["connection"].alias, sql))
        return execute(sql, params, many, context)

    with ExitStack() as stack:
        for alias in connections:
            stack.enter_context(connections[alias].execute_wrapper(note))
        yield seen
