import time

from django.db.models import F

from saga import Done, Failed, Flow, Step, barrier
from shop.db.connections import release_connections
from tests.plugins.errands.models import Article, Counter, Flight, Printing, Room, Trip


def count(model, change):
    Counter.objects.get_or_create(name=model.__name__)
    Counter.objects.filter(name=model.__name__).update(value=F("value") + change)


def booking(model, *, full=""):
    def accept(rows):
        for row in rows:
            if row.what == full:
                row.refuse("fully_booked", f"{full} is full.")
            else:
                row.accept("Booked.")
                count(model, 1)

    return lambda asked: barrier.do([model(saga_id=id, what=what) for id, what in asked], accept)


def cancelling(model):
    return lambda ids: barrier.undo(model, ids, lambda rows: count(model, -len(rows)), detail="")


def proofread(articles):
    while "Slow" in [each.title for each in articles] and not Counter.objects.filter(name="Go"):
        release_connections()
        time.sleep(0.1)
    return {each.id: Done(data={"title": each.title.upper()}) for each in articles}


def deliver(articles):
    strike = Counter.objects.filter(name="Strike").exists()
    return {each.id: Failed("The vans are on strike.") if strike else Done() for each in articles}


def destination(trip):
    return trip.id, trip.city


TRIP = Flow(
    "trip",
    Trip,
    [
        Step("check_passport"),
        Step("book_flight", booking(Flight), cancelling(Flight), destination),
        Step("book_room", booking(Room, full="Venice"), cancelling(Room), destination),
    ],
)
PUBLISHING = Flow(
    "publishing",
    Article,
    [
        Step("proofread", proofread, command=lambda article: article),
        Step(
            "print",
            booking(Printing),
            command=lambda article: (article.id, article.data["proofread"]["title"]),
            point_of_no_return=True,
        ),
        Step("deliver", deliver, command=lambda article: article),
    ],
)

FLOWS = [TRIP, PUBLISHING]
