PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock

.PHONY: demo test lint lock

demo: .venv/.runtime
	$(BIN)/metal demo --out runs/demo

test: .venv/.dev .venv/.learn2learn
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pins the newest versions that pyproject.toml allows, with torch held where it is.
lock:
	$(PYTHON) -m venv --clear .venv/lock
	.venv/lock/bin/pip install --quiet $$(grep '^torch==' requirements.lock) '.[dev]'
	.venv/lock/bin/pip freeze --exclude metal-tagger | sed 's/+cpu$$//' > requirements.lock
	rm -r .venv/lock

.venv/.runtime: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/.dev: .venv/.runtime
	$(INSTALL) --editable '.[dev]'
	touch $@

# Its declared dependencies would bring numpy 1, and its plain build fails on Python 3.11.
.venv/.learn2learn: .venv/.runtime
	$(INSTALL) --no-deps --config-settings=--build-option=build_ext learn2learn==0.2.0
	touch $@
