WANTED := $(shell cat .python-version)
# That Python, or else a later one. pyenv's shims fail in a folder that names a version which pyenv
# lacks, so each is also tried from another folder.
PYTHON ?= $(shell for name in python$(WANTED) python3.15 python3; do for folder in . /; do \
	(cd $$folder && $$name -c 'import sys; assert sys.version_info >= (3, 14); print(sys.executable)') \
	2>/dev/null && exit; done; done)
VERSION := $(if $(PYTHON),$(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])'))
ifeq ($(VERSION),)
$(error MetaL needs Python $(WANTED) or later, and PATH has none; install it, or pass PYTHON=FILE)
else ifneq ($(VERSION),$(WANTED))
$(info Using Python $(VERSION), not $(WANTED). Ray and ONNX Runtime have no build for it, so this runs without them.)
endif
BIN := .venv/bin
# Few of the installed modules are ever imported, so each is compiled on its first use, once.
unexport PYTHONDONTWRITEBYTECODE
# Not pip, which takes minutes over torch's libraries.
UV := $(CURDIR)/$(BIN)/uv pip install --quiet
INSTALL := $(UV) --python $(BIN)/python --constraint requirements.lock
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
APT = { $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -qq --no-install-recommends $(1); }

# Many tests ask for bit-for-bit results, which only a CPU gives. With the MALLOC settings, glibc
# reuses large tensors' memory instead of mapping it afresh.
PYTEST := MALLOC_MMAP_THRESHOLD_=2000000000 MALLOC_TRIM_THRESHOLD_=2000000000 \
	CUDA_VISIBLE_DEVICES= OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: demo test test-slow lint lock newest

demo: .venv/.runtime
	$(BIN)/metal demo --out runs/demo

test: .venv/.dev .venv/.learn2learn .venv/.browsers .venv/.light
	$(PYTEST) -m 'not slow'
	$(BIN)/pytest tests/metal/test_cuda.py

test-slow: .venv/.dev .venv/.learn2learn newest
	$(PYTEST) -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# A user's install on the newest Python, with no lock, and one short run of it outside the checkout.
newest: .venv/.uv
	cd / && python3.15 -m venv --clear --without-pip "$(CURDIR)/runs/newest"
	$(UV) --python runs/newest/bin/python .
	cd runs/newest && bin/metal adapt ../../metal/demo/pool.jsonl --model en-small --out tagger --no-estimate
	cd runs/newest && bin/metal evaluate tagger --data ../../metal/demo/test.jsonl --json | \
		bin/python -c 'import json, sys; f1 = json.load(sys.stdin)["f1"]; print("F1", f1); assert f1 > 80'
	rm -r runs/newest

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .venv/lock
	.venv/lock/bin/pip install --quiet '.[dev]'
	.venv/lock/bin/pip freeze --exclude metal-tagger | sed 's/+cpu$$//' > requirements.lock
	rm -r .venv/lock

# An environment that another version of Python made is replaced.
.venv/.python-$(VERSION):
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/.uv: .venv/.python-$(VERSION)
	$(BIN)/pip install --quiet uv
	touch $@

.venv/.runtime: .venv/.uv pyproject.toml requirements.lock
	$(INSTALL) --editable .
	touch $@

.venv/.dev: .venv/.runtime
	$(INSTALL) --editable '.[dev]'
	touch $@

# Its declared dependencies would bring numpy 1, and its plain build fails on today's Python.
.venv/.learn2learn: .venv/.runtime
	$(INSTALL) --no-deps --config-settings=--build-option=build_ext learn2learn==0.2.0
	touch $@

# The page's tests drive the Chromium and the Firefox on PATH. This installs any of Debian's that is missing.
.venv/.browsers: .venv/.python-$(VERSION)
	command -v chromium || command -v chromium-browser || $(call APT,chromium)
	command -v firefox-esr || command -v firefox || $(call APT,firefox-esr) || echo "No Firefox: its test is skipped"
	touch $@

# The tests serve a packed tagger from the light install, which needs ONNX Runtime.
.venv/.light: .venv/.python-$(VERSION) requirements.lock $(shell find light metal episodes -type f -not -name '*.pyc')
ifeq ($(VERSION),$(WANTED))
	$(PYTHON) -m venv .venv/light
	.venv/light/bin/pip install --quiet --constraint requirements.lock ./light
endif
	touch $@
