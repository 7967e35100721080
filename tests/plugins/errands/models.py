from django.db import models

from saga import models as saga
from saga.barrier import Barrier


class Trip(saga.Saga):
    city = models.TextField(default="Lisbon")


class Article(saga.Saga):
    title = models.TextField(default="On sagas")


class Journal(saga.Journal):
    pass


class Attention(saga.Attention):
    pass


class Booking(Barrier):
    saga_id = models.UUIDField(primary_key=True)
    what = models.TextField(blank=True)

    class Meta:
        abstract = True


class Flight(Booking):
    pass


class Room(Booking):
    pass


class Printing(Booking):
    pass


class Counter(models.Model):
    """How often each kind of booking has taken effect, less how often it was undone."""

    name = models.TextField(primary_key=True)
    value = models.IntegerField(default=0)
