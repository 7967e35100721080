"""The database backend that `shop.db.config` names for SQLite."""
