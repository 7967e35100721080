"""A pretend provider. Like a real one, it keeps its own ledger, which commits apart from ours."""
