# Every target sets up .venv by itself. Needs Python 3.11+, git and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: test test-slow lint demo bench docs

test: $(VENV)/.dev
	$(BIN)/python -m pytest -n auto -q

test-slow: $(VENV)/.dev
	$(BIN)/python -m pytest -m slow -q

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry .
	$(BIN)/python scripts/command_reference.py --check

demo: $(VENV)/.run
	@$(BIN)/python scripts/demo.py

# From a wheel, as users have it: an editable install slows every start.
bench:
	$(PYTHON) -m venv build/bench
	rm -rf build/lib
	build/bench/bin/python -m pip install --quiet --disable-pip-version-check .
	build/bench/bin/python -m bench.run $(CASES)

docs: $(VENV)/.run
	$(BIN)/python scripts/command_reference.py

$(VENV)/.run: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.run
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
