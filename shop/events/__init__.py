"""Events between contexts and to the outside: outbox, relay, deliveries, inbox."""
