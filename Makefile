PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements.lock
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test lint lock

demo: .venv/.runtime
	$(BIN)/metal demo --out runs/demo

# Many tests ask for bit-for-bit results, which only a CPU gives.
test: .venv/.dev .venv/.learn2learn .venv/.chromium
	CUDA_VISIBLE_DEVICES= OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile
	$(BIN)/pytest tests/metal/test_cuda.py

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

# The page's test drives the Chromium on PATH. Where there is none, this installs Debian's.
.venv/.chromium: .venv/.runtime
	command -v chromium || command -v chromium-browser || \
		{ $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -qq --no-install-recommends chromium; }
	touch $@
