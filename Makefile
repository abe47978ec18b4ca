PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup test lint

setup: $(READY)

$(READY): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[conformance,dev]'
	touch $@

test: $(READY)
	$(BIN)/python -m pytest -q -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.PHONY: conformance compare corpus

STDLIB = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')

# The gate lays out tens of thousands of scratch trees, which is much quicker in memory.
conformance: export TMPDIR ?= $(shell test -w /dev/shm && echo /dev/shm || echo /tmp)
conformance: $(READY)
	$(BIN)/python -m conformance
	$(BIN)/python -m conformance --from-tree '$(STDLIB)' --limit 10 --out out/gate-stdlib

compare: $(READY)
	$(BIN)/python -m conformance run --patcher all --out out/compare $(COMPARE_FLAGS)
	$(BIN)/python -m conformance report out/compare --publish reports --readme README.md

corpus: $(READY)
	$(BIN)/python -m conformance freeze corpora

.PHONY: bench

bench: $(READY)
	$(BIN)/python -m pytest bench -q --tb=short --benchmark-columns=median,iqr,rounds $(BENCH_FLAGS)
