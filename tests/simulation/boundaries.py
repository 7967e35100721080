"""Tells the faults whenever a job reaches a statement, a commit or a provider call."""

from dataclasses import replace
from unittest import mock

from django.db import connections

from payments.gateway import RefundState, State
from payments.sandbox.gateway import SandboxGateway
from tests.simulation.warehouse import Carrier

PROVIDER = "sandbox"  # its database is on the far side of the network, where we never crash


def install(scheduler):
    for alias in connections:
        if alias != PROVIDER:
            _watch(scheduler, connections[alias])
    provider = Provider(scheduler)
    scheduler.patch(mock.patch("payments.gateway.named", {"sandbox": provider}.get))
    scheduler.carrier = Carrier(scheduler)
    scheduler.patch(mock.patch("shipping.carriers.named", {"sandbox": scheduler.carrier}.get))
    scheduler.patch(mock.patch("shop.switches.is_down", scheduler.faults.is_down))


def holding_locks():
    return any(connection.in_atomic_block for connection in connections.all(initialized_only=True))


def _watch(scheduler, connection):
    faults, alias, real_commit = scheduler.faults, connection.alias, connection.commit

    def statement(execute, sql, params, many, context):
        if scheduler.in_job:
            faults.before_statement(alias)
        return execute(sql, params, many, context)

    def commit():
        if not scheduler.in_job:
            return real_commit()
        try:
            faults.before_commit(alias)
            real_commit()
            faults.after_commit(alias)
        except BaseException:
            connection.rollback()  # as the server would; it also forgets the on-commit hooks
            raise

    def keep():
        """Jobs share one thread's connection, so none may hand it back while another is paused."""

    scheduler.patch(connection.execute_wrapper(statement))
    scheduler.patch(mock.patch.object(connection, "commit", commit))
    scheduler.patch(mock.patch.object(connection, "close_if_unusable_or_obsolete", keep))


class Provider:
    """The sandbox, which like a real provider may take a while to say how something ended."""

    def __init__(self, scheduler):
        self.scheduler, self.real, self.known_at = scheduler, SandboxGateway(), {}

    def __getattr__(self, name):
        def call(*args, **kwargs):
            if not self.scheduler.in_job:
                return getattr(self.real, name)(*args, **kwargs)
            self.scheduler.faults.before_call(name)
            reply = getattr(self.real, name)(*args, **kwargs)
            reply = [*map(self._so_far, reply)] if isinstance(reply, list) else self._so_far(reply)
            self.scheduler.faults.after_call(name)
            return reply

        return call

    def _so_far(self, reply):
        state, now = getattr(reply, "state", None), self.scheduler.now
        if state is not State.PAID and not isinstance(state, RefundState):
            return reply
        if reply.reference not in self.known_at:
            self.known_at[reply.reference] = now + self.scheduler.faults.processing_seconds()
        if self.known_at[reply.reference] <= now:
            return reply
        unknown = State.PROCESSING if state is State.PAID else RefundState.PENDING
        return replace(reply, state=unknown)
