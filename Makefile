# The project is developed on 3.14, and runs on any later Python too. A version manager may not have
# the release that .python-version names, so the search is made from outside this folder.
PYTHON ?= $(shell cd / && for name in python3.14 python3.15 python3; do \
	$$name -c 'import sys; print(sys.executable)' 2>/dev/null && break; done)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs

demo: $(VENV)/installed-product
	$(BIN)/logic2neuron verify examples/full_adder.logic
	$(BIN)/logic2neuron table examples/full_adder.logic

test: $(VENV)/installed-test
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(VENV)/installed-test $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# Rewrites the generated reference pages, and the output that the examples show.
docs: $(VENV)/installed-test
	$(BIN)/python docs/reference/generate.py
	REFRESH_DOCS=1 $(BIN)/pytest tests/docs

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
