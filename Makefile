PYTHON ?= python3
PORT ?= 8000
# `gpu` in place of `cpu` serves on CUDA. The two overwrite each other, so remove .venv to change.
RUNTIME ?= cpu
# For `make bench`. DATASET is trained on; BENCH_PHOTOS holds the 224 x 224 JPEGs that are sent.
DATASET ?= ../shared/data/catalogue
BENCH_PHOTOS ?= ../shared/data/fruit
BENCH_WORK ?= build/bench
PEER ?= $(BENCH_WORK)/peer

COMMA := ,
BIN := .venv/bin
EXTRAS := $(RUNTIME),heic
# Later releases are for CUDA 13, and their cuDNN overwrites that of the gpu extra.
TORCH := $(if $(filter gpu,$(RUNTIME)),'torch<2.11')
# Milvus Lite brings faiss-cpu, which would overwrite faiss-gpu.
DEV_EXTRAS := $(EXTRAS),train,scale,dev$(if $(filter cpu,$(RUNTIME)),$(COMMA)milvus-lite)
NODE_MODULES := clients/typescript/node_modules
# One worker more than there are cores, as many tests wait for a server.
PYTEST := $(BIN)/pytest --numprocesses 3 -p tests.forked_workers
QUICK_ROUTES := $(foreach each,images labels recognition search words,tests/service/routes/test_$(each).py)
# Lint runs beside the tests. Either may fail without stopping the other.
TOGETHER := --jobs 2 --keep-going --no-print-directory

# The tests start hundreds of processes, and each would compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run dev test check all-tests quick-tests lint format openapi clients bench

# The folder goes through the environment, so that the shell never reads its name as a command.
run: export PHOTOS := $(value PHOTOS)
run: .venv/.run
	$(BIN)/composight serve $${PHOTOS:+"$$PHOTOS"} --port $(PORT)

# Without npm the TypeScript client's tests are skipped, or fail in CI.
dev: .venv/.dev $(if $(shell command -v npm),$(NODE_MODULES))

test: dev
	$(MAKE) $(TOGETHER) lint all-tests

# For work in hand: the core, the embedded gallery and the main routes.
check: .venv/.dev
	$(MAKE) $(TOGETHER) lint quick-tests

all-tests: dev
	$(PYTEST)

quick-tests: .venv/.dev
	$(PYTEST) tests/core tests/stored tests/index $(QUICK_ROUTES) -m 'not slow'

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

format: .venv/.dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

openapi: .venv/.dev
	$(BIN)/python -m composight_service.openapi > openapi.yaml

clients: openapi $(NODE_MODULES)
	$(BIN)/python clients/python/generate.py
	npm run --silent --prefix clients/typescript generate

bench: .venv/.dev $(PEER)/bin/infinity_emb
	$(BIN)/python -m benchmarks.speed $(DATASET) $(BENCH_PHOTOS) --work $(BENCH_WORK) --peer $(PEER)

$(PEER)/bin/infinity_emb:
	$(PYTHON) -m venv $(PEER)
	$(PEER)/bin/pip install --no-compile torch==2.14.1 torchvision==0.29.1 \
		'infinity-emb[server,torch]==0.0.78' pillow aiohttp

$(NODE_MODULES): clients/typescript/package-lock.json
	npm ci --prefix clients/typescript --ignore-scripts --no-audit --no-fund
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --no-compile -e '.[$(EXTRAS)]'
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --no-compile -e '.[$(DEV_EXTRAS)]' $(TORCH)
	touch $@ .venv/.run
