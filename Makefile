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
	$(BIN)/python -m conformance.stand_in

compare: $(READY)
	$(BIN)/python -m conformance run --patcher all --out out/compare $(COMPARE_FLAGS)
	$(BIN)/python -m conformance report out/compare --publish reports --readme README.md

corpus: $(READY)
	$(BIN)/python -m conformance freeze corpora

.PHONY: bench

bench: $(READY)
	$(BIN)/python -m pytest bench -q --tb=short --benchmark-columns=median,iqr,rounds $(BENCH_FLAGS)

.PHONY: test-pyodide test-pythons fuzz

test-pyodide: $(READY)
	rm -rf out/pyodide
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir out/pyodide .
	npm install --prefix tests/pyodide --no-package-lock --no-audit --no-fund --silent
	node tests/pyodide/run.mjs out/pyodide/*.whl

PYTHONS ?= 3.10 3.15

test-pythons:
	for python in $(PYTHONS); do tests/on_python.sh $$python || exit; done

FUZZ_SECONDS ?= 300

fuzz: $(READY)
	$(BIN)/python -m pip install --quiet atheris
	mkdir -p out/fuzz/corpus
	$(BIN)/python -m fuzz.seeds out/fuzz/corpus
	$(BIN)/python -m fuzz out/fuzz/corpus -artifact_prefix=out/fuzz/ -dict=fuzz/patch.dict \
		-max_len=2048 -timeout=5 -rss_limit_mb=1024 -max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS)
