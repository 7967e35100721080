"""Holding stock for orders: reserve and release, and consume once the parcel has left."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from inventory import ledger
from inventory.models import Movement, OutboxEvent, Reservation
from saga import barrier
from saga.outcomes import Answers
from shop.db import bulk

Kind = Movement.Kind


@dataclass(frozen=True, slots=True)
class Reserve:
    order_id: UUID
    lines: Mapping[str, int]  # units by SKU


@dataclass(frozen=True, slots=True)
class Holding:
    order_id: UUID
    state: str  # the barrier's: done, refused or undone
    lines: Mapping[str, int]
    dispatched: bool


def reserve(commands: Sequence[Reserve]) -> Answers:
    """Hold all of an order's lines or none. Earlier commands are served first."""
    drafts = [Reservation(order_id=c.order_id, lines=dict(c.lines)) for c in commands]
    return barrier.do(drafts, _hold)


def release(order_ids: Sequence[UUID]) -> Answers:
    return barrier.undo(Reservation, order_ids, _put_back, detail="Stock released.")


def consume(order_ids: Collection[UUID]) -> None:
    with barrier.locked(Reservation, order_ids) as reservations:
        if missing := set(order_ids) - {
            r.order_id for r in reservations if r.state == r.State.DONE
        }:
            raise LookupError(f"No stock is held for order {min(missing)}.")
        leaving = [reservation for reservation in reservations if not reservation.dispatched]
        with ledger.opened(_skus(leaving)) as stock:
            for reservation in leaving:
                reservation.dispatched = True
                for sku, units in reservation.held.items():
                    stock.move(sku, Kind.DISPATCHED, reserved=-units, order_id=reservation.pk)


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The reservations of these orders, or of all, by order id."""
    rows = bulk.among(Reservation, order_ids)
    return (Holding(*row) for row in bulk.scan(rows, "order_id", "state", "lines", "dispatched"))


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
            for sku, units in reservation.held.items():
                stock.move(
                    sku, Kind.RELEASED, available=units, reserved=-units, order_id=reservation.pk
                )
    OutboxEvent.publish(_event(reservation, "inventory.released") for reservation in reservations)


def _skus(reservations: Sequence[Reservation]) -> set[str]:
    return {sku for reservation in reservations for sku in reservation.lines}


def _event(reservation: Reservation, type: str) -> OutboxEvent:
    items = [{"sku": sku, "quantity": units} for sku, units in reservation.lines.items()]
    return OutboxEvent.about(reservation.order_id, type, items=items)
