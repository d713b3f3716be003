PYTHON ?= python3
VENV ?= .venv
BENCH_VENV ?= .venv-bench
PORT ?= 5006
# Further packages for the tests, such as WITH=torch. Tests that need a missing one are skipped.
WITH ?=

# A strict editable install links each file, so adding or removing one needs a new install.
SOURCES := $(shell find core app assets sample_data -type f -not -path '*/__pycache__/*' | sort)
STAMP := installed-$(shell echo $(SOURCES) '$(WITH)' | cat - pyproject.toml | cksum | cut -d' ' -f1)
EDITABLE := -m pip install --quiet --config-settings editable_mode=strict --editable

PYTEST := $(VENV)/bin/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: run dev test test-all lint bench

run: $(VENV)/$(STAMP)
	$(VENV)/bin/warplens serve --port $(PORT) $(FILES)

dev: $(VENV)/$(STAMP)-dev

test: dev
	$(PYTEST) -m "not thorough" $(ARGS)

test-all: dev
	$(PYTEST) $(ARGS)

lint: dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-logo

# The peers need older versions of numba and numpy, so they get an environment of their own.
bench: $(BENCH_VENV)/bin/python
	$< -m pip install --quiet '.[bench]'
	$< -m benchmarks $(ARGS)

$(VENV)/$(STAMP): | $(VENV)/bin/python
	rm -f $(VENV)/installed-*
	$(VENV)/bin/python $(EDITABLE) .
	touch $@

$(VENV)/$(STAMP)-dev: | $(VENV)/bin/python
	rm -f $(VENV)/installed-*
	$(VENV)/bin/python $(EDITABLE) '.[dev]' $(WITH:%='%')
	touch $@ $(VENV)/$(STAMP)

$(VENV)/bin/python $(BENCH_VENV)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit("warplens needs Python 3.11 or newer: make PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(@:/bin/python=)
	$@ -m pip install --quiet --upgrade pip
