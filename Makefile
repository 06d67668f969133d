# Every target makes the virtual environment that it needs. ARGS goes to the target's program.

VENV := .venv
BIN := $(VENV)/bin
RUNTIME := $(VENV)/.runtime-installed
DEVELOPMENT := $(VENV)/.development-installed

NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name $(NEW_ENOUGH) && { echo $$name; exit; }; done; echo python3)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
# Three at once even on two cores: the end-to-end tests spend much of their time waiting.
PYTEST := $(BIN)/python -m pytest -q -n 3 --dist worksteal
ON_POSTGRESQL ?= tests/runs tests/dashboards/board
ON_PORT := $(if $(PORT),--port $(PORT))

.PHONY: help run demo install install-dev test test-all test-postgresql lint docs chaos bench bench-retry
.NOTPARALLEL:
# Without cached bytecode, each test process compiles the source and the tests again.
unexport PYTHONDONTWRITEBYTECODE

help:
	@sed -n 's/^\([a-z-]*\):.*## /make \1|/p' Makefile | awk -F'|' '{printf "%-18s %s\n", $$1, $$2}'

run: $(RUNTIME) ## Start the dashboard and a worker (PORT=8470)
	@exec $(BIN)/zqk serve $(ON_PORT) $(ARGS)

demo: $(RUNTIME) ## Watch a short night of runs on a throw-away repository
	@exec $(BIN)/zqk demo $(ON_PORT) $(ARGS)

install: $(RUNTIME) ## Put the zqk command in .venv/bin

install-dev: $(DEVELOPMENT) ## The same, with the test runner and the linters

test: $(DEVELOPMENT) ## Run the tests, but for the slow ones (CI runs those too)
	$(PYTEST) -m "not opt_in and not exhaustive$(if $(CI),, and not slow and not toolchain)" $(ARGS)

test-all: $(DEVELOPMENT) ## Run the slow tests as well, and every end-to-end test on both set-ups
	$(PYTEST) -m "not opt_in" $(ARGS)

test-postgresql: $(DEVELOPMENT) ## Run the in-process tests of runs on PostgreSQL
	ZQK_TEST_DATABASE=postgresql $(PYTEST) -m "not slow and not toolchain" $(ON_POSTGRESQL) $(ARGS)

lint: $(DEVELOPMENT) ## Check style, types, layers and migrations
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

docs: $(RUNTIME) ## Write the manual's generated references again
	$(BIN)/python -m tests.docs

chaos: $(DEVELOPMENT) ## Run changes while workers and servers are killed
	$(BIN)/python -m tests.chaos $(ARGS)

bench: $(DEVELOPMENT) ## Measure speed and memory, each beside its reference
	$(BIN)/python -m tests.benchmarks $(ARGS)

bench-retry: $(DEVELOPMENT) ## Compare styles of retry prompt
	$(BIN)/python -m tests.benchmarks.retry_styles $(ARGS)

$(RUNTIME): pyproject.toml | $(BIN)/pip
	@echo "Installing ZQK into $(VENV). The first time takes about a minute."
	@$(INSTALL) .
	@touch $@

$(DEVELOPMENT): pyproject.toml | $(BIN)/pip
	@echo "Installing ZQK and its test tools into $(VENV). The first time takes a minute or two."
	@$(INSTALL) '.[dev]'
	@touch $(RUNTIME) $@

$(BIN)/pip:
	@$(PYTHON) $(NEW_ENOUGH) || { \
		echo "ZQK needs Python 3.11 or newer, and $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo missing)."; \
		echo "Install a newer one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3.12"; exit 1; } >&2
	@$(PYTHON) -m venv $(VENV) || { \
		echo "Could not make $(VENV). On Debian and Ubuntu, install python3-venv first."; exit 1; } >&2
