PYTHON ?= python3
# Where to take another build of torch from, such as PyTorch's CPU-only index.
TORCH_INDEX ?=

BIN := .venv/bin
# uv compiles no bytecode, so the first run must keep its own, or every command starts a second later.
unexport PYTHONDONTWRITEBYTECODE
# uv is many times faster. It reads none of pip's settings, such as a mirror, so pip takes over where it fails.
install = $(BIN)/uv pip install --quiet --system-certs --python $(BIN)/python --constraint constraints.txt $(1) \
	|| $(BIN)/python -m pip install --quiet --constraint constraints.txt $(1)

.PHONY: demo test bench results

demo: .venv/installed
	$(BIN)/pathlens demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks

results: .venv/installed-bench
	$(BIN)/python -m benchmarks.known
	$(BIN)/python -m benchmarks.prediction
	$(BIN)/python -m benchmarks.cohorts
	$(BIN)/python -m benchmarks.calibration

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("pathlens needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip uv
	@echo "Installing into .venv; the first time downloads several GB."
	$(if $(TORCH_INDEX),$(call install,--index-url "$(TORCH_INDEX)" torch))
	$(call install,--editable .)
	@touch $@

.venv/installed-dev: .venv/installed
	$(call install,--editable ".[dev]")
	@touch $@

.venv/installed-bench: .venv/installed-dev
	$(call install,--editable ".[bench]")
	@touch $@
