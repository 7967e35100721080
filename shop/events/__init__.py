"""What a context needs to publish events and to take them: the outbox and the inbox."""
