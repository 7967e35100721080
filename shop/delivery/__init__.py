"""Getting each event from its outbox to its subscribers."""
