ifeq ($(OS),Windows_NT)
$(error On Windows, run diet2vec in WSL)
endif

# The first Python on the path that gensim supports.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c '$(SUPPORTED)' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
SCALE ?= 0.1
SEED ?= 1

.PHONY: run ui bench test lint setup

run: .venv/installed-base
	@$(BIN)/diet2vec run
	@echo
	@$(BIN)/diet2vec report
	@echo "To type these commands, first run: source $(BIN)/activate"

ui: .venv/installed-ui
	@$(BIN)/diet2vec ui

bench: .venv/installed-base
	@$(BIN)/python benchmarks/bench.py --scale $(SCALE) --seed $(SEED)

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

setup: .venv/installed-all

.venv/installed-base: PACKAGE := .
.venv/installed-ui: PACKAGE := .[ui]
.venv/installed-all: PACKAGE := .[all,dev]

# --prefer-binary, since the newest cryptography has no wheel for an Intel Mac.
.venv/installed-%: pyproject.toml
	@test -n "$(PYTHON)" || { echo "diet2vec needs Python 3.11, 3.12 or 3.13."; exit 1; }
	@echo "Installing $(PACKAGE:.%=diet2vec%) into .venv; this takes a minute or so, once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --prefer-binary --editable '$(PACKAGE)'
	@touch $@
