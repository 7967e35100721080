from django.db import models
from rest_framework_api_key.models import AbstractAPIKey


class ApiKey(AbstractAPIKey):
    """Keys of one name are one caller, so a new key can replay the old one's requests."""

    class Scope(models.TextChoices):
        READ = "read", "read: view everything"
        ORDER = "order", "order: also quote, place and cancel"
        MANAGE = "manage", "manage: everything"

    scope = models.CharField(max_length=8, choices=Scope, default=Scope.ORDER)
