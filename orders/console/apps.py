from django.contrib.admin import apps


class ConsoleConfig(apps.AdminConfig):
    pass
