PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check

.PHONY: demo test test-spark lint bench

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) --editable .
	touch $@

$(VENV)/.dev-installed: $(VENV)/.installed
	$(PIP) --editable '.[dev]'
	touch $@

demo: $(VENV)/.installed
	$(BIN)/courteous run samples/bookstore/discounts.clp --facts samples/bookstore/order.csv

test: $(VENV)/.dev-installed
	scripts/install-programs
	$(BIN)/pytest -n auto

test-spark: $(VENV)/.dev-installed
	$(PIP) --editable '.[spark]'
	$(BIN)/pytest -m spark

# With bytecode, as an installed package has. `make bench BENCH=verify` runs another of benchmarks/.
BENCH ?= batch decision
bench: $(VENV)/.dev-installed
	$(PIP) --editable '.[bench]'
	$(BIN)/python -m compileall -q compiler backends templates courteous
	for name in $(BENCH); do $(BIN)/python benchmarks/$$name.py || exit; done

lint: $(VENV)/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
