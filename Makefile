PYTHON ?= python3
VENV ?= .venv

.PHONY: demo test lint benchmark

demo: $(VENV)/.installed
	$(VENV)/bin/numgrade demo

test: $(VENV)/.installed-dev
	$(VENV)/bin/python -m pytest -q -n auto --dist loadgroup

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

benchmark: $(VENV)/.installed-dev
	$(VENV)/bin/python -m benchmarks

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --upgrade pip

$(VENV)/.installed: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --editable .
	touch $@

# Compiling is most of the installation. pip would do it on one core, and to the libraries' own
# tests too. A few of their files are for other Pythons, and do not compile.
$(VENV)/.installed-dev: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --no-compile --editable '.[dev]'
	$(VENV)/bin/python -W ignore -m compileall -qq -j0 -x /tests/ $(VENV)/lib || true
	touch $@ $(VENV)/.installed
