# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
NODE := tests/node/node_modules tests/clients/node_modules

.PHONY: demo test test-all lint examples bench

demo: .venv/base
	$(BIN)/toolhone check --config examples/studio/toolhone.toml examples/studio

test: .venv/test
	$(BIN)/python -m pytest -n auto

# Also needs node, npm, chromium, pandoc and LibreOffice, and downloads two small models once.
test-all: .venv/dev $(NODE)
	$(BIN)/python -m pytest -n auto --all

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

examples: .venv/base
	$(BIN)/toolhone check --fail-on warning examples/planner/v2.py:tools examples/director
	cd examples/skills && ../../$(BIN)/toolhone check --fail-on warning

bench: .venv/dev $(NODE)
	$(BIN)/python benchmarks/run_all.py $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

.venv/test .venv/dev: .venv/%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e ".[$*]"
	@touch $@ .venv/base

tests/%/node_modules: tests/%/package.json
	cd $(@D) && npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@
