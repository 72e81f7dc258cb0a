PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

# Compiling only the modules that are imported saves a minute, if Python may keep them.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: chat test test-all collect lint format docs constraints

chat: .venv/.grice
	@$(BIN)/grice

# Some tests read WordNet, and are skipped without it.
test: SOME := -m 'not slow'
test test-all: .venv/.grice-dev
	$(MAKE) --jobs 2 lint collect
	OMP_NUM_THREADS=1 $(BIN)/pytest $(SOME) --numprocesses 2 --dist loadgroup --no-loadscope-reorder

# Compiles what the tests import, on the core that mypy leaves idle.
collect: .venv/.grice-dev
	$(BIN)/pytest --collect-only -qq

lint: .venv/.grice-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.grice-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: .venv/.grice-dev
	$(BIN)/python -m tests.support.reference > docs/commands.md

# Pin what is installed now. The local tag (+cpu) goes, so that each machine gets its own build of torch.
constraints: .venv/.grice-dev
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Grice needs Python 3.11 or later. Try: make chat PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.grice: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/.grice-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]' --no-compile
	@touch $@ .venv/.grice
