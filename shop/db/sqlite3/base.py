from django.db.backends.sqlite3 import base

from shop.db.space import NotesFullDisk


class DatabaseWrapper(NotesFullDisk, base.DatabaseWrapper):
    pass
