BIN := .venv/bin
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null
PYTHON ?= $(shell for each in python3.14 python3 python3.15; do \
	$$each $(NEW_ENOUGH) && echo $$each && break; done)

.PHONY: run test test-slow test-long lint messages simulate chaos bench environment

run: .venv/installed
	$(BIN)/shop demo

test: .venv/installed-dev
	$(BIN)/python -m tests.run $(ARGS)

test-slow: .venv/installed-dev
	$(BIN)/python -m tests.run --slow $(ARGS)

test-long: .venv/installed-dev
	$(BIN)/python -m tests.run --long $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

messages: .venv/installed-dev
	$(BIN)/python -m tests.language.catalogue $(ARGS)

simulate: .venv/installed-dev
	$(BIN)/python -m tests.simulation $(ARGS)

chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos $(ARGS)

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks $(ARGS)

# Made afresh if it is missing, half made, or has too old a Python.
environment:
	@test -x $(BIN)/pip && $(BIN)/python $(NEW_ENOUGH) || { \
		"$(PYTHON)" $(NEW_ENOUGH) || { \
			echo "Python 3.14 or later is needed. Install it, or name it with PYTHON=." >&2; exit 1; }; \
		"$(PYTHON)" -m venv --clear .venv; }

.venv/installed: pyproject.toml constraints.txt | environment
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | environment
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
