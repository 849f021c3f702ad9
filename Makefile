PYTHON ?= python3
# Where to take another build of torch from, such as PyTorch's CPU-only index.
TORCH_INDEX ?=

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test bench results

demo: .venv/installed
	$(BIN)/pathlens demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

results: .venv/installed-dev
	$(INSTALL) --editable ".[bench]"
	$(BIN)/python -m benchmarks.known
	$(BIN)/python -m benchmarks.cohorts
	$(BIN)/python -m benchmarks.calibration

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("pathlens needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	@echo "Installing into .venv; the first time takes a few minutes."
	$(if $(TORCH_INDEX),$(INSTALL) --index-url "$(TORCH_INDEX)" torch)
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable ".[dev]"
	@touch $@
