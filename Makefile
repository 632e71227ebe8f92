# Each target sets up what it needs in .venv, so any of them works first in a fresh clone.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench fresh-kernels

demo: $(VENV)/installed fresh-kernels
	@$(BIN)/rocpanel demo --out rocpanel-demo --force

test: $(VENV)/installed-dev fresh-kernels
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev fresh-kernels
	$(BIN)/python -m benchmarks $(ARGS)

# Numba checks only a kernel's own file, so it would keep a stale copy of one that it calls.
fresh-kernels:
	@newest=$$(find src -name '*.py' -exec ls -t {} + | sed -n 1p); \
	if [ -n "$$(find src -name '*.nbi' ! -newer "$$newest")" ]; then \
		find src -name '*.nb[ic]' -delete; \
	fi

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/installed
