"""A pretend carrier. Its ledger is in the sandbox's database, apart from ours."""
