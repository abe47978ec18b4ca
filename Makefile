PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# Unpacks the programs that are missing into .cache, or says what to install.
PROVIDE := $(BIN)/python -m conformance.programs
export PATH := $(PATH):$(or $(PUREPATCH_CONFORMANCE_CACHE),$(CURDIR)/.cache/peers)/bin

.PHONY: setup test lint

setup: $(READY)

$(READY): pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv >/dev/null \
		|| $(PYTHON) -m conformance.programs venv=.venv
	$(BIN)/python -m pip install --quiet --editable '.[conformance,dev]'
	touch $@

test: $(READY)
	$(PROVIDE) diff git patch quilt dpkg-source chromium firefox-esr || test -z "$$CI"
	$(BIN)/python -m pytest -q -n 2 -rfEs

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.PHONY: conformance gate test-patch-2.8 known-failures compare field corpus

STDLIB = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
ON_STDLIB = --from-tree '$(STDLIB)' --limit 10 --out out/gate-stdlib

# The gate lays out tens of thousands of scratch trees, which is much quicker in memory.
conformance gate test-patch-2.8 known-failures field: export TMPDIR ?= $(shell test -w /dev/shm && echo /dev/shm || echo /tmp)

# With no reference to compare with, this runs the frozen corpus alone.
conformance: $(READY)
	if $(PROVIDE) diff git patch; then $(MAKE) --no-print-directory gate; \
	else test -z "$$CI" && $(BIN)/python -m conformance run --patcher purepatch; fi

gate: $(READY)
	$(BIN)/python -m conformance
	$(BIN)/python -m conformance $(ON_STDLIB)
	$(BIN)/python -m conformance.stand_in

# The checks that depend on GNU patch, again with 2.8, which newer systems have.
PATCH_2_8 := .cache/patch-2.8

test-patch-2.8: export PATH := $(CURDIR)/$(PATCH_2_8)/bin:$(PATH)
test-patch-2.8: $(READY) $(PATCH_2_8)/bin/patch
	$(PROVIDE) diff git quilt dpkg-source
	$(BIN)/python -m pytest -q -n 2 -rfEs tests/gnu tests/harness/test_gate.py \
		tests/harness/test_patchers.py -k 'gnu or test_gate'
	$(BIN)/python -m conformance --out out/gate-patch-2.8 \
		$(foreach name,clean drifted rotted adversarial* git-* unified-*,--family '$(name)')
	$(BIN)/python -m conformance.stand_in

$(PATCH_2_8)/bin/patch:
	@command -v micromamba >/dev/null || { echo 'install micromamba, to get GNU patch 2.8' >&2; false; }
	micromamba create --yes --quiet --prefix '$(CURDIR)/$(PATCH_2_8)' --override-channels \
		-c conda-forge patch=2.8

known-failures: $(READY)
	$(BIN)/python -m conformance --update-known
	$(BIN)/python -m conformance $(ON_STDLIB) --update-known

compare: $(READY)
	$(BIN)/python -m conformance run --patcher all --out out/compare $(COMPARE_FLAGS)
	$(BIN)/python -m conformance report out/compare --publish reports --readme README.md

field: $(READY)
	$(BIN)/python -m conformance.field --patcher all --publish reports/field.md --readme README.md $(FIELD_FLAGS)

corpus: $(READY)
	$(BIN)/python -m conformance freeze corpora

.PHONY: bench

bench: $(READY)
	$(BIN)/python -m pytest bench -q --tb=short --benchmark-columns=median,iqr,rounds \
		$(if $(BASE),'--base=$(BASE)') $(BENCH_FLAGS)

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
