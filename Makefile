PYTHON ?= python3
PORT ?= 8000
# `gpu` in place of `cpu` serves on CUDA. The two overwrite each other, so remove .venv to change.
RUNTIME ?= cpu

BIN := .venv/bin
EXTRAS := $(RUNTIME),heic,train

.PHONY: run test lint format openapi

# The folder goes through the environment, so that the shell never reads its name as a command.
run: export PHOTOS := $(value PHOTOS)
run: .venv/.run
	$(BIN)/composight serve $${PHOTOS:+"$$PHOTOS"} --port $(PORT)

test: lint
	$(BIN)/pytest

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

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --no-compile -e '.[$(EXTRAS)]'
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --no-compile -e '.[$(EXTRAS),scale,dev]'
	touch $@ .venv/.run
