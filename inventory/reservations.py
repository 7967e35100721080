"""Holding stock for orders: reserve and release, and consume as each parcel leaves."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from inventory import ledger
from inventory.models import Movement, OutboxEvent, Reservation
from saga import barrier
from saga.outcomes import Answers, Awaited, Waiting
from shop.db import bulk
from shop.values.skus import as_items

Kind = Movement.Kind


@dataclass(frozen=True, slots=True)
class Reserve:
    order_id: UUID
    lines: Mapping[str, int]  # units by SKU
    after: Collection[UUID] = ()  # orders that are being cancelled, whose units it may need
    deadline: datetime | None = None  # for the wait on those


@dataclass(frozen=True, slots=True)
class Holding:
    order_id: UUID
    state: str  # the barrier's: done, refused or undone
    lines: Mapping[str, int]
    dispatched: bool  # any of it
    held: Mapping[str, int]  # those of its lines that were counted
    reserved: Mapping[str, int]  # those of them that it holds still


def reserve(commands: Sequence[Reserve]) -> Answers:
    """Hold all of an order's lines or none. Earlier commands are served first."""
    earlier = {order_id for command in commands for order_id in command.after}
    holding = {h.order_id for h in holdings(earlier) if h.state == "done"} if earlier else set()
    why = "Waiting for the stock of the order that it replaces."
    waiting: Answers = {
        c.order_id: Waiting(why, c.deadline, on=Awaited.QUEUE, poll_seconds=1)
        for c in commands
        if holding.intersection(c.after)
    }
    ready = [command for command in commands if command.order_id not in waiting]
    drafts = [Reservation(order_id=c.order_id, lines=dict(c.lines)) for c in ready]
    return waiting | (barrier.do(drafts, _hold) if drafts else {})


def release(order_ids: Sequence[UUID]) -> Answers:
    return barrier.undo(Reservation, order_ids, _put_back, detail="Stock released.")


def consume(parcels: Sequence[tuple[UUID, Mapping[str, int] | None]]) -> None:
    """Each is an order's id and the units that have left. None means all that it holds."""
    order_ids = {order_id for order_id, _ in parcels}
    with barrier.locked(Reservation, order_ids) as reservations:
        standing = {each.pk: each for each in reservations if each.state == each.State.DONE}
        if missing := order_ids - standing.keys():
            raise LookupError(f"No stock is held for order {min(missing)}.")
        with ledger.opened(_skus(reservations)) as stock:
            for order_id, leaving in parcels:
                reservation = standing[order_id]
                gone = reservation.give_up(reservation.reserved if leaving is None else leaving)
                reservation.dispatched = True
                for sku, units in gone.items():
                    stock.move(sku, Kind.DISPATCHED, reserved=-units, order_id=order_id)


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The reservations of these orders, or of all, by order id."""
    for page in bulk.pages(Reservation, order_ids):
        yield from (Holding(r.pk, r.state, r.lines, r.dispatched, r.held, r.reserved) for r in page)


def _hold(reservations: list[Reservation]) -> None:
    with ledger.opened(_skus(reservations)) as stock:
        for reservation in reservations:
            counted = stock.tracked(reservation.lines)
            if shortage := _shortage(counted, stock):
                reservation.refuse("out_of_stock", shortage)
                continue
            reservation.accept("Stock reserved.")
            reservation.counted = None if counted == reservation.lines else counted
            for sku, units in counted.items():
                stock.move(
                    sku, Kind.RESERVED, available=-units, reserved=units, order_id=reservation.pk
                )
    OutboxEvent.publish(
        _event(each, "inventory.refused" if each.refusal_code else "inventory.reserved")
        for each in reservations
    )


def _shortage(lines: Mapping[str, int], stock: ledger.Ledger) -> str:
    return " ".join(
        f"Not enough {sku}: {units} wanted, {stock.available(sku)} available."
        for sku, units in lines.items()
        if units > stock.available(sku)
    )


def _put_back(reservations: list[Reservation]) -> None:
    with ledger.opened(_skus(reservations)) as stock:
        for reservation in reservations:
            assert not reservation.dispatched, "a parcel that has left cannot be released"
            for sku, units in reservation.reserved.items():
                stock.move(
                    sku, Kind.RELEASED, available=units, reserved=-units, order_id=reservation.pk
                )
    OutboxEvent.publish(_event(reservation, "inventory.released") for reservation in reservations)


def _skus(reservations: Sequence[Reservation]) -> set[str]:
    return {sku for reservation in reservations for sku in reservation.lines}


def _event(reservation: Reservation, type: str) -> OutboxEvent:
    return OutboxEvent.about(reservation.order_id, type, items=as_items(reservation.lines))
