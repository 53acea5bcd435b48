PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint

run: install
	@$(BIN)/python manage.py serve $(ARGS)

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -n 2 $(ARGS)

lint: .venv/installed-dev node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci
	npx tsc

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch $@

node_modules: package-lock.json
	npm ci
	@touch $@
