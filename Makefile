PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest $(PYTEST_FLAGS)

.PHONY: bench-bounce run test test-kernel test-system lint

run: .venv/has-pygame
	$(BIN)/inputd demo

test: .venv/has-test
	$(PYTEST) -n auto -m "not kernel and not system"

test-kernel: .venv/has-test
	tests/rig/precompile $(BIN)/python
	tests/rig/with-uinput $(PYTEST) -m kernel

test-system: .venv/has-test
	$(PYTEST) -m system

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench-bounce: .venv/has-bench
	$(BIN)/python -m tests.benchmarks.bounce --data ../shared/data --plot docs/images/bounce.png

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra of pyproject.toml.
.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
