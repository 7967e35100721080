"""Real processes under load and faults. `python -m tests.chaos --help` says how to run it."""
